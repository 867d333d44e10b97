"""The RUN folder: its tables, and reading one back."""
