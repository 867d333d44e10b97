"""Carrying out a simulation: chunks, threads, clusters and resuming."""
