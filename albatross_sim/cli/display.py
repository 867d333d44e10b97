"""Summaries of models, runs and scores, for a person to read."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from rich import box
from rich.panel import Panel
from rich.table import Table

from albatross_sim.cli.console import out, print_counts, say
from albatross_sim.scoring import Evaluation
from albatross_sim.vocabulary import MODES

# Measure: its name in words, and its decimals.
MEASURES = {
    "trips_per_person": ("Trips per person", 2),
    "stay_home_share": ("Share staying home", 3),
    "energy": ("Energy score (lower is better)", 2),
    "sam_activity": ("SAM, activity", 2),
    "sam_party": ("SAM, party", 2),
    "sam_location": ("SAM, location", 2),
    "sam_mode": ("SAM, mode", 2),
    "udsam": ("UDSAM", 2),
    "mdsam": ("MDSAM", 2),
    "od_all": ("OD correlation, all", 3),
    "od_mode": ("OD correlation, by mode", 3),
    "od_day": ("OD correlation, by day", 3),
    "od_activity": ("OD correlation, by activity", 3),
    "gap_mode": ("Share gap, mode (points)", 1),
    "gap_activity": ("Share gap, activity", 1),
    "gap_departure_hour": ("Share gap, departure hour", 1),
    "gap_distance_band": ("Share gap, distance band", 1),
}
FACET_COLUMNS = {
    "cases": ("cases", 0),
    "alternatives": ("alts", 0),
    "variables": ("vars", 0),
    "size": ("size", 0),
    "hit_rate": ("hit rate", 3),
    "mean_probability": ("mean p", 3),
    "log_loss": ("log loss", 3),
}


def number(value: Any, decimals: int) -> str:
    return "" if pd.isna(value) else f"{value:,.{decimals}f}"


def print_table(title: str, headers: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    table = Table(
        title=title,
        title_justify="left",
        title_style="bold",
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
        pad_edge=False,
    )
    for position, header in enumerate(headers):
        table.add_column(header, justify="right" if position else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    out.print(table)


def _show_replay(whose: str, diaries: int, not_rebuilt: Mapping[str, int]) -> None:
    rebuilt = diaries - sum(not_rebuilt.values())
    say(
        f"Replay rebuilt the activity sequence of {rebuilt:,} of {diaries:,} {whose} diaries ({rebuilt / diaries:.1%})."
    )
    print_counts(not_rebuilt)


def show_training(about: dict[str, Any]) -> None:
    rows = (
        (name, facet["learner"], f"{facet['cases']:,}", f"{facet['answers_ruled_out']:,}")
        for name, facet in about["facets"].items()
    )
    print_table("Facets", ("", "learner", "cases", "answers ruled out"), rows)
    _show_replay("training", about["diaries"], about["not_rebuilt"])
    for note in about["notes"]:
        say(note)


def _show_feedback(feedback: dict[str, Any]) -> None:
    rows = (
        (str(r["round"]), number(r["car_trips"], 0), "" if r["change"] is None else f"{r['change']:.2%}",
         number(r["car_minutes"], 2), f"{r['mismatch']:.2%}")
        for r in feedback["rounds"]
    )  # fmt: skip
    print_table("Congestion", ("round", "car trips", "change", "minutes a trip", "planned against caused"), rows)
    for warning in feedback["warnings"]:
        say(warning, "bold yellow")
    if not feedback["converged"]:
        say("Congestion has not settled. Raise network.rounds, or look for overloaded links.", "bold yellow")


def show_run(about: dict[str, Any]) -> None:
    counts = about["counts"]
    say(f"Simulated {counts['modelled']:,} days in {counts['households']:,} households: {counts['trips']:,} trips.")
    for lever in about.get("levers", []):
        say(f"Lever: {lever}.")
    for note in about["model_notes"]:
        say(note)
    if counts["not_modelled"]:
        say(
            f"Not modelled: {counts['not_modelled']:,} children under {about['youngest_age_modelled']:g}, "
            "too young for the survey's diaries. They are listed at home with weight 0."
        )
    if "skeletons_observed" in counts:
        say(
            f"{counts['skeletons_observed']:,} skeletons came from diaries and the others were generated. "
            f"{counts['skeletons_incomplete']:,} lack an activity that did not fit. "
            "The run's tables repeat those parts of the diaries, so share them only as you would the survey."
        )
    if "feedback" in about:
        _show_feedback(about["feedback"])
    sources = ", ".join(dict.fromkeys(about["attraction"].values()))
    say(f"Attraction comes from: {sources}.")
    print_counts({f"persons: {what}": count for what, count in about["assumed"].items()})


def _show_distances(evaluation: Evaluation) -> None:
    rows = (
        (band, *(f"{number(seen, 1) or '-'} {number(ours, 1) or '-':>5}" for seen, ours in by_mode.to_numpy()))
        for band, by_mode in evaluation.distance_rows().items()
    )
    title = "Per cent of each mode's trips by crow-fly distance"
    print_table(title, ("", *(f"{mode}\nobs. model" for mode in MODES)), rows)


def show_evaluation(evaluation: Evaluation) -> None:
    about, scores = evaluation.about, evaluation.scores
    if evaluation.facets is None:
        say("There are no facet scores, because no household was held out.")
    else:
        rows = (
            (str(name), *(number(facet[column], decimals) for column, (_, decimals) in FACET_COLUMNS.items()))
            for name, facet in evaluation.facets.iterrows()
        )
        print_table("Facets, on held-out households", ("", *(words for words, _ in FACET_COLUMNS.values())), rows)
        _show_replay("held-out", about["replay"]["diaries"], about["replay"]["not_rebuilt"])
    say("")
    print_table(
        f"{about['persons']:,} days in {about['households']:,} households, {'' if about['weighted'] else 'un'}weighted",
        ("", *scores.index),
        ((words, *(number(value, decimals) for value in scores[name])) for name, (words, decimals) in MEASURES.items()),
    )
    groups = evaluation.segments.itertuples(index=False)
    rows = ((f"{by}: {group}", f"{n:,}", number(seen, 2), number(ours, 2)) for by, group, n, seen, ours in groups)
    print_table("Trips per person, by group", ("", "persons", "observed", "model"), rows)
    _show_distances(evaluation)
    out.print(
        "The yardsticks give each person a day at home, anyone's day, a neighbour's, or a lookalike's moved to "
        "their own home and workplace. Mean SAM rewards doing nothing, so judge by the energy score."
    )
    for warning in evaluation.warnings:
        out.print(Panel(warning, style="bold yellow", expand=False))
