"""The Nantes survey through MobiSurvStd and `import mobisurvstd`, beside `import edgt`.

The argument is a folder to work in. MobiSurvStd is installed there from PyPI, and its output is kept there, so delete
the folder to make it again. It is under the GPL, so it runs only as a separate program.
"""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
from common import DATA, nantes, print_markdown, timed

import albatross_sim as albatross
from albatross_sim.survey.importers.mobisurvstd import codes

REQUIREMENT = "mobisurvstd==1.6.0"
CONVERT = (
    "import sys, mobisurvstd; mobisurvstd.standardize(*sys.argv[1:], survey_type='edgt-opendata', skip_insee=True)"
)
LIST_VALUES = """
import json, mobisurvstd.schema as schema
columns = schema.TRIP_SCHEMA + schema.PERSON_SCHEMA
print(json.dumps({each.name: list(getattr(each.dtype, "categories", [])) for each in columns}))
"""
CODE_LISTS = {
    "destination_purpose": codes.PURPOSES,
    "destination_purpose_group": codes.PURPOSE_GROUPS,
    "main_mode": codes.MODES,
    "detailed_professional_occupation": codes.OCCUPATIONS,
    "professional_occupation": codes.OCCUPATION_GROUPS,
    "has_driving_license": codes.LICENCES,
}


def installed(environment: Path) -> Path:
    if not (environment / "bin" / "mobisurvstd").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin" / "pip", "install", "--quiet", REQUIREMENT], check=True)
    return environment / "bin" / "python"


def check_code_lists(python: Path) -> None:
    values = json.loads(subprocess.run([python, "-c", LIST_VALUES], check=True, capture_output=True).stdout)
    for column, known in CODE_LISTS.items():
        if differing := set(values[column]) ^ set(known):
            sys.exit(f"The import and MobiSurvStd differ in these values of {column}: {sorted(differing)}")
        print(f"All {len(known)} values of {column} are read.")


def standardised(python: Path, work: Path) -> Path:
    if not (work / "nantes" / "metadata.json").exists():
        # Even with skip_insee it downloads a table of municipalities, unless its cache has one. The open survey names
        # no municipality, so an empty table loses nothing. XDG_CACHE_HOME moves the cache on Linux.
        cache = work / "cache" / "mobisurvstd"
        cache.mkdir(parents=True, exist_ok=True)
        empty = pd.DataFrame(columns=["insee", "insee_name", "dep", "insee_urban_type_2026"], dtype="str")
        empty.to_parquet(cache / "insee_data.parquet")
        timed([python, "-c", CONVERT, DATA / "nantes", work / "nantes"], XDG_CACHE_HOME=str(cache.parent))
    return work / "nantes"


def figures(survey: albatross.Survey) -> dict[str, object]:
    persons, trips = survey.persons, survey.trips
    weight = trips["person_id"].map(persons.set_index("person_id")["weight"])
    counts = {
        "Households": len(survey.households),
        "Persons": len(persons),
        "Usable diaries": persons["has_diary"].sum(),
        "Days set aside": persons["set_aside"].count(),
        "Trips": len(trips),
        "Joint trips": trips["joint_id"].nunique(),
        "Weight of the households": survey.households["weight"].sum(),
        "Weight of the diaries": persons["weight"].sum(),
    }
    shares = {
        f"{column} {value}, %": 100 * share
        for column in ("mode", "activity", "party")
        for value, share in (weight.groupby(trips[column]).sum() / weight.sum()).items()
    }
    rate = {"Trips per person": weight.sum() / persons["weight"].sum()}
    return {name: f"{count:,.0f}" for name, count in counts.items()} | rate | shares


def differences(ours: albatross.Survey, theirs: albatross.Survey, folder: Path) -> pd.DataFrame:
    """For each column, how many of the rows that both imports have differ."""
    original = pd.read_parquet(folder / "persons.parquet", columns=["person_id", "original_person_id"])
    published = {str(own): f"{parts['ZFP']:0>6}{parts['ECH']:04}{parts['PER']:02}" for own, parts in original.values}
    rows = {}
    for name, ids in (("persons", ["household_id"]), ("trips", ["joint_id"])):
        one, other = ours.tables()[name], theirs.tables()[name]
        other = other.assign(person_id=other["person_id"].map(published))
        one, other = (
            table.set_index(["person_id", table.groupby("person_id").cumcount()]).drop(columns=ids)
            for table in (one, other)
        )
        one, other = one.align(other, join="inner")
        for column in one:
            a, b = (cells.round(3) if cells.dtype == float else cells for cells in (one[column], other[column]))
            rows[f"{name}: {column}"] = {"Rows": len(a), "Differ": int(((a != b) & (a.notna() | b.notna())).sum())}
    return pd.DataFrame(rows).T


def main(work: Path) -> None:
    ours, python = nantes(), installed(work / "environment")
    check_code_lists(python)
    folder = standardised(python, work)
    theirs = albatross.import_mobisurvstd(folder, DATA / "nantes" / "zones.csv")
    print_markdown("The two imports", pd.DataFrame({"edgt": figures(ours), "mobisurvstd": figures(theirs)}), 2)
    print_markdown("Row by row", differences(ours, theirs, folder))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
