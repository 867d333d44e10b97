"""Output folders that appear whole or not at all, caches, OMX and GeoParquet."""
