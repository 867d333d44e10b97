"""Policies: the levers, whom and what they select, and what they change."""
