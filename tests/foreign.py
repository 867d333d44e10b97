"""Small surveys in other people's layouts."""

from pathlib import Path

import pandas as pd

ZONES = "TAZ,X_LON,Y_LAT,jobs\n001,1.60,48.10,5\n002,1.62,48.11,9\n003,1.64,48.12,2\n"
# In the manner of the American NHTS: padded codes, negative codes for no answer, hhmm, members numbered from 01.
FILES = {
    "taz.csv": ZONES,
    "hh.csv": "HOUSEID,HOMETAZ,HHVEHCNT,WTHHFIN,TRAVDAY\n30,001,1,10.5,02\n31,002,-9,20.25,03\n32,003,2,5,07\n",
    "per.csv": "HOUSEID,PERSONID,R_AGE,R_SEX,WORKER,WKFTPT\n"
    "30,01,41,01,01,01\n30,02,39,02,01,02\n31,01,70,02,02,-1\n32,01,9,01,-1,-1\n",
    "trip.csv": "HOUSEID,PERSONID,STRTTIME,ENDTIME,OTAZ,DTAZ,WHYTO,TRPTRANS\n"
    "30,01,0740,0805,001,002,03,03\n30,01,1700,1730,002,001,01,03\n"
    "31,01,2200,2215,002,003,15,01\n31,01,0040,0055,003,002,01,01\n"
    "32,01,1000,1030,003,001,15,01\n32,01,1200,1230,001,003,01,01\n",
    "mapping.toml": """credit = "A made-up survey"
[zones]
file = "taz.csv"
columns = { zone_id = "TAZ", lon = "X_LON", lat = "Y_LAT" }

[households]
file = "hh.csv"
missing = [-9]
[households.columns]
household_id = "HOUSEID"
home_zone = "HOMETAZ"
cars = { column = "HHVEHCNT", default = 0 }
weight = "WTHHFIN"

[persons]
file = "per.csv"
lookups.home = { file = "hh.csv", on = "HOUSEID" }
[persons.columns]
person_id = ["HOUSEID", "PERSONID"]
household_id = "HOUSEID"
age = "R_AGE"
sex = { column = "R_SEX", codes = { 1 = "male", 2 = "female" } }
day = { lookup = "home", column = "TRAVDAY", codes = { 2 = "mon", 3 = "tue", 7 = "sat" } }
occupation.cases = [
  { when = "WORKER == 1", column = "WKFTPT", codes = { 1 = "full_time", 2 = "part_time" } },
  { when = "R_AGE < 18", value = "pupil" },
  { value = "retired" },
]

[trips]
file = "trip.csv"
[trips.columns]
person_id = ["HOUSEID", "PERSONID"]
depart = { column = "STRTTIME", time = "hhmm" }
arrive = { column = "ENDTIME", time = "hhmm" }
origin = "OTAZ"
destination = "DTAZ"
activity = { column = "WHYTO", codes = "why" }
mode = { column = "TRPTRANS", codes = { 1 = "walk", 3 = "car" } }

[codes.why]
1 = "home"
3 = "work"
15 = "leisure"
""",
}

