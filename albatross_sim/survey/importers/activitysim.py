"""An ActivitySim model's population, land use and skims as a region. A model with two zone systems is read by TAZ."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.region.skim_files.files import find_skims, read_skims
from albatross_sim.region.skim_files.settings import SETTINGS_FILE
from albatross_sim.survey.checks.references import check_unique
from albatross_sim.survey.data import Region
from albatross_sim.survey.folders import region_from_tables
from albatross_sim.survey.importers import activitysim_tables as theirs
from albatross_sim.survey.importers.activitysim_skims import read_usual_skims, skim_files, with_terminal_times
from albatross_sim.survey.importers.activitysim_tables import HOUSEHOLD, MAZ, TAZ, ZONE, Source, find_file
from albatross_sim.survey.input_settings import read_input_settings
from albatross_sim.survey.vocabulary_file import folder_vocabulary
from albatross_sim.tables.cells import Id
from albatross_sim.tables.problems import Problems, Table

COMMUTERS = ("full_time", "part_time", "student", "pupil")
# When micro-zones are merged, these are averaged. The other numbers are counts, and are summed.
AVERAGED = ("lon", "lat", "parking_cost", "terminal")


def _in_taz(table: Table, column: str, taz_of: pd.Series, source: str, problems: Problems) -> pd.Series:
    micro = table.frame[column]
    taz = micro.map(taz_of).astype("str")
    fault, cure = f"is not a micro-zone (MAZ) with a TAZ in {source}", "Add it there, or correct it here."
    problems.add(table.source, column, micro[micro.notna() & taz.isna()], fault, cure)
    return taz


def _taz_of_rows(folder: Path, land: Source, zones: Table) -> pd.Series | None:
    """The TAZ of each row of the land use, if its rows are micro-zones."""
    crosswalk = find_file(folder, "maz")
    if land.header(*TAZ) not in (None, land.header(*ZONE)):
        taz = land.column(Id(), *TAZ)
        fault, cure = "is not allowed here", "Give the TAZ that the micro-zone lies in."
        if crosswalk or land.header(*MAZ) or not taz.is_unique:
            land.problems.add(zones.source, str(taz.name), taz[taz.isna()], fault, cure)
            return taz
    elif crosswalk and not land.header(*TAZ):
        both = Source.read(folder, "maz", MAZ, land.problems)
        pairs = pd.DataFrame({"MAZ": both.column(Id(), *MAZ), "TAZ": both.column(Id(), *TAZ)}).drop_duplicates()
        check_unique(Table(str(crosswalk), pairs), "MAZ", land.problems)
        land.problems.raise_if_any()
        return _in_taz(zones, "zone_id", pairs.set_index("MAZ")["TAZ"], str(crosswalk), land.problems)
    return None


def _merged(zones: Table, taz: pd.Series) -> Table:
    """Each TAZ keeps the row number of its first micro-zone. Averages go by where the people and the jobs are."""
    frame = zones.frame.drop(columns="zone_id")
    merged = frame.groupby(taz, sort=False).agg(
        {column: "first" if column == "district" else lambda part: part.sum(skipna=False) for column in frame}
    )
    weight = frame.reindex(columns=["population", "jobs"]).sum(axis=1) + 1e-9
    for column in frame.columns.intersection(AVERAGED):
        merged[column] = (frame[column] * weight).groupby(taz).sum() / weight.where(frame[column].notna()).groupby(
            taz
        ).sum()
    notes = zones.notes | {"micro-zones (MAZ) merged into their TAZ": len(frame)}
    return Table(
        zones.source, merged.rename_axis("zone_id").reset_index().set_axis(taz.drop_duplicates().index), notes=notes
    )


def _tables(folder: Path) -> dict[str, Table]:
    problems = Problems()
    land = Source.read(folder, "land_use", ZONE, problems)
    homes, people = (Source.read(folder, name, HOUSEHOLD, problems) for name in ("households", "persons"))
    is_group = theirs.in_group_quarters(homes)
    zones = theirs.land_use(land, bool(is_group.any()))
    households, persons = theirs.households(homes, str(land.header(*ZONE)), is_group), theirs.persons(people)
    check_unique(zones, "zone_id", problems)
    problems.raise_if_any()
    if (taz := _taz_of_rows(folder, land, zones)) is not None:
        problems.raise_if_any()
        taz_of = pd.Series(taz.to_numpy(), zones.frame["zone_id"])
        if homes.header("home_zone_id", "zone_id", *MAZ):
            households.frame["home_zone"] = _in_taz(households, "home_zone", taz_of, zones.source, problems)
        persons.frame["work_zone"] = _in_taz(persons, "work_zone", taz_of, zones.source, problems)
        zones = _merged(zones, taz)
    problems.raise_if_any()
    if "parking_cost" in zones.frame:
        zones.frame["parking_cost"] = zones.frame["parking_cost"].round(2)
    for source, table in ((land, zones), (homes, households), (people, persons)):
        unread = source.unread
        table.notes[f"columns of {Path(table.source).name} not read ({', '.join(unread)})"] = len(unread)
    return {"zones": zones, "households": households, "persons": persons}


def _notes(region: Region) -> dict[str, int]:
    zones, persons = region.zones, region.persons.reindex(columns=["occupation", "licence", "work_zone", "workplace"])
    is_drawn = persons["occupation"].isin(COMMUTERS) & persons["work_zone"].isna() & persons["workplace"].isna()
    priced = zones.count().get("parking_cost", 0)
    return {
        "persons whose licence will be drawn or assumed": int(persons["licence"].isna().sum()),
        "persons who work from home": int(persons["workplace"].count()),
        "persons whose workplace or school will be drawn": int(is_drawn.sum()),
        "zones with no coordinates, and so no maps": 0 if "lon" in zones else len(zones),
        f"zones with a parking cost inferred as {theirs.HOURS_PARKED} hours at their hourly rate": int(priced),
    }


def import_activitysim(folder: Path | str) -> Region:
    """Read the input of an ActivitySim model as a region.

    Parameters
    ----------
    folder
        The folder that holds households, persons, land_use and skims.omx, or its parent.

    Returns
    -------
    Region
        The region with its skims. Its `notes` count what was inferred.
    """
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the model's data folder.")
    folder = folder / "data" if (folder / "data").is_dir() and not find_file(folder, "land_use") else folder
    own, usual = find_skims(folder), skim_files(folder)
    if not own and not usual:
        raise InputError(f"{folder} has no skims.omx. Put it there, or name the file in a {SETTINGS_FILE}.")
    vocabulary = folder_vocabulary(folder)
    settings = read_input_settings(folder, vocabulary)
    tables = {name: settings.applied_to(table) for name, table in _tables(folder).items()}
    given = tables["zones"].frame
    terminal = given.pop("terminal").set_axis(given["zone_id"]) if "terminal" in given else None
    region = region_from_tables(tables, vocabulary, has_skims=True)
    if own and own not in usual:
        skims, notes = read_skims(own, region.zones["zone_id"], places=region.zones, vocabulary=vocabulary)
    else:
        skims, notes = read_usual_skims(usual, region.zones, vocabulary)
        if terminal is not None:
            skims = with_terminal_times(skims, terminal.fillna(0)[region.zones["zone_id"]].to_numpy())
    untimed = (
        mode for mode in vocabulary.modes if mode.kind != "lift" and skims.minutes.keys().isdisjoint(mode.lineage)
    )
    notes["modes with no skims, whose times the model infers"] = len(list(untimed))
    notes = notes | _notes(region) | region.notes
    return replace(region, skims=skims, notes={note: count for note, count in notes.items() if count > 0})
