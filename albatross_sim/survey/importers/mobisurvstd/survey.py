"""From MobiSurvStd's tables to a survey."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.storage.outputs import read_json
from albatross_sim.survey.companions import NOBODY, relisted
from albatross_sim.survey.data import Survey
from albatross_sim.survey.folders import survey_from_tables
from albatross_sim.survey.importers.mobisurvstd import codes
from albatross_sim.survey.importers.mobisurvstd.files import NEEDED, Records, check_together, read_records
from albatross_sim.survey.importers.mobisurvstd.places import (
    ENDS,
    IDS,
    LEVELS,
    POINT,
    by_distances,
    by_id,
    by_point,
    of_kind,
    places_of,
)
from albatross_sim.survey.importers.mobisurvstd.zones import ENOUGH_HOMES, choose_zones
from albatross_sim.survey.schema import own_vehicle_columns
from albatross_sim.survey.vocabulary_file import GivenVocabulary, as_vocabulary
from albatross_sim.tables.problems import Problems, Table
from albatross_sim.vocabulary import OUTSIDE, Vocabulary

ADULT = 18
LEFT_OUT = (
    "households left out for want of a home zone, a count of cars, or a member's age or sex",
    "persons left out with their households",
    "trips left out with their households",
)


def _located(
    places: pd.DataFrame, zones: pd.DataFrame, level: str | None, trips: Records
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The places with their `zone`, which is empty where it is unknown, and counts of how they were found."""
    within = by_point(places, zones)
    places = places.assign(zone=by_id(places, zones, level).fillna(within) if level else within)
    counts = {f"zones that are the survey's {LEVELS[level]}": len(zones)} if level else {}
    if level == "detailed_zone":
        inferred = by_distances(places, zones, trips.number("trip_euclidean_distance_km"))
        places["zone"] = places["zone"].fillna(inferred)
        counts["homes, workplaces and trip ends at sites, placed in an inferred zone"] = inferred.count()
    is_elsewhere = places[[*IDS, *POINT]].notna().any(axis=1) & ~places["is_inside"]
    return places.assign(zone=places["zone"].mask(places["zone"].isna() & is_elsewhere, OUTSIDE)), counts


def _are_complete(households: Records, persons: Records, home_zone: pd.Series) -> pd.Series:
    """Which households have all that the model needs. Too many without it are refused."""
    ids, needed = households.cells("household_id"), ((households, "nb_cars"), (persons, "age"), (persons, "woman"))
    are_complete = home_zone.notna()
    for records, column in needed:
        empty = records.only(records.cells(column).isna())
        lacks = ids.isin(empty.cells("household_id"))
        if 1 - lacks.mean() < ENOUGH_HOMES:
            fault, cure = "is not allowed for over a tenth of the households", "Fill in an estimate."
            records.problems.add(records.source, column, empty.cells(column), fault, cure)
        are_complete &= ~lacks
    return are_complete


def _households(records: Records, home_zone: pd.Series, vocabulary: Vocabulary) -> pd.DataFrame:
    two_wheelers = [mode.vehicles for mode in vocabulary.modes if mode.name == "motorcycle"]
    own = [column for column in own_vehicle_columns(vocabulary) if column in two_wheelers]
    lowest, highest = records.number("income_lower_bound"), records.number("income_upper_bound")
    return pd.DataFrame(
        {
            "household_id": records.text("household_id"),
            "home_zone": home_zone,
            "cars": records.number("nb_cars"),
            "bikes": records.number("nb_bicycles"),
            **dict.fromkeys(own, records.number("nb_motorcycles")),
            # The top band has no upper bound.
            "income": ((lowest.fillna(0) + highest) / 2).fillna(lowest),
            "weight": records.number("sample_weight"),
        },
        records.frame.index,
    )


def _occupation(records: Records) -> pd.Series:
    occupation = records.label("detailed_professional_occupation", codes.OCCUPATIONS)
    occupation = occupation.fillna(records.label("professional_occupation", codes.OCCUPATION_GROUPS))
    is_vague = (occupation == "student") & (records.text("detailed_professional_occupation") != "student:higher")
    # Small children are not asked.
    return occupation.mask(is_vague & (records.number("age") < ADULT), "pupil").fillna("other")