# In the manner of the British NTS: several days a person, hours and minutes apart, stages, and no origins.
WEEK_FILES = {
    "taz.csv": ZONES,
    "household.tsv": "HouseholdID\tZone\n7\t001\n",
    "vehicle.csv": "HouseholdID,VehType\n7,car\n7,car\n7,moped\n",
    "individual.csv": "IndividualID,Age,Sex\n71,50,F\n72,52,M\n",
    "day.csv": "DayID,IndividualID,HouseholdID,TravDay\n1,71,7,1\n2,71,7,2\n3,72,7,1\n4,72,7,2\n",
    "trip.csv": "TripID,DayID,StartHours,StartMinutes,TotalTime,DestZone,Purpose\n"
    "2,1,17,5,25,001,Home\n1,1,8,0,45,002,Work\n3,4,23,50,20,003,Work\n4,4,2,0,30,001,Home\n",
    "scene.csv": "TripID,StageMode,Miles\n1,walk,0.3\n1,transit,4\n1,car,6\n2,car,5\n3,bike,2\n4,walk,1\n4,bike,2\n",
    "mapping.toml": """[zones]
file = "taz.csv"
columns = { zone_id = "TAZ", lon = "X_LON", lat = "Y_LAT" }

[households]
file = "day.csv"
distinct = true
lookups.home = { file = "household.tsv", on = "HouseholdID" }
lookups.cars = { file = "vehicle.csv", on = "HouseholdID", keep = "VehType == 'car'" }
[households.columns]
household_id = ["HouseholdID", "TravDay"]
home_zone = { lookup = "home", column = "Zone" }
cars = { lookup = "cars", value = 1, pick = "sum", default = 0 }

[persons]
file = "day.csv"
lookups.who = { file = "individual.csv", on = "IndividualID" }
helpers.years = { lookup = "who", column = "Age" }
own.is_older = { formula = "years > 51" }
[persons.columns]
person_id = "DayID"
household_id = ["HouseholdID", "TravDay"]
age = "years"
sex = { lookup = "who", column = "Sex" }
occupation = { value = "full_time" }

[trips]
file = "trip.csv"
lookups.stages = { file = "scene.csv", on = "TripID" }
[trips.columns]
person_id = "DayID"
depart = { column = ["StartHours", "StartMinutes"], time = "hour_minute" }
duration = "TotalTime"
destination = "DestZone"
activity = "Purpose"
mode = { lookup = "stages", column = "StageMode", largest = "Miles" }
distance_km = { lookup = "stages", formula = "Miles * 1.609", pick = "sum" }
""",
}


def write_files(folder: Path, files: dict[str, str], *changes: tuple[str, str]) -> Path:
    """Write the files with each old text replaced by the new, and give the mapping's path."""
    for old, new in changes:
        assert any(old in text for text in files.values()), old
        files = {name: text.replace(old, new) for name, text in files.items()}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder / "mapping.toml"


def write_howto_survey(survey, folder: Path) -> None:
    """The layout that docs/how-to/import-a-survey.md describes."""
    folder.mkdir()
    zones, households, persons, trips = survey.tables().values()
    member = persons.groupby("household_id").cumcount().add(1).set_axis(persons["person_id"])
    household = persons.set_index("person_id")["household_id"]

    def numbered(cells, labels):
        return cells.map({label: number for number, label in enumerate(labels.split(), 1)})

    def hhmm(minutes):
        return (minutes // 60 % 24 * 100 + minutes % 60).astype(int)

    tables = {
        "taz": {
            "TAZ": zones["zone_id"], "LONGITUDE": zones["lon"], "LATITUDE": zones["lat"],
            "DISTRICT": zones["district"],
        },
        "hh": {
            "HHID": households["household_id"], "HOME_TAZ": households["home_zone"], "NUM_VEH": households["cars"],
            "HH_WEIGHT": households["weight"],
        },
        "people": {
            "HHID": persons["household_id"], "PERNO": member.to_numpy(), "AGE": persons["age"].astype(int),
            "GENDER": numbered(persons["sex"], "male female"), "LICENSE": 2 - persons["licence"].astype(int),
            "STATUS": numbered(persons["occupation"], "full_time part_time student pupil unemployed retired other"),
        },
        "journeys": {
            "HHID": trips["person_id"].map(household), "PERNO": trips["person_id"].map(member),
            "START": hhmm(trips["depart"]), "END": hhmm(trips["arrive"]), "DEST_TAZ": trips["destination"],
            "PURPOSE": numbered(
                trips["activity"], "home work education escort medical other grocery service shopping social leisure"
            ),
            "MODE": numbered(trips["mode"], "car passenger transit bike walk"),
        },
    }  # fmt: skip
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", sep=";", decimal=",", index=False)
