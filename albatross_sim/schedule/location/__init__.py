"""Searching the zones for the place of a stop."""
