"""The four fixed-width files of the Loire-Atlantique travel survey (EDGT 2015), and their codes."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.survey.importers.code_lists import code_list


@dataclass(frozen=True)
class Layout:
    # The published file name holds this word.
    word: str
    record_type: str
    width: int
    # Field name: (position counted from 1, width).
    fields: dict[str, tuple[int, int]]


HOUSEHOLDS = Layout(
    "MENAGE", "1", 75, {"ID": (8, 10), "ZONE": (8, 6), "M5": (21, 1), "M6": (50, 1), "M7": (51, 2), "COEM": (67, 8)}
)
PERSONS = Layout(
    "PERSO", "2", 68,
    {
        "ID": (2, 12), "HOUSEHOLD": (2, 10), "PENQ": (14, 1), "PP3": (15, 1), "P2": (17, 1), "P4": (19, 2),
        "P5": (21, 1), "P7": (23, 1), "P12": (25, 1),
        "P13A": (26, 6), "P19": (41, 1), "COEP": (52, 8), "COEQ": (60, 8),
    },
)  # fmt: skip
TRIPS = Layout(
    "DEPLA", "3", 78,
    {
        "ID": (2, 14), "PERSON": (2, 12), "D2A": (16, 2), "D3": (20, 6), "D4A": (26, 2), "D4B": (28, 2),
        "D5A": (30, 2), "D7": (36, 6), "D8A": (42, 2), "D8B": (44, 2), "MODP": (50, 2), "DOIB": (54, 8),
        "DIST": (62, 8),
    },
)  # fmt: skip
STAGES = Layout("TRAJET", "4", 82, {"TRIP": (2, 14), "T8": (36, 1), "T8B": (37, 1)})


PURPOSES = code_list(
    home="01",
    work="11 12 13 14 81",
    education="21 22 23 24 25 26 27 28 29",
    escort="61 62 63 64 71 72 73 74",
    medical="41",
    other="02 91",
    grocery="32 34 35",
    service="42 43 44 45",
    shopping="30 31 33 82",
    social="54",
    leisure="51 52 53",
)
MODES = code_list(
    car="13 15 21 81 95",
    passenger="14 16 22 61 82",
    transit="30 31 32 33 34 35 36 37 38 39 40 41 42 51 52 53 71 72 73 91 92",
    bike="11 12 19",
    walk="01 93 94",
)
# Each takes its codes from the lists above where the vocabulary has its name.
FINER_PURPOSES = code_list(eating="53")
FINER_MODES = code_list(
    tram="32 33",
    # With coaches, school and company buses, and the river shuttle.
    bus="30 31 34 35 36 37 38 39 40 41 42 71 72 73 91",
    # With flights.
    train="51 52 53 92",
    motorcycle="13 15",
    taxi="61",
)
OCCUPATIONS = code_list(
    full_time="1 3", part_time="2", student="4", pupil="5", unemployed="6", retired="7", other="8 9"
)
SEXES = code_list(male="1", female="2")
DAYS = code_list(mon="1", tue="2", wed="3", thu="4", fri="5", sat="6", sun="7")
YES_NO = code_list(true="1", false="2 3")
WENT_OUT = "1"
PLACE_VARIES, PLACE_UNKNOWN, ONLY_AT_HOME = "888888", "999999", "1"


def read_records(folder: Path, layout: Layout) -> tuple[str, pd.DataFrame]:
    """The path of a file, and its fields as text, indexed by line number."""
    found = sorted(p for p in folder.iterdir() if layout.word in p.name.upper() and p.suffix.lower() == ".txt")
    if len(found) != 1:
        raise InputError(
            f"{folder} has {len(found)} .txt files with {layout.word} in the name, and needs exactly one. "
            "Put the four published files there under their own names."
        )
    # Latin-1 gives one character a byte, which is what the positions count.
    lines = pd.Series(found[0].read_text(encoding="latin-1").split("\n"), dtype="str").str.rstrip()
    lines.index += 1
    lines = lines[lines != ""]
    if lines.empty:
        raise InputError(f"{found[0]} is empty. Download it again.")
    wrong = lines[(lines.str.len() != layout.width) | ~lines.str.startswith(layout.record_type)]
    if len(wrong):
        raise InputError(
            f"{found[0]}, row {wrong.index[0]}: expected a record of {layout.width} characters that starts "
            f"with {layout.record_type}, and found {len(wrong.iloc[0])} that start with "
            f"{wrong.iloc[0][:8]!r}. Use the published file as it was downloaded."
        )
    fields = {name: lines.str[at - 1 : at - 1 + width].str.strip() for name, (at, width) in layout.fields.items()}
    records = pd.DataFrame(fields)
    return str(found[0]), records.mask(records == "")
