"""ActivitySim models whose columns, matrices and zones are not those of prototype_mtc."""

import numpy as np
import pandas as pd
import pytest
from test_skims import write_omx

import albatross_sim as albatross

MILES = np.array([[0.5, 2], [2, 0.5]])
TABLES = {
    "land_use": "TAZ,TOTHH,HHPOP,TOTEMP\n1,10,25,40\n2,20,30,5\n",
    "households": "HHID,TAZ,VEHICL,income\n1,1,1,-9999\n2,2,0,52000\n",
    "persons": "PERID,household_id,age,sex,ptype\n1,1,40,1,1\n2,2,70,2,5\n",
}
BY_CAR = {"DIST": MILES, "SOV_TIME__MD": 3 * MILES}


def imported(folder, files=None, **tables):
    for name, text in (TABLES | tables).items():
        if text:
            (folder / f"{name}.csv").write_text(text)
    for name, matrices in (files or {"skims": BY_CAR}).items():
        write_omx(folder / f"{name}.omx", matrices)
    return albatross.import_activitysim(folder)


def test_people_who_work_from_home_and_ids_written_as_floats(tmp_path):
    persons = (
        "person_id,household_id,age,sex,ptype,work_from_home,workplace_zone_id,school_zone_id\n"
        "1,1.0,40,1,1,True,-1.0,-1.0\n2,1.0,41,2,2,False,2.0,-1.0\n3,2.0,20,2,3,True,-1.0,1.0\n4,2.0,50,1,1,False,-1.0,\n"
    )
    region = imported(tmp_path, persons=persons)
    assert region.persons["workplace"].fillna("").tolist() == ["home", "", "", ""]
    assert region.persons["work_zone"].fillna("").tolist() == ["", "2", "1", ""]
    assert region.notes["persons whose workplace or school will be drawn"] == 1
    assert region.households["income"].tolist() == [-10_000, 52000]


def test_land_use_and_people_under_the_names_of_the_census(tmp_path):
    region = imported(
        tmp_path,
        {"skims": {"SOV_FREE_DISTANCE__MD": MILES, "SOV_FREE_TIME__MD": 3 * MILES}},
        land_use="zone_id,pop,hshld,emp,retail,service,univ,EnrollPD,PARKRATE\n1,25,10,40,7,3,0,9,1.5\n2,30,20,5,1,0,8,2,0\n",
        households="household_id,maz,taz,veh,hincp,type\n1,2,9,2,61000,1\n2,1,9,-9,-9,3\n",
        persons="person_id,household_id,agep,sex,esr,wkhp,wkw,schg\n1,1,44,1,1,40,1,-9\n2,1,43,2,1,20,1,-9\n"
        "3,1,17,2,1,8,5,5\n4,1,4,1,-9,-9,-9,1\n5,1,80,1,6,-9,-9,-9\n6,2,19,2,6,-9,-9,6\n",
    )
    columns = ["population", "households", "jobs", "size_shopping", "size_service", "size_education", "parking_cost"]
    assert region.zones.loc[0, columns].tolist() == [25, 10, 40, 7, 10, 9, 3]
    assert region.households[["home_zone", "cars", "income"]].fillna(0).to_numpy().tolist() == [
        ["2", 2, 61000],
        ["1", 0, 0],
    ]
    assert region.persons["occupation"].tolist() == ["full_time", "part_time", "pupil", "other", "retired", "student"]
    assert region.skims.km["car"][0, 1] == pytest.approx(3.218688)


@pytest.mark.parametrize("scale", [1, 100])
def test_transit_in_either_unit_and_a_night_period_in_another_file(tmp_path, scale):
    transit = {"WLK_TRN_WLK_IVT__MD": 5 * MILES * scale, "WLK_TRN_WLK_IWAIT__MD": np.full((2, 2), 4.0 * scale)}
    skims = imported(tmp_path, {"skims1": BY_CAR, "skims2": transit | {"SOV_TIME__NT": 2 * MILES}}).skims
    assert skims.off_peak("transit")[0, 1] == pytest.approx(14)
    assert [matrix[0, 1] for matrix in skims.minutes["car"]] == [4, 6, 6, 6, 4]


@pytest.mark.parametrize("has_own_column", [True, False])
def test_a_model_with_two_zone_systems_is_read_by_taz(tmp_path, has_own_column):
    land = pd.DataFrame(
        {"MAZ": [1, 2, 30], "TAZ": [2, 1, 2], "TOTPOP": [10, 5, 30], "TOTEMP": [0, 7, 0], "PRKCST": [400, 0, 0]}
    )
    region = imported(
        tmp_path,
        land_use=(land if has_own_column else land.drop(columns="TAZ")).to_csv(index=False),
        maz=None if has_own_column else land[["MAZ", "TAZ"]].to_csv(index=False),
        households="HHID,MAZ,VEHICL\n1,1,1\n2,2,0\n",
        persons="PERID,household_id,age,sex,ptype,workplace_zone_id\n1,1,40,1,1,2\n2,2,30,2,1,30\n",
    )
    assert region.zones[["population", "jobs", "parking_cost"]].to_numpy().tolist() == [[5, 7, 0], [40, 0, 2]]
    assert region.households["home_zone"].tolist() == ["2", "1"]
    assert region.persons["work_zone"].tolist() == ["1", "2"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"land_use": TABLES["land_use"].replace("TOTEMP", "EMP_2035")}, "all jobs, but it has EMP_2035"),
        ({"households": TABLES["households"].replace("income", "inc_2020")}, "the income, but it has inc_2020"),
        ({"households": TABLES["households"].replace("2,2,0", "2,2,-9")}, "row 3, column VEHICL"),
        ({"land_use": "MAZ,TAZ\n1,1\n7,2\n", "households": "HHID,MAZ,VEH\n1,1,1\n2,2,0\n"}, "'2' is not a micro-zone"),
        ({"files": {"skims": BY_CAR | {"SOV_TIME__T4": MILES}}}, "has the periods MD, T4"),
        ({"files": {"skims": BY_CAR | {"BUS_IVT__MD": MILES}}}, "transit matrices such as BUS_IVT__MD"),
    ],
)
def test_what_would_be_dropped_or_misread_is_refused(tmp_path, changes, words):
    with pytest.raises(albatross.InputError, match=words):
        imported(tmp_path, **changes)
