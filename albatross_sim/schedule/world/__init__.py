"""A region as the arrays that all households share."""
