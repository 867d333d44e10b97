"""docs/tutorial.md, carried out as it is written."""

import re
import shlex
import tomllib

from conftest import ROOT
from foreign import write_howto_survey

import albatross_sim as albatross


def columns_named(mapping):
    return {
        (table, name, mapping[table]["file"], str(rule["column"] if isinstance(rule, dict) else rule))
        for table in ("zones", "households", "persons", "trips")
        for name, rule in mapping[table]["columns"].items()
        if name != "has_diary"
    }


def test_the_howto_leads_from_raw_files_to_a_comparison(town_survey, tmp_path, monkeypatch, cli):
    write_howto_survey(town_survey, tmp_path / "raw")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ALBATROSS_DATA", raising=False)
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"^```(?:sh|toml file=(\S+))\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if name == "mapping.toml":
            assert columns_named(tomllib.loads((tmp_path / name).read_text())) == columns_named(tomllib.loads(text))
        if name:
            (tmp_path / name).write_text(text)
            continue
        for command in text.splitlines():
            code, _, error = cli(*shlex.split(command.removeprefix("albatross ")))
            assert code == 0, error

    same = ["origin", "destination", "activity", "mode"]
    assert (
        albatross.read_survey("survey").trips[same].value_counts().to_dict()
        == town_survey.trips[same].value_counts().to_dict()
    )
    reports = re.findall(r"`(outputs/\S+)`", page)
    assert [(tmp_path / report).is_file() for report in reports] == [True, True]
    centre = town_survey.zones["zone_id"][town_survey.zones["district"] == "centre"]
    before, after = (
        albatross.read_run(f"outputs/charge/{side}").trips.query("mode == 'car'") for side in ("base", "run")
    )
    assert after["destination"].isin(centre).sum() < before["destination"].isin(centre).sum()
