"""Scenario files: whole jobs with their congestion and replications, and the demo."""
