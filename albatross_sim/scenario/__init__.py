"""Whole jobs: running the chunks of a simulation, scenario files, and the demo."""
