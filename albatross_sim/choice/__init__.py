"""Discrete choice models for any table of choices: logit, nested logit, a neural hybrid, search and lack of fit.

The examples of this package's names all start from these synthetic choices between bus and car.

>>> import numpy as np, pandas as pd
>>> from albatross_sim import choice
>>> random = np.random.default_rng(0)
>>> data = pd.DataFrame(random.integers(10, 60, (400, 3)), columns=["bus_minutes", "car_minutes", "age"])
>>> lead_of_car = 0.5 - 0.1 * (data["car_minutes"] - data["bus_minutes"]) + random.logistic(size=400)
>>> data["mode"] = np.where(lead_of_car > 0, "car", "bus")
>>> specification = choice.Specification(
...     choice="mode",
...     alternatives={
...         "bus": {"code": "bus", "utility": {"time": "bus_minutes"}},
...         "car": {"code": "car", "utility": {"time": "car_minutes", "asc_car": "1"}},
...     },
... )
"""

import lazy_loader

# The names in __init__.pyi are imported on first use, so that the scheduler pays only for the hybrid.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
