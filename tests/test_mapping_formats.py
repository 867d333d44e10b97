import datetime
import gzip
import sys
import tomllib

import pandas as pd
import pytest
from conftest import ROOT
from foreign import FILES, write_files

import albatross_sim as albatross
from albatross_sim.tables.files import read_batches, read_table

LAYOUT = "part,field,position,width\nh,ID,1,2\nh,TOWN,3,4\nh,ZONE,7,3\nh,CARS,10,1\nh,WEIGHT,11,4\np,ID,1,4\n"
HOMES = "01Rezé001110,5\n02Vue 0020   7\n"
FIXED = {
    "zones.csv": "zone_id,lon,lat\n001,2.00,48.00\n002,2.02,48.00\n",
    "layout.csv": LAYOUT,
    "homes.dat": HOMES,
    "people.csv": "id,age\n01,40\n02,70\n",
    "trips.csv": "id,go,end,to,why\n01,8:00,8:10,002,work\n01,17:00,17:10,001,home\n",
    "mapping.toml": """
[zones]
file = "zones.csv"
[households]
file = "homes.dat"
layout = { file = "layout.csv", keep = "part == 'h'" }
columns = { household_id = "ID", home_zone = "ZONE", cars = "CARS", weight = "WEIGHT" }
[persons]
file = "people.csv"
columns = { person_id = "id", household_id = "id", age = "age", sex.value = "f", occupation.value = "other" }
[trips]
file = "trips.csv"
columns = { person_id = "id", depart = "go", arrive = "end", destination = "to", activity = "why", mode.value = "car" }
""",
}
HOUSEHOLDS = [["01", "001", 1, 10.5], ["02", "002", 0, 7]]


def households(path):
    return albatross.import_table(path).households[["household_id", "home_zone", "cars", "weight"]].to_numpy().tolist()


@pytest.mark.parametrize(
    "changes",
    [
        [],
        [(HOMES, "\ufeff" + HOMES.replace("\n", "  \r\n\r\n") + "\x1a")],
        [("   7\n", "7\n")],
        [(LAYOUT, "Nom;Début;Fin\nMénage;;\nID;1;2\nX;3;4\nX;5;6\nZONE;7;9\nCARS;10;10\nWEIGHT;11;14\n"),
         ("keep = \"part == 'h'\"", 'field = "Nom", position = "Début", end = "Fin"')],
        [("p,ID,1,4\n", ""), ("{ file = \"layout.csv\", keep = \"part == 'h'\" }", '"layout.csv"')],
    ],
)  # fmt: skip
def test_fixed_width(tmp_path, changes):
    assert households(write_files(tmp_path, FIXED, *changes)) == HOUSEHOLDS


def test_fixed_width_gzipped_in_another_encoding(tmp_path):
    path = write_files(tmp_path, FIXED, ('"homes.dat"', '"homes.dat.gz"\nencoding = "cp1252"'))
    (tmp_path / "homes.dat.gz").write_bytes(gzip.compress(HOMES.encode("cp1252")))
    assert households(path) == HOUSEHOLDS


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ((", keep = \"part == 'h'\"", ""), "layout.csv, row 7, column field: 'ID' is also in an earlier row.*`keep`"),
        (("== 'h'", "== 'p'"), "homes.dat, row 1: it goes on after position 4"),
        (("== 'h'", "== 'x'"), "layout.csv gives no fields"),
        (("h,ID,1", "h,ID,0"), "layout.csv, row 2, column position: '0'.*first character of a line as 1"),
        (("11,4", "11,4000000000"), "layout.csv, row 6, column width.*100,000"),
        (("Rezé", "Rez\t"), "homes.dat, row 1: it has a tab"),
        (("Rezé", "Rzé"), "homes.dat, row 1: .*positions count bytes"),
        (("0   7\n", ""), "homes.dat, row 2: the file ends in the middle"),
        (("0020", "002x"), "homes.dat, row 2, column CARS: 'x'"),
        ((HOMES, ""), "homes.dat is empty"),
        (("layout = {", "# {"), "fixed-width file, name the table of its fields in `layout`"),
        (('"layout.csv"', '"plan.csv"'), "plan.csv does not exist"),
    ],
)
def test_fixed_width_refusals(tmp_path, change, words):
    with pytest.raises(albatross.InputError, match=words):
        households(write_files(tmp_path, FIXED, change))


