"""The synthetic town and its roads."""