def _workplaces(records: Records, places: pd.DataFrame) -> dict[str, pd.Series]:
    work, study = (of_kind(places, kind).loc[records.frame.index] for kind in ("work", "study"))
    studies = records.text("professional_occupation") == "student"
    place = work.mask((studies & study["zone"].notna()) | work["zone"].isna(), study, axis=0)
    is_outside, code = place["zone"] == OUTSIDE, place["detailed_zone"]
    kinds = {
        "zone": place["zone"].notna() & ~is_outside,
        "varies": (code == codes.PLACE_VARIES) | (records.text("workplace_singularity") == "variable"),
        "outside": is_outside & (code != codes.PLACE_UNKNOWN),
        "home": (records.number("work_only_at_home") == 1) | (records.number("study_only_at_home") == 1),
    }
    kind = pd.Series(np.select(list(kinds.values()), list(kinds), ""), place.index)
    return {"work_zone": place["zone"].mask(is_outside), "workplace": kind}


def _persons(records: Records, households: Records, trips: Records, places: pd.DataFrame) -> Table:
    age, weight = records.number("age"), records.number("sample_weight_surveyed")
    licence = records.label("has_driving_license", codes.LICENCES)
    # Such people have no trips in the survey, but they did not stay home.
    was_away = records.text("traveled_during_surveyed_day") == "away"
    has_diary = (records.number("is_surveyed") == 1) & ~was_away
    own_day = trips.text("trip_weekday").groupby(trips.cells("person_id")).first()
    shared_day = households.text("trips_weekday").set_axis(households.cells("household_id"))
    day = records.cells("person_id").map(own_day).astype("str").fillna(records.cells("household_id").map(shared_day))
    columns = {
        "person_id": records.text("person_id"),
        "household_id": records.text("household_id"),
        "age": age,
        "sex": records.number("woman").map({1: "female", 0: "male"}),
        "occupation": _occupation(records),
        "licence": licence.mask(licence.isna() & (age < ADULT), "false"),
        **_workplaces(records, places),
        "day": day,
        "has_diary": has_diary,
        "member_weight": records.number("sample_weight_all"),
    }
    counts = {"persons who were away for the day, taken to have kept no diary": int(was_away.sum())}
    if weight.notna().any():
        columns["weight"] = weight.where(has_diary).fillna(0)
        counts["diaries without a weight, given 0"] = int((has_diary & weight.isna()).sum())
    return Table(records.source, pd.DataFrame(columns).dropna(axis=1, how="all"), notes=counts)


def _activity(records: Records, end: str, vocabulary: Vocabulary) -> pd.Series:
    purposes = codes.with_finer(codes.PURPOSES, codes.FINER_PURPOSES, vocabulary.activities)
    activity = records.label(f"{end}_purpose", purposes)
    is_vague = records.text(f"{end}_purpose").isin(codes.VAGUE_PURCHASES)
    activity = activity.mask(is_vague & records.text(f"{end}_shop_type").isin(codes.GROCERS), "grocery")
    return activity.fillna(records.label(f"{end}_purpose_group", codes.PURPOSE_GROUPS))


def _on_board(records: Records, legs: Records, persons: Records) -> dict[str, pd.Series]:
    """Who was in the vehicle, on any leg of each trip."""
    trip, of_leg = records.cells("trip_id"), legs.cells("trip_id")
    occupants, minors = (
        trip.map(legs.number(f"nb_{who}_in_vehicle").groupby(of_leg).max()) for who in ("persons", "minors")
    )
    is_minor = records.cells("person_id").isin(persons.cells("person_id")[persons.number("age") < ADULT])
    aboard = legs.cells("in_vehicle_person_ids").set_axis(of_leg).dropna().explode().dropna().astype(int)
    # The lists include the traveller.
    others = aboard[aboard.to_numpy() != aboard.index.map(records.cells("person_id").set_axis(trip))]
    companions = relisted(others.astype("str"), aboard.index.unique()).fillna(NOBODY)
    children = (minors - is_minor).clip(lower=0)
    return {"occupants": occupants, "child_passengers": children, "companions": trip.map(companions)}


