import pytest
from foreign import write_files

import albatross_sim as albatross

HEADER = "person,trip,depart,arrive,from,to,purpose,mode,km,with\n"
LEGS = """a,1,08:00,08:05,1,stop,change,walk,0.5,b
a,1,08:08,08:25,stop,station,change,transit,4,none
a,1,08:25,08:30,station,2,work,walk,0.25,none
a,2,17:00,17:05,2,station,change,walk,0.25,none
a,2,17:08,17:25,station,stop,change,transit,4,none
a,2,17:25,17:30,stop,1,home,passenger,1,b
b,1,10:00,10:20,1,2,grocery,walk,2,none
b,2,11:00,11:20,2,1,home,walk,2,none
"""
CONTINUES = "continues = \"purpose == 'change'\""
FILES = {
    "zones.csv": "zone_id,lon,lat\n1,2.00,48.00\n2,2.02,48.00\n",
    "people.csv": "person,age\na,40\nb,70\n",
    "legs.csv": HEADER + LEGS,
    "mapping.toml": f"""
[zones]
file = "zones.csv"
[households]
file = "people.csv"
distinct = true
columns = {{ household_id.value = "h", home_zone.value = 1, cars.value = 1 }}
[persons]
file = "people.csv"
columns = {{ person_id = "person", household_id.value = "h", age = "age", sex.value = "f", occupation.value = "other" }}
[trips]
file = "legs.csv"
legs = {{ {CONTINUES} }}
[trips.columns]
person_id = "person"
depart = "depart"
arrive = "arrive"
origin = "from"
destination = "to"
activity = "purpose"
mode = "mode"
distance_km = "km"
companions = "with"
""",
}
SHOWN = ["person_id", "depart", "arrive", "origin", "destination", "activity", "mode", "distance_km", "party"]
TRIPS = [
    ["a", 480, 510, "1", "2", "work", "transit", 4.75, "alone"],
    ["a", 1020, 1050, "2", "1", "home", "transit", 5.25, "alone"],
    ["b", 600, 620, "1", "2", "grocery", "walk", 2, "alone"],
    ["b", 660, 680, "2", "1", "home", "walk", 2, "alone"],
]


def imported(folder, *changes):
    return albatross.import_table(write_files(folder, FILES, *changes))


@pytest.mark.parametrize("way", [CONTINUES, 'trip = "trip"'])
@pytest.mark.parametrize("rows", [LEGS, "".join(reversed(LEGS.splitlines(keepends=True)))])
def test_legs_become_trips_whatever_the_order_of_the_rows(tmp_path, way, rows):
    survey = imported(tmp_path, (CONTINUES, way), (LEGS, rows))
    assert survey.trips[SHOWN].to_numpy().tolist() == TRIPS
    assert survey.notes["legs that were joined into trips"] == 6
    assert survey.notes["trips made of several legs"] == 2


def test_a_preferred_mode_brings_its_companions(tmp_path):
    trips = imported(tmp_path, (CONTINUES, CONTINUES + ', prefer = ["passenger"]')).trips
    assert trips[["mode", "party"]].to_numpy().tolist()[:2] == [["transit", "alone"], ["passenger", "household"]]


def test_park_and_ride_keeps_the_car(tmp_path):
    trips = imported(tmp_path, ("stop,change,walk", "stop,change,car"), ("home,passenger", "home,car")).trips
    assert trips["mode"].tolist()[:2] == ["car", "car"]


def test_durations_and_no_origins(tmp_path):
    changes = ('arrive = "arrive"', "duration.value = 5"), ('origin = "from"\n', "")
    trips = imported(tmp_path, *changes).trips
    assert trips[["depart", "arrive", "origin"]].to_numpy().tolist()[:2] == [[480, 510, "1"], [1020, 1050, "2"]]


def test_times_are_needed_only_at_the_ends(tmp_path):
    assert imported(tmp_path, ("08:08,08:25", ",")).trips[SHOWN].to_numpy().tolist() == TRIPS


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (("1,home,passenger", "1,change,passenger"), "no activity, because no leg follows their change of mode"),
        (("2,work,walk", "2,change,walk"), "no activity, because no leg follows their change of mode"),
        (("station,change,transit", "station,change,"), "no mode, because a leg has none"),
    ],
)
def test_a_broken_journey_sets_its_day_aside_and_spares_the_next_person(tmp_path, change, note):
    survey = imported(tmp_path, change)
    assert survey.trips[SHOWN].to_numpy().tolist() == TRIPS[2:]
    assert survey.notes[f"trips left with {note}"] == 1


def test_a_part_of_the_distance_is_not_taken_for_the_whole(tmp_path):
    survey = imported(tmp_path, ("station,change,transit,4", "station,change,transit,"))
    assert survey.trips["distance_km"].isna().tolist() == [True, False, False, False]
    assert survey.notes["trips left with no distance_km, because a leg has none"] == 1


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ([(CONTINUES, "")], "exactly one of continues and trip"),
        ([(CONTINUES, CONTINUES + ', prefer = "transt"')], "'transt' is not a mode"),
        ([("purpose ==", "porpose ==")], "has no column porpose"),
        ([(CONTINUES, 'trip = "trip"'), ("a,1,08:08", "a,,08:08")], "legs.csv, row 3, column trip: an empty cell"),
        ([("station,2,work", "station,7,work")], "(?s)legs.csv, row 4, column to.*row of its last leg"),
        ([("08:08,08:25", "8h88,08:25")], "legs.csv, row 3, column depart"),
        ([('person_id = "person"\n', 'person_id = "who"\n')], "has no column who"),
    ],
)
def test_refusals(tmp_path, changes, words):
    with pytest.raises(albatross.InputError, match=words):
        imported(tmp_path, *changes)


def test_legs_and_origins_keep_to_their_own_day_of_a_diary(tmp_path):
    rows = "".join(f"{row},{day}\n" for day in ("mon", "sat") for row in LEGS.splitlines())
    survey = imported(tmp_path, (LEGS, rows), ("km,with", "km,with,day"), ('origin = "from"', 'diary_day = "day"'))
    for day in ("mon", "sat"):
        trips = survey.trips[survey.trips["person_id"].str.endswith(day)]
        assert trips[SHOWN].to_numpy().tolist() == [[f"{person}@{day}", *rest] for person, *rest in TRIPS]
