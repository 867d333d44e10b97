"""Refusing runs whose weights are on different scales, which would pass for growth or decline."""

from collections import Counter

from albatross_sim.errors import InputError
from albatross_sim.runs.overview import SUMMARY_FILE
from albatross_sim.runs.run import Run
from albatross_sim.storage.outputs import read_json

# Reweighting, or adding households, may change the people by this factor beyond what the zones' totals say.
MOST_UNSTATED_GROWTH = 1.25
# Factors this near each other are the same but for the rounding of a draw.
TOLERANCE = 0.02
CURE = (
    "Simulate both from the same households with the same weights and --households. "
    "If the region does grow or shrink, say so in the zones' population column of both."
)


def _stated_growths(base: Run, other: Run) -> list[float]:
    """No growth, and what the zones' totals say where that is something else."""
    totals = (run.zones.reindex(columns=["population", "households"]).sum() for run in (base, other))
    return [1, *(after / before for before, after in zip(*totals, strict=True) if before and after and before != after)]


def _is_in_reach(before: float, after: float, growths: list[float]) -> bool:
    return before * min(growths) / MOST_UNSTATED_GROWTH <= after <= before * max(growths) * MOST_UNSTATED_GROWTH


def require_same_total(name: str, base: Run, other: Run) -> None:
    before, after = (read_json(run.folder / SUMMARY_FILE)["people"] for run in (base, other))
    adds_people = any(lever["kind"] == "new_households" for run in (base, other) for lever in run.about["policy"])
    if not adds_people and not _is_in_reach(before, after, _stated_growths(base, other)):
        raise InputError(
            f"The weights of '{name}' stand for {after:,.0f} people and those of the base for {before:,.0f}, which "
            f"their zones do not account for. Every total would change with the scale of the weights. {CURE}"
        )


def require_same_sample(name: str, base: Run, other: Run, counts: Counter[str]) -> None:
    """`counts` are those of matching their people."""
    growths = _stated_growths(base, other)
    draws = [run.about["settings"]["households"] or "not given" for run in (other, base)]
    if draws[0] != draws[1] and counts["only_in_base"] + counts["only_in_scenario"] and len(growths) == 1:
        raise InputError(
            f"--households is {draws[0]} for '{name}' and {draws[1]} for the base, so they are different samples, "
            f"and the changes would be the luck of the draw. {CURE}"
        )
    before, after = counts["weight_in_base"], counts["weight_in_scenario"]
    if abs(after - before) <= TOLERANCE * before:
        return
    # The variance of the factor by which each person's weight changed, over the square of its mean.
    is_one_factor = counts["weight_squared"] * before / after**2 - 1 < TOLERANCE**2
    if (is_one_factor and len(growths) == 1) or not _is_in_reach(before, after, growths):
        raise InputError(
            f"The same people weigh {after / before:.3g} times as much in '{name}' as in the base, as when a sample "
            f"is set against the whole region. The changes would be those of the weights. {CURE}"
        )