def test_a_layout_far_wider_than_its_file_is_refused(tmp_path):
    with pytest.raises(albatross.InputError, match="over 200 times the room"):
        households(write_files(tmp_path, FIXED, ("11,4", "11,100000"), (HOMES, "01\n" * 1000)))


def test_a_mapping_reads_nantes_as_its_own_importer_does(nantes_folder, nantes):
    mapped = albatross.import_table(ROOT / "scenarios/nantes_mapping/mapping.toml", nantes_folder.parent)
    pd.testing.assert_frame_equal(mapped.households, nantes.households)
    # The two choose different zones of a sector for a site that the zones file lacks.
    columns = ["person_id", "age", "sex", "occupation", "licence", "workplace", "day", "member_weight"]
    pd.testing.assert_frame_equal(mapped.persons[columns], nantes.persons[columns])
    both = nantes.trips.merge(mapped.trips, on=["person_id", "depart", "arrive", "activity", "mode", "distance_km"])
    assert len(both) == pytest.approx(len(nantes.trips), rel=0.001) == len(mapped.trips)
    assert (both["destination_x"].str[:3] == both["destination_y"].str[:3]).all()
    assert (both["destination_x"] == both["destination_y"]).mean() > 0.95


@pytest.mark.parametrize(
    ("suffix", "writer"), [("dta", "dta"), ("SAV", "sav"), ("sas7bdat", "sas7bdat"), ("xpt", "xport")]
)
def test_stata_spss_and_sas_give_what_csv_gives(tmp_path, suffix, writer):
    write = getattr(pytest.importorskip("pyreadstat"), f"write_{writer}")
    expected = albatross.import_table(write_files(tmp_path, FILES))
    mapping = FILES["mapping.toml"]
    zones = tomllib.loads(mapping)["zones"]["file"]
    for name in (name for name in FILES if name.endswith(".csv") and name != zones):
        frame = read_table(tmp_path / name, []).frame
        # Only ids and zones keep their zeros. Codes are stored as numbers.
        numbers = [column for column in frame if not frame[column].str.match(r"00|.*[^-\d.]").any()]
        write(frame.astype(dict.fromkeys(set(numbers) - {"PERSONID"}, float)), tmp_path / f"{name[:-3]}{suffix}")
        mapping = mapping.replace(name, f"{name[:-3]}{suffix}")
    assert mapping.count(suffix) >= 3
    (tmp_path / "mapping.toml").write_text(mapping, encoding="utf-8")
    for name, table in albatross.import_table(tmp_path / "mapping.toml").tables().items():
        pd.testing.assert_frame_equal(table, expected.tables()[name])


def test_spss_gives_codes_and_times_and_empties_its_missing_values(tmp_path):
    frame = pd.DataFrame({"mode": [1, 9], "at": [datetime.time(7, 40), None], "town": ["Rezé", ""]})
    pytest.importorskip("pyreadstat").write_sav(
        frame, tmp_path / "a.sav", variable_value_labels={"mode": {1: "car"}}, missing_ranges={"mode": [9]}
    )
    (table,) = read_batches(tmp_path / "a.sav", [])
    assert table.frame.loc[1].astype(str).tolist() == ["1.0", "07:40:00", "Rezé"]
    assert table.frame.loc[2].isna().all()


def test_statas_short_numbers_keep_their_digits(tmp_path):
    pytest.importorskip("pyreadstat")
    pd.DataFrame({"at": [7.4, 17.55, None]}, dtype="float32").to_stata(tmp_path / "a.dta")
    assert read_table(tmp_path / "a.dta", []).frame["at"].dropna().tolist() == [7.4, 17.55]


@pytest.mark.parametrize("name", ["a.dta", "a.sav", "a.sas7bdat", "a.xpt"])
def test_a_damaged_file_and_a_missing_extra_are_named(tmp_path, monkeypatch, name):
    pytest.importorskip("pyreadstat")
    (tmp_path / name).write_text("id,age\n1,40\n")
    with pytest.raises(albatross.InputError, match=f"{name} cannot be read"):
        read_table(tmp_path / name, [])
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(albatross.InputError, match="pip install pyreadstat"):
        read_table(tmp_path / name, [])
