"""The scheduler: its constraints and facets, its two drivers, and the model that it learns."""
