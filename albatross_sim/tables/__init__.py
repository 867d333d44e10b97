"""Reading any table or settings file, and expressions over columns."""
