"""An activity-based travel model learned from a household travel survey.

`train` learns a model from a survey, `simulate` gives everybody in a region a day, and `compare` shows what a policy
changes. `dir(albatross_sim)` lists all the public names. Bad input raises `InputError`.

The examples of those names all start from this synthetic town, a run of it, and a policy.

>>> from pathlib import Path
>>> import networkx as nx, numpy as np, pandas as pd
>>> import albatross_sim as albatross
>>> town = albatross.synthetic_town(households=300, zones=12)
>>> model = albatross.load_model("starter")
>>> run = albatross.simulate(model, town, Path("base").resolve())
>>> policy = albatross.make_policy([{"kind": "travel_cost", "mode": "car", "factor": 2}])

The run's days serve as the diaries of a synthetic survey.

>>> persons = town.persons.assign(has_diary=town.persons["age"] >= run.about["youngest_age_modelled"])
>>> trips = run.trips[["person_id", "depart", "arrive", "origin", "destination", "activity", "mode", "party"]]
>>> survey = albatross.make_survey(town.zones, town.households, persons, trips)

One road between two zones serves as a network.

>>> graph = nx.Graph()
>>> graph.add_node("a", lon=-1.56, lat=47.2, zone_id="west")
>>> graph.add_node("b", lon=-1.54, lat=47.2, zone_id="east")
>>> graph.add_edge("a", "b", km=2.0, minutes=3.0, capacity=900)
>>> roads = albatross.network_from_graph(graph)
"""

import lazy_loader

__version__ = "0.1.0"

# The names in __init__.pyi are imported on first use, so that `albatross --help` does not wait for pandas and Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
