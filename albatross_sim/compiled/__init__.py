"""Compiling with Numba, and the cache of compiled code."""
