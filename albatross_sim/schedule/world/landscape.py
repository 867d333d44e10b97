"""A region as the kernels see it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from albatross_sim.hashing import text_keys
from albatross_sim.region.affinities import KINDS, PURPOSES, ZoneAffinities
from albatross_sim.region.attraction import Attraction
from albatross_sim.region.character import Character
from albatross_sim.region.hours import HoursChange
from albatross_sim.region.matrices import pieces
from albatross_sim.region.skims import Skims
from albatross_sim.region.tariff import Tariff
from albatross_sim.schedule.draws import stream_bits
from albatross_sim.schedule.facet import facets_in, fixed_activities
from albatross_sim.schedule.state import (
    BANDS,
    BLOCK,
    EFFORT,
    EFFORT_TO,
    KEPT_BAND,
    MINUTES,
    MINUTES_TO,
    NONE,
    SHIFTING,
    World,
)
from albatross_sim.schedule.world.activity_times import ActivityTimes
from albatross_sim.schedule.world.blocks import ZoneOrder, block_bounds
from albatross_sim.schedule.world.flat_prices import flat_prices
from albatross_sim.schedule.world.going_out import going_out_factors
from albatross_sim.schedule.world.leanings import leaning_by_pace
from albatross_sim.schedule.world.openings import build_openings, nearest_among
from albatross_sim.schedule.world.terms import mode_of_mixed_tours, pace_records, usual_activities
from albatross_sim.schedule.world.travel_matrices import Regimes, build_regimes
from albatross_sim.vocabulary import HOME, Vocabulary

# Access is the log of the people's worth of attraction in reach, which fades by e in this many minutes.
ACCESS_MINUTES = 8
# Density is the same by distance, so that no change to travel times can move it.
DENSITY_KM = 1.5
# The effort to reach an activity is that of a round trip to this much attraction that is worth as much.
REFERENCE_PEOPLE = 1e6
# Keeps rounding in the sum, which differs between machines, away from the trees' thresholds.
ACCESS_DECIMALS = 2
MOST_ROUND_TRIP_BYTES = 2**28


def _nearest_offering(minutes: np.ndarray, sizes: np.ndarray, zones: int) -> np.ndarray:
    """`World.nearest_offering`. A place outside offers everything that the area has."""
    nearest = np.array([nearest_among(minutes, offers) for offers in sizes > 0])
    nearest[(sizes > 0).any(axis=1), zones:] = np.arange(zones, len(minutes))
    return nearest


def _sizes(attraction: Attraction) -> np.ndarray:
    """The people's worth of attraction, by activity and zone. The row for home covers all activities."""
    sizes = attraction.shares * attraction.population
    sizes[HOME] = sizes[HOME + 1 :].mean(axis=0)
    return sizes


def _growth(attraction: Attraction) -> np.ndarray:
    now, before = attraction.shares, attraction.standing
    return np.divide(now, before, out=np.where(now > 0, np.inf, 1), where=before > 0)


def _people_in_reach(separation: Iterable[np.ndarray], fading: float, sizes: np.ndarray) -> np.ndarray:
    """By zone and activity: the sizes, fading by e over each `fading` of separation, which comes in pieces."""
    return np.concatenate([np.exp(rows / np.float32(-fading)) @ sizes.T for rows in separation])


def _logged(people: np.ndarray) -> np.ndarray:
    return np.log1p(people).round(ACCESS_DECIMALS).astype(np.float32)


