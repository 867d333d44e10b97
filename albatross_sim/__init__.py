"""An activity-based travel model learned from a household travel survey."""

import lazy_loader

__version__ = "0.1.0"

# The names in __init__.pyi are imported on first use, so that `albatross --help` does not wait for pandas and Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
