"""Levers on travel, opening hours and land use, as changes to a region."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from albatross_sim.policy.files import Policy
from albatross_sim.policy.levers import (
    Charge,
    LandUse,
    OpeningHours,
    ParkingCost,
    ParkingSpaces,
    TravelCost,
    TravelLever,
    TravelTime,
)
from albatross_sim.policy.people import group_bit
from albatross_sim.policy.selection import area_of
from albatross_sim.region import hours as opening
from albatross_sim.region.attraction import Attraction
from albatross_sim.region.money import Prices
from albatross_sim.region.tariff import TravelChange, parking_costs
from albatross_sim.vocabulary import ACTIVITIES, CAR, DAY_END, DAY_START, MODES, PASSENGER

MOST_COST_FACTOR = 10**6


def _spans(lever: TravelLever) -> tuple[tuple[int, int], ...]:
    """Hours such as 22:00 to 06:00 are the two ends of the day."""
    spans: list[tuple[int, int]] = []
    for begins, ends in lever.hours or [(DAY_START, DAY_END)]:
        spans += [(begins, ends)] if begins < ends else [(begins, DAY_END), (DAY_START, ends)]
    return tuple(spans)


def _modes(names: list[str]) -> tuple[int, ...]:
    """Passengers ride in cars."""
    modes = {MODES.index(name) for name in names}
    return tuple(sorted(modes | {PASSENGER} if CAR in modes else modes))


def _require_cost(policy: Policy, number: int, lever: TravelCost, prices: Prices) -> None:
    costs = {"car": prices.car_per_km, "transit": prices.transit_fare + prices.transit_per_km}
    for mode in lever.mode:
        if mode == "passenger":
            raise policy.refusal(number, "passengers pay nothing, and a lift weighs as a drive does. Use car.")
        if not costs.get(mode) and lever.amount <= 0:
            raise policy.refusal(number, f"a trip by {mode} costs nothing to begin with. Give an amount above 0.")


def _require_countable_costs(policy: Policy, zones: pd.DataFrame) -> None:
    factors = defaultdict[str, np.ndarray](lambda: np.ones(len(zones)))
    levers: list[tuple[int, TravelCost | ParkingCost]] = [*policy.of(TravelCost), *policy.of(ParkingCost)]
    for number, lever in levers:
        for cost in getattr(lever, "mode", ["parking"]):
            factors[cost][area_of(policy, number, zones)] *= lever.factor
            if factors[cost].max() > MOST_COST_FACTOR:
                fault = f"with the levers before it, it multiplies a cost by over {MOST_COST_FACTOR:,}"
                raise policy.refusal(number, f"{fault}. To end a mode's use, give its travel_time a factor of 1000.")


def travel_changes(policy: Policy, zones: pd.DataFrame, prices: Prices) -> list[TravelChange]:
    changes, has_parking_cost = [], parking_costs(zones) > 0
    _require_countable_costs(policy, zones)
    for number, lever in policy.of(TravelLever):
        area = area_of(policy, number, zones)
        change = partial(TravelChange, area=area, hours=_spans(lever), group=group_bit(policy, number))
        if isinstance(lever, Charge):
            if lever.kind == "cordon_charge" and area.all():
                raise policy.refusal(number, "no trip can enter it from outside. Give the zones or districts inside.")
            trips = "into" if lever.kind == "cordon_charge" else "to"
            changes.append(change("charge", (CAR,), trips=trips, amount=lever.amount))  # type: ignore[arg-type]
        elif isinstance(lever, ParkingCost):
            has_parking_cost |= area & (lever.amount > 0)
            if not (area & has_parking_cost).any():
                raise policy.refusal(number, "parking is free there to begin with. Give an amount above 0.")
            changes.append(change("parking", (CAR,), trips="to", factor=lever.factor, amount=lever.amount))
        elif isinstance(lever, TravelTime | TravelCost):
            change = partial(change, trips="from or to", factor=lever.factor, amount=lever.amount)
            if isinstance(lever, TravelCost):
                _require_cost(policy, number, lever, prices)
            changes.append(change("cost" if isinstance(lever, TravelCost) else "minutes", _modes(lever.mode)))
    return changes


def hours_changes(policy: Policy, zones: pd.DataFrame, usual: opening.OpeningHours) -> list[opening.HoursChange]:
    changes: list[opening.HoursChange] = []
    for number, lever in policy.of(OpeningHours):
        area, group = area_of(policy, number, zones), group_bit(policy, number)
        for activity in lever.activity:
            changes.append(opening.HoursChange(ACTIVITIES.index(activity), area, *lever.span, group))
            so_far = [change for change in changes if ACTIVITIES[change.activity] == activity]
            for whose in {change.group for change in so_far}:
                hours = np.tile(usual[activity], (len(zones), 1))
                for change in so_far:
                    hours = change.applied(hours) if change.group in (0, whose) else hours
                for opens, closes in hours[hours[:, 0] >= hours[:, 1]][:1]:
                    raise policy.refusal(number, opening.span_fault(activity, opens, closes))
    return changes


def widest_hours(changes: list[opening.HoursChange], usual: opening.OpeningHours) -> opening.OpeningHours:
    """For each activity, a span that holds its hours in every zone and for every group."""
    hours = dict(usual)
    for change in changes:
        opens, closes = hours[ACTIVITIES[change.activity]]
        new = change.opens or opens, change.closes or closes
        for_all = change.area.all() and not change.group
        hours[ACTIVITIES[change.activity]] = new if for_all else (min(opens, new[0]), max(closes, new[1]))
    return hours


def parking_spaces(policy: Policy, zones: pd.DataFrame) -> np.ndarray:
    """By zone. NaN stands for no limit."""
    spaces = zones.reindex(columns=["parking_spaces"])["parking_spaces"].to_numpy(float, copy=True)
    for number, lever in policy.of(ParkingSpaces):
        area = area_of(policy, number, zones)
        if np.isnan(spaces[area]).all():
            raise policy.refusal(number, "parking has no limit there. Give those zones parking_spaces in their table.")
        spaces[area] = np.maximum(spaces[area] * lever.factor + lever.amount, 0)
    return spaces


def changed_attraction(policy: Policy, zones: pd.DataFrame, attraction: Attraction) -> Attraction:
    """The shares are not scaled back to 1, so that every other zone keeps exactly the pull it had."""
    shares = attraction.shares.copy()
    for number, lever in policy.of(LandUse):
        area = area_of(policy, number, zones)
        for activity in lever.activity:
            row, column, added = shares[ACTIVITIES.index(activity)], attraction.sources[activity], 0.0
            if lever.amount and (column not in (f"size_{activity}", "jobs") or not zones[column].any()):
                fault = f"an amount is in the units of the zones' column size_{activity}, and there is none"
                raise policy.refusal(number, f"{fault}. Add the column, or give a factor.")
            if lever.amount:
                added = lever.amount / zones[column].sum() / area.sum()
            if not row[area].any() and added <= 0:
                raise policy.refusal(number, f"those zones offer no {activity} to begin with. Give an amount above 0.")
            row[area] = np.maximum(row[area] * lever.factor + added, 0)
    return replace(attraction, shares=shares)
