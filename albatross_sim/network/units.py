"""Units of length, time and speed, and what the coordinates prove about the unit of a file's lengths."""

import re

import numpy as np

from albatross_sim.errors import InputError, suggestion

KM_PER_UNIT = {"km": 1.0, "m": 0.001, "mile": 1.609344, "foot": 0.0003048}
KPH_PER_UNIT = {"kph": 1.0, "mph": 1.609344, "m/s": 3.6}
MINUTES_PER_UNIT = {"minute": 1.0, "hour": 60.0, "second": 1 / 60}
_SPELLINGS = {
    "km": r"kms?|kilomet(er|re)s?", "m": r"m|met(er|re)s?", "mile": r"mi|miles?", "foot": r"ft|f(oo|ee)t",
    "kph": r"kph|kmp?h|(km|kilomet(er|re)s?)(/| per )h(r|our)?", "mph": r"mph|mi(les?)?(/| per )h(r|our)?",
    "m/s": r"mps|(m|met(er|re)s?)(/| per )s(ec(ond)?)?",
    "minute": r"min(ute)?s?", "hour": r"h|hrs?|hours?", "second": r"s|sec(ond)?s?",
}  # fmt: skip
CURE = f"State the unit with --length-unit ({', '.join(KM_PER_UNIT)}), or length_unit in Python or a scenario."

# The ends of a shorter link are placed too roughly to measure it.
SHORTEST_MEASURED_KM = 0.02
# A link's length over the straight line between its ends is its detour. These bound the median.
USUAL_DETOUR, POSSIBLE_DETOUR = (0.8, 1.5), (0.8, 2.5)
# A unit is proved when most links have such a detour. It is narrower than the step from a kilometre to a mile.
PROVING_DETOUR, PROVING_SHARE = (0.9, 1.4), 0.8
FEWEST_LINKS_TO_OVERRULE = 10


def known_unit(text: str, units: dict[str, float]) -> str | None:
    return next((unit for unit in units if re.fullmatch(_SPELLINGS[unit], text.strip().lower())), None)


def unit_named(text: str, units: dict[str, float], where: str) -> str:
    if unit := known_unit(text, units):
        return unit
    raise InputError(f"{where}: {text!r} is not a known unit. {suggestion(text, units)}")


def detours(km: np.ndarray, straight: np.ndarray) -> np.ndarray:
    """Of the links that can be measured."""
    measured = (straight >= SHORTEST_MEASURED_KM) & (km > 0)
    return km[measured] / straight[measured]


def is_within(detour: np.ndarray, bounds: tuple[float, float]) -> bool:
    """Whether the median is, or there is nothing to measure."""
    return not len(detour) or bool(bounds[0] <= np.median(detour) <= bounds[1])


def proven_unit(lengths: np.ndarray, straight: np.ndarray) -> str | None:
    ratios = detours(lengths, straight)
    for unit, km in KM_PER_UNIT.items():
        fits = (ratios * km >= PROVING_DETOUR[0]) & (ratios * km <= PROVING_DETOUR[1])
        if len(fits) and fits.mean() >= PROVING_SHARE:
            return unit
    return None


def settle_length_unit(
    source: str, lengths: np.ndarray, straight: np.ndarray, declared: str | None
) -> tuple[str, list[str]]:
    """The unit that the lengths are really in, and a warning if that is not the one that the file declares."""
    proven = proven_unit(lengths, straight)
    if declared is None:
        if proven is None:
            raise InputError(f"{source} gives no unit for its lengths, and the coordinates prove none. {CURE}")
        return proven, [f"{source} gives no unit for its lengths. The coordinates show that it is the {proven}."]
    detour = detours(lengths * KM_PER_UNIT[declared], straight)
    if is_within(detour, USUAL_DETOUR):
        return declared, []
    times = float(f"{np.median(detour):.3g}")
    fault = (
        f"{source}: implausible lengths. In the declared unit, the {declared}, the typical link is {times:,g} times "
        "as long as the straight line between its nodes."
    )
    if proven and len(detour) >= FEWEST_LINKS_TO_OVERRULE:
        plural = {"foot": "feet", "mile": "miles", "m": "metres", "km": "kilometres"}[proven]
        return proven, [f"{fault} The coordinates prove that the lengths are in {plural}, so they are read as such."]
    if is_within(detour, POSSIBLE_DETOUR):
        return declared, [f"{fault} That unit is kept. If it is wrong: {CURE}"]
    raise InputError(f"{fault} Correct the coordinates or their crs, if they are at fault. Otherwise: {CURE}")