def _efforts_to_reach(travel: Regimes, parks: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`World.effort_to_reach` and `World.reach_rows`."""
    efforts: list[np.ndarray] = []

    @cache
    def row(there: int, back: int, parking: bytes) -> int:
        ways = zip(pieces(travel.matrices[there]), pieces(travel.matrices[back]), strict=True)
        # Parking is paid once for the trip there and the trip back.
        paid = np.frombuffer(parking, np.float32) / 2 if parking else 0
        one_way = ((out if there == back else (out + home) / 2) + paid for out, home in ways)
        share = _people_in_reach(one_way, ACCESS_MINUTES, sizes) / REFERENCE_PEOPLE
        efforts.append(-2 * ACCESS_MINUTES * np.log(np.maximum(share, np.finfo(np.float32).tiny)))
        return len(efforts) - 1

    rows = np.zeros((len(travel.layers), len(travel.layers), len(parks)), np.int64)
    for (out, back), mode in product(travel.pairs(), range(len(parks))):
        parking = travel.parking[out].tobytes() if parks[mode] else b""
        rows[out, back, mode] = row(travel.layers[out, mode, EFFORT], travel.layers[back, mode, EFFORT_TO], parking)
    return np.array(efforts, np.float32), rows


def _room_for_round_trips(
    travel: Regimes, parks: np.ndarray, leaning: np.ndarray, searches: int
) -> tuple[np.ndarray, np.ndarray]:
    """`World.round_trips` and `World.round_trip_rows`. Memory is taken only as they are filled."""
    shape = (travel.matrices.shape[1], searches, BANDS)
    most_rows = MOST_ROUND_TRIP_BYTES // (math.prod(shape) * KEPT_BAND.itemsize)
    regimes, modes = travel.layers.shape[:2]
    rows, known = np.full((regimes, regimes, modes), NONE), dict[bytes, int]()
    for (out, back), mode in product([(regime, regime) for regime in range(regimes)] + travel.pairs(), range(modes)):
        parking = travel.parking[out].tobytes() if parks[mode] else b""
        row = known.setdefault(
            travel.layers[[out, back], mode].tobytes() + parking + leaning[mode].tobytes(), len(known)
        )
        rows[out, back, mode] = row if row < most_rows else NONE
    return np.zeros((rows.max() + 1, *shape), KEPT_BAND), rows


def _terms(vocabulary: Vocabulary, learned: Vocabulary) -> dict[str, Any]:
    """The fields of a `World` that its vocabulary settles."""
    streams, code = [facet.streams for facet in facets_in(vocabulary)], vocabulary.modes.code
    widest = max(map(len, streams))
    return {
        "paces": pace_records(vocabulary, learned),
        "modes": len(vocabulary.modes),
        "drive": code(vocabulary.main_mode("drive").name),
        "lift": code(vocabulary.main_mode("lift").name),
        "walk": code(vocabulary.main_mode("walk").name),
        "mixed": mode_of_mixed_tours(vocabulary),
        "escort": vocabulary.activities.code(vocabulary.main_activity("escort").name),
        "day_start": vocabulary.day_start,
        "alternatives": np.array([len(each) for each in streams]),
        "alternative_bits": stream_bits(np.array([np.pad(each, (0, widest - len(each))) for each in streams])),
        "fixed_activities": np.array([HOME, *fixed_activities(vocabulary)]),
    }


@dataclass(frozen=True)
class Landscape:
    """All of a world but its attraction."""

    zone_ids: pd.Series
    tariff: Tariff
    activity_times: ActivityTimes
    # Without congestion or levers. To the trees, access and distance say what kind of place this is.
    usual_skims: Skims
    # What the classifiers learned.
    learned: Vocabulary
    # As in `World`.
    lift_share: float
    leanings: np.ndarray
    responses: np.ndarray
    affinities: ZoneAffinities
    # Of the zones, where the survey knows them.
    surveyed: Character | None
    places_move: bool = False
    hours_changes: Sequence[HoursChange] = ()
    # The group bits of each market, in rising order.
    markets: Sequence[int] = (0,)

    @property
    def _road_km(self) -> np.ndarray:
        return self.usual_skims.km[self.tariff.vocabulary.main_mode("drive").name]

    @cached_property
    def _order(self) -> ZoneOrder:
        return ZoneOrder.by_distance(self._road_km, len(self.zone_ids))

    @cached_property
    def _travel(self) -> Regimes:
        return build_regimes(self.tariff, self.usual_skims, self.markets, self._order, self.lift_share == 1)

    @cached_property
    def _flat_prices(self) -> np.ndarray:
        return flat_prices(self._travel)

    @cached_property
    def _bounds(self) -> tuple[np.ndarray, np.ndarray]:
        return block_bounds(self._travel.matrices, self._travel.layers[:, :, [MINUTES, MINUTES_TO]], len(self.zone_ids))

    def _character(self, attraction: Attraction) -> Character:
        people, modes = _sizes(attraction), self.tariff.vocabulary.modes.names
        access = [_people_in_reach(pieces(self.usual_skims.quickest(mode)), ACCESS_MINUTES, people) for mode in modes]
        density = _people_in_reach(pieces(self._road_km), DENSITY_KM, people[[HOME]])[:, 0]
        return Character(_logged(density), _logged(np.stack(access, axis=2)))

    def world(self, attraction: Attraction) -> World:
        modes, terms = self.tariff.vocabulary.modes, _terms(self.tariff.vocabulary, self.learned)
        outside, zones = self.tariff.outside, len(self.zone_ids)
        attraction = replace(
            attraction, shares=outside.padded(attraction.shares), standing=outside.padded(attraction.standing)
        )
        hours = [replace(change, area=outside.padded(change.area, change.area.all())) for change in self.hours_changes]
        skims, travel, rules = self.usual_skims, self._travel, self.activity_times.activity_rules()
        sizes, minutes = (
            np.ascontiguousarray(attraction.shares, np.float32),
            skims.without_a_vehicle(modes),
        )
        order, people = self._order, _sizes(attraction)
        growth = _growth(attraction)
        versions = np.array([attraction.standing, attraction.shares][: 1 + (growth != 1).any()], np.float32)
        usual = versions[:, np.take(usual_activities(self.tariff.vocabulary), PURPOSES), None] * outside.padded(
            self.affinities.factors
        )
        standing = self._character(replace(attraction, shares=attraction.standing))
        known = self.surveyed.at(outside.padded(np.arange(zones), -1)).filled(standing) if self.surveyed else standing
        character = known.towards(self._character(attraction) if len(versions) > 1 else standing)
        # A lever on one zone leaves the appeal of its neighbours as it was.
        leaning = leaning_by_pace(self.leanings, terms["paces"], known.towards(standing).density)
        round_trips, round_trip_rows = _room_for_round_trips(
            travel, terms["paces"]["parks"], leaning, len(versions) * (len(rules) + KINDS)
        )
        zone_of_rank = np.argsort(attraction.standing.astype(np.float32), axis=1, kind="stable")
        effort_to_reach, reach_rows = _efforts_to_reach(travel, modes.array("parks"), order.arranged(people))
        assumed = self.tariff.assumptions
        return World(
            **terms,
            zones=zones,
            gateways=outside.gateways,
            column_of=order.column_of,
            zone_at=order.zone_at,
            block_size=BLOCK,
            block_minutes=self._bounds[0],
            farthest=self._bounds[1],
            round_trips=round_trips,
            round_trip_rows=round_trip_rows,
            matrices=travel.matrices,
            layers=travel.layers,
            regimes=travel.regimes,
            lift_share=self.lift_share,
            places_move=self.places_move,
            road_km=self._road_km,
            attraction=order.arranged(sizes),
            appeal=order.arranged(
                versions[:, None] * np.where(rules["is_flexible"][:, None], leaning[:, None], np.float32(1))
            ),
            usual_appeal=order.arranged(usual),
            group_of=self.affinities.group_of,
            attraction_rank=order.arranged(np.argsort(zone_of_rank, axis=1).astype(np.float32)),
            zone_of_rank=zone_of_rank,
            nearest_offering=_nearest_offering(minutes, sizes, zones),
            growth=growth,
            has_growth=(growth != 1).any(axis=1),
            access=character.access,
            effort_to_reach=effort_to_reach,
            reach_rows=reach_rows,
            has_changes=not travel.are_usual,
            going_out=going_out_factors(travel, effort_to_reach, reach_rows, modes, terms["drive"], assumed.going_out),
            responses=self.responses,
            shifting=np.array([tuple(getattr(assumed, name) for name in SHIFTING.names or ())], SHIFTING),
            parking=travel.parking,
            flat_prices=self._flat_prices,
            density=character.density,
            zone_keys=order.arranged(outside.padded(text_keys(self.zone_ids))),
            activities=rules,
            minute_shares=self.activity_times.cumulative_shares(),
            **build_openings(rules, hours, self.markets, minutes, sizes)._asdict(),
        )


def with_shadow_prices(world: World, prices: np.ndarray) -> World:
    """`prices` multiply the appeal of usual places, as [work or study, zone]."""
    by_column = np.pad(prices[PURPOSES], ((0, 0), (0, len(world.column_of) - world.zones)))[:, None, world.zone_at]
    appeal = np.ascontiguousarray(world.usual_appeal * by_column, np.float32)
    return world._replace(usual_appeal=appeal, round_trips=np.zeros(world.round_trips.shape, KEPT_BAND))
