"""Input tables: reading, checking, importing, and turning trips into diaries."""

from albatross_sim.survey.data import Region, Survey
from albatross_sim.survey.drawing import draw_households
from albatross_sim.survey.edgt import import_edgt
from albatross_sim.survey.folders import (
    make_region,
    make_survey,
    read_folder,
    read_region,
    read_survey,
    write_folder,
)
from albatross_sim.survey.sampling import split_survey
from albatross_sim.survey.summary import summarise

__all__ = [
    "Region",
    "Survey",
    "draw_households",
    "import_edgt",
    "make_region",
    "make_survey",
    "read_folder",
    "read_region",
    "read_survey",
    "split_survey",
    "summarise",
    "write_folder",
]
