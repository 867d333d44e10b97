"""A survey and a model are scored at the level that both know."""

from dataclasses import replace

import pandas as pd
import pytest
from examples import survey_of

from albatross_sim import make_vocabulary
from albatross_sim.scoring.shared_terms import SharedTerms
from albatross_sim.vocabulary import BUILT_IN
from albatross_sim.vocabulary.variants import learnable

OTHERS = ["car", "passenger", "bike", "walk"]
SPLIT = {"tram": {"like": "transit"}, "bus": {"like": "transit"}}
FERRY = SPLIT | {"ferry": {"like": "transit"}}
RENAMED = {"auto": {"replaces": "car"}, "moped": {"like": "auto"}}


@pytest.mark.parametrize(
    ("of_survey", "observed", "of_model", "simulated", "expected"),
    [
        ({}, "transit", {}, "transit", {}),
        (SPLIT, "tram bus", SPLIT, "tram bus", {}),
        (SPLIT, "tram bus", {}, "transit", {"tram": "transit", "bus": "transit"}),
        ({}, "transit", SPLIT, "tram bus", {"tram": "transit", "bus": "transit"}),
        (SPLIT, "tram bus", SPLIT, "transit tram bus", {"tram": "transit", "bus": "transit"}),
        (SPLIT, "transit tram bus", SPLIT, "tram bus", {"tram": "transit", "bus": "transit"}),
        (FERRY, "tram bus", SPLIT, "tram bus", {}),
        (FERRY, "tram bus ferry", SPLIT, "tram bus", dict.fromkeys(FERRY, "transit")),
        (SPLIT, "transit tram bus", SPLIT, "transit tram", {"bus": "transit"}),
        (RENAMED, "auto moped", {"moped": {"like": "car"}}, "moped", {"car": "auto"}),
        ({}, "transit", RENAMED, "auto moped", {"auto": "car", "moped": "car"}),
    ],
)
def test_modes_are_merged_only_as_far_as_needed(of_survey, observed, of_model, simulated, expected):
    own = make_vocabulary({"modes": of_survey})
    used = [name for name in (*observed.split(), *OTHERS) if name in own.modes.names]
    survey = replace(survey_of([""]), trips=pd.DataFrame({"mode": used, "activity": "work"}), vocabulary=own)
    model = learnable(make_vocabulary({"modes": of_model}), [*simulated.split(), *OTHERS], BUILT_IN.activities.names)
    shared = SharedTerms.of(survey, model)
    assert shared.scored_as() == ({"mode": expected} if expected else {})
    assert shared.survey(survey).trips["mode"].tolist() == [expected.get(name, name) for name in used]
    assert {*shared.of_model["mode"].values(), *shared.of_survey["mode"].values()} == {*shared.vocabulary.modes.names}
