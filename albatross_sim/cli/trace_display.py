"""A traced household, for a person to read."""

import textwrap

import pandas as pd

from albatross_sim.cli.console import out, say
from albatross_sim.model.trace import Trace
from albatross_sim.runs.household_day import HouseholdDay
from albatross_sim.schedule.conditions import PROFILE

LABEL_WIDTH = 18


def _field(label: str, items: list[str], style: str = "") -> None:
    if items:
        # Non-breaking spaces keep each item on one line.
        text = "  ".join(item.replace(" ", "\xa0") for item in items)
        first, later = f"   {label}".ljust(LABEL_WIDTH), " " * LABEL_WIDTH
        lines = textwrap.fill(
            text,
            out.width,
            initial_indent=first,
            subsequent_indent=later,
            break_on_hyphens=False,
            break_long_words=False,
        )
        say(lines.replace("\xa0", " "), style)


def _show_decisions(decisions: pd.DataFrame) -> None:
    profile = decisions["conditions"].iloc[0]
    _field("throughout", [f"{name}={value}" for name, value in profile.items() if name in PROFILE], "dim")
    for decision in decisions.itertuples():
        conditions = {name: value for name, value in decision.conditions.items() if name not in PROFILE}
        about = f" ({conditions['activity']})" if "activity" in conditions else ""
        source = ", from the diary" if decision.from_diary else ""
        say(f"\n {decision.facet}{about}: {decision.question} -> {decision.choice}{source}", "bold")
        _field("conditions", [f"{name}={value}" for name, value in conditions.items()], "dim")
        reasons = pd.Series(decision.ruled_out, dtype="str")
        for reason, alternatives in reasons.groupby(reasons, sort=False):
            _field("ruled out", [*(f"{name};" for name in alternatives.index), f"({reason})"])
        _field("probabilities", [f"{name}: {p:.3f}" for name, p in decision.probabilities.items()])


def show_trace(trace: Trace, household: HouseholdDay) -> None:
    for person_id, day in trace.episodes.groupby("person_id", sort=False):
        say(f"\nPerson {person_id}", "bold underline")
        if not day["modelled"].iloc[0]:
            say(" Not modelled: too young for the survey's diaries.")
            continue
        _show_decisions(trace.decisions[trace.decisions["person_id"] == person_id])
        say("\n The day", "bold")
        for span in household.days[str(person_id)].spans():
            say(f"   {span}")
    say("\nSide by side", "bold underline")
    say(f"{household}\n")