def _trips(records: Records, places: pd.DataFrame, home_zone: pd.Series, vocabulary: Vocabulary) -> pd.DataFrame:
    activities = {end: _activity(records, end, vocabulary) for end in ENDS}
    leaves = records.text("trip_perimeter").isin(["crossing", "external"])

    def zone(end: str) -> pd.Series:
        known = of_kind(places, end)["zone"].loc[records.frame.index].fillna(home_zone[activities[end] == "home"])
        return known.mask(known.isna() & leaves, OUTSIDE)

    return pd.DataFrame(
        {
            "person_id": records.text("person_id"),
            "depart": records.number("departure_time"),
            "arrive": records.number("arrival_time"),
            **{end: zone(end) for end in ENDS},
            "activity": activities["destination"],
            "mode": records.label("main_mode", codes.with_finer(codes.MODES, codes.FINER_MODES, vocabulary.modes)),
            "origin_activity": activities["origin"],
            "distance_km": records.number("trip_travel_distance_km"),
        }
    )


def import_mobisurvstd(
    folder: Path | str, zones_file: Path | str | None = None, vocabulary: GivenVocabulary = None
) -> Survey:
    """Read a French travel survey that MobiSurvStd has standardised. docs/how-to/french-surveys.md has the rules.

    Parameters
    ----------
    folder
        The folder that MobiSurvStd wrote for one survey, with `metadata.json` and the Parquet tables.
    zones_file
        A table or GIS file of the survey's detailed zones, draw zones or municipalities. If the survey has
        coordinates, any polygons will do. The default is a `zones` file in the folder, or else the shapes that
        MobiSurvStd wrote, or else a grid over the coordinates.
    vocabulary
        The modes and activities, given as for `make_region`. The modes tram, metro, bus, train, motorcycle and taxi
        and the activity eating are told apart where it has them. The default is the folder's `vocabulary.toml`, if
        there is one.

    Returns
    -------
    Survey
        The checked survey, with MobiSurvStd's ids. Its `notes` count what was inferred or left out.
    """
    folder, problems = Path(folder), Problems()
    if not (folder / "metadata.json").is_file():
        raise InputError(f"{folder} has no metadata.json. Name the folder that MobiSurvStd wrote for one survey.")
    name = read_json(folder / "metadata.json").get("name", folder.name)
    vocabulary = as_vocabulary(folder if vocabulary is None else vocabulary)
    households, persons, trips, legs = (read_records(folder, table, problems) for table in NEEDED)
    problems.raise_if_any()
    check_together(households, persons, trips, problems)
    places = places_of(households, persons, trips)
    problems.raise_if_any()

    zones, level = choose_zones(folder, Path(zones_file) if zones_file else None, places, vocabulary)
    places, counts = _located(places, zones.frame, level, trips)
    home_zone = of_kind(places, "home")["zone"]

    sizes = [len(records.frame) for records in (households, persons, trips)]
    households = households.only(_are_complete(households, persons, home_zone))
    problems.raise_if_any()
    persons = persons.only(persons.cells("household_id").isin(households.cells("household_id")))
    trips = trips.only(trips.cells("person_id").isin(persons.cells("person_id")))
    for note, size, records in zip(LEFT_OUT, sizes, (households, persons, trips), strict=True):
        counts[note] = size - len(records.frame)

    homes = _households(households, home_zone, vocabulary)
    home_of = persons.text("household_id").map(homes.set_index("household_id")["home_zone"])
    home_of_trip = trips.cells("person_id").map(home_of.set_axis(persons.cells("person_id")))
    diaries = _trips(trips, places, home_of_trip, vocabulary).assign(**_on_board(trips, legs, persons))
    tables = {
        "zones": zones,
        "households": Table(households.source, homes),
        "persons": _persons(persons, households, trips, places),
        "trips": Table(trips.source, diaries),
    }
    problems.raise_if_any()
    survey = survey_from_tables(tables, vocabulary)
    notes = {note: int(count) for note, count in (counts | survey.notes).items() if count}
    return replace(survey, credit=f"The French travel survey {name}, standardised by MobiSurvStd.", notes=notes)
