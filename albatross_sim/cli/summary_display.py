"""What a region or a survey holds, for a person to read."""

from typing import Any

from albatross_sim.cli.console import print_counts, say


def show_summary(summary: dict[str, Any]) -> None:
    print_counts({name: count for name, count in summary["counts"].items() if count})
    print_counts(summary["notes"])
    if "set_aside" not in summary:
        return
    if summary["weighted_trips_per_person"] is not None:
        say(f"{summary['weighted_trips_per_person']:>11.2f}  trips per person, weighted")
    if summary["set_aside"]:
        say("Set aside, with their weight given to similar days:", "bold")
        for reason, lost in summary["set_aside"].items():
            say(f"{lost['days']:>11,}  {reason} ({lost['trips']:,} trips)")
    if summary["synthetic"]:
        say("These diaries are synthetic.")


def show_doubts(problems: dict[str, list[dict[str, Any]]]) -> None:
    """The problems that do not stop a run."""
    for kind, heading in (("set_aside", "Rows for which a day is set aside:"), ("suspicious", "Used, but suspicious:")):
        if problems[kind]:
            say(heading, "bold")
        for problem in problems[kind]:
            say(f"  {problem['message']}")
