"""Discrete choice models for any table of choices: logit, nested logit, a neural hybrid, search and lack of fit."""

import lazy_loader

# The names in __init__.pyi are imported on first use, so that the scheduler pays only for the hybrid.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
