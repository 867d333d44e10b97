"""The reference pages leave out no name or key, and their settings are ones that the program takes."""

import re
import tomllib

import pytest
from conftest import ROOT

import albatross_sim as albatross
from albatross_sim.policy.levers import KINDS
from albatross_sim.survey.vocabulary_entries import ModeEntry, PeriodEntry


def page(name):
    return (ROOT / "docs/reference" / f"{name}.md").read_text(encoding="utf-8")


def settings_in(name):
    return [tomllib.loads(text) for text in re.findall(r"^```toml\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("python", albatross.__all__),
        ("policies", KINDS),
        ("policies", {key for lever in KINDS.values() for key in lever.model_fields}),
        ("vocabulary", [*ModeEntry.model_fields, *PeriodEntry.model_fields]),
        ("execute", albatross.ExecutionSettings.model_fields),
    ],
)
def test_a_page_names_all_that_it_is_about(name, words):
    text = page(name)
    assert [word for word in words if f"`{word}`" not in text] == []


def test_the_example_vocabulary_has_the_properties_that_its_page_gives():
    (entries,) = settings_in("vocabulary")
    ebike = albatross.make_vocabulary(entries).modes["ebike"]
    assert (ebike.reach_km, round(ebike.reported_km_per_hour)) == (28.6, 71)


def test_the_example_levers_are_accepted():
    levers = [
        lever
        for name in ("policies", "scenarios", "execute")
        for each in settings_in(name)
        for lever in each.get("lever", [])
    ]
    assert len(albatross.make_policy(levers).levers) == len(levers) > 0
