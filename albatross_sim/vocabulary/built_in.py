"""The modes, activities and periods that need no entry in a `vocabulary.toml`."""

from dataclasses import replace

from albatross_sim.vocabulary.records import Activity, ActivityKind, Mode, Period
from albatross_sim.vocabulary.vocabulary import Vocabulary

# fmt: off
_CAR = Mode(
    name="car", label="Car driver", stream=0, rank=0, kind="drive", colour="#c44f00", vehicles="cars",
    licence="licence", parks=True, road_space=1, usual_km_per_hour=40, start_minutes=4, brisk_km_per_hour=110,
    top_km_per_hour=150, reported_km_per_hour=180,
)
_MODES = (
    _CAR,
    replace(
        _CAR, name="passenger", label="Car passenger", stream=1, rank=1, kind="lift", colour="#e69f00", vehicles=None,
        licence=None, parks=False, road_space=0,
    ),
    Mode(
        name="transit", label="Transit", stream=2, rank=2, kind="public", colour="#0063a6", usual_km_per_hour=20,
        start_minutes=12, brisk_km_per_hour=160, top_km_per_hour=300, reported_km_per_hour=320,
    ),
    Mode(
        name="bike", label="Bike", stream=3, rank=3, kind="cycle", colour="#009e73", vehicles="bikes",
        usual_km_per_hour=14, start_minutes=2, reach_km=20, brisk_km_per_hour=22, top_km_per_hour=35,
        reported_km_per_hour=50,
    ),
    Mode(
        name="walk", label="Walk", stream=4, rank=4, kind="walk", colour="#56b4e9", usual_km_per_hour=4.5,
        start_minutes=1, reach_km=5, brisk_km_per_hour=6, top_km_per_hour=8, reported_km_per_hour=18,
    ),
)
# fmt: on


def _activity(name: str, stream: int, kind: ActivityKind) -> Activity:
    return Activity(name=name, label=name.capitalize(), stream=stream, rank=stream, kind=kind)


_ACTIVITIES = (
    _activity("home", 0, "home"),
    _activity("work", 1, "work"),
    _activity("education", 2, "study"),
    _activity("escort", 3, "escort"),
    _activity("medical", 4, "appointment"),
    _activity("other", 5, "appointment"),
    _activity("grocery", 6, "shopping"),
    _activity("service", 7, "errand"),
    _activity("shopping", 8, "shopping"),
    _activity("social", 9, "social"),
    _activity("leisure", 10, "leisure"),
)
_PERIODS = (
    Period(name="early", label="Early", starts=240),
    Period(name="am_peak", label="Morning peak", starts=420, is_peak=True),
    Period(name="midday", label="Midday", starts=540),
    Period(name="pm_peak", label="Evening peak", starts=960, is_peak=True),
    Period(name="evening", label="Evening", starts=1140),
)
BUILT_IN = Vocabulary(_MODES, _ACTIVITIES, _PERIODS)
