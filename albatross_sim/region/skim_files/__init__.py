"""Reading, checking and writing a region's skims."""
