"""A chunk's days as the trips, activities and tours tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from albatross_sim.policy.people import groups_of
from albatross_sim.region.tariff import Tariff
from albatross_sim.runs.companions import activity_joint_ids, trip_companions, trip_parties
from albatross_sim.schedule.members import Population
from albatross_sim.survey.data import Region
from albatross_sim.survey.diaries import NO_MODE, Diaries, place_codes
from albatross_sim.vocabulary import DAYS, HOME, OUTSIDE, PARTIES


def text_array(ids: pd.Series) -> pa.Array:
    return pa.chunked_array(pa.array(ids, pa.string())).combine_chunks()


def labelled(codes: np.ndarray, labels: pa.Array | Sequence[str]) -> pa.DictionaryArray:
    labels = labels if isinstance(labels, pa.Array) else pa.array(labels)
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32), labels, safe=False)


def labelled_or_empty(codes: np.ndarray, labels: pa.Array | Sequence[str]) -> pa.DictionaryArray:
    """Empty where the code is below 0."""
    labels = labels if isinstance(labels, pa.Array) else pa.array(labels)
    return pa.DictionaryArray.from_arrays(pa.array(codes.astype(np.int32), mask=codes < 0), labels, safe=False)


def place_labels(zone_ids: pa.Array) -> pa.Array:
    return pa.concat_arrays([zone_ids, pa.array([OUTSIDE], zone_ids.type)])


def stay_places(stays: pd.DataFrame, zone_ids: pd.Series) -> np.ndarray:
    """The code of each activity's zone or place outside. The first release had no such places."""
    beyond = stays["outside_place"].fillna(0).to_numpy(np.int64) if "outside_place" in stays else 0
    return place_codes(stays["zone"], zone_ids) + beyond


def table_writer(schema: pa.Schema, path: Path | pa.NativeFile) -> pq.ParquetWriter:
    """It writes dictionary columns so that readers get plain text.

    Labels and whole numbers become codes of a few bits, on which compression would spend much and save little.
    """
    coded = [field.name for field in schema if pa.types.is_dictionary(field.type) or pa.types.is_integer(field.type)]
    codecs = {name: "none" if name in coded and not name.endswith("_id") else "snappy" for name in schema.names}
    options = {"store_schema": False, "write_statistics": False, "write_batch_size": 2**16}
    return pq.ParquetWriter(path, schema, use_dictionary=coded, compression=codecs, **options)


def write_table(table: pa.Table, path: Path | pa.NativeFile) -> None:
    with table_writer(table.schema, path) as writer:
        writer.write_table(table)


@dataclass(frozen=True)
class People:
    """The persons whose days a chunk holds, in its order."""

    person_ids: pa.Array
    household_ids: pa.Array
    household: np.ndarray
    home: np.ndarray
    day: np.ndarray
    weight: np.ndarray
    modelled: np.ndarray
    # The bits of the policy's groups.
    groups: np.ndarray

    @classmethod
    def of(cls, region: Region, population: Population) -> "People":
        rows, modelled = population.rows, population.persons["plans_a_day"] == 1
        return cls(
            person_ids=text_array(region.persons["person_id"]).take(rows),
            household_ids=text_array(region.households["household_id"]),
            household=np.repeat(np.arange(len(region.households)), np.diff(population.first_member)),
            home=population.persons["home"],
            day=population.days,
            weight=region.persons["weight"].to_numpy()[rows] * modelled,
            modelled=modelled,
            groups=groups_of(region.persons)[rows],
        )

    def id_columns(self, person: np.ndarray) -> dict[str, pa.Array]:
        return {
            "person_id": labelled(person, self.person_ids),
            "household_id": labelled(self.household[person], self.household_ids),
        }


@dataclass(frozen=True)
class Tabulator:
    zone_ids: pa.Array
    tariff: Tariff

    def _places(self, episodes: np.ndarray) -> pa.Array:
        return labelled(np.minimum(episodes["zone"], len(self.zone_ids)), place_labels(self.zone_ids))

    def tables(self, days: Diaries, people: People) -> dict[str, pa.Table]:
        owner, arrivals, vocabulary = days.owner, days.arrivals, self.tariff.vocabulary
        mode_names, activity_names = pa.array(vocabulary.modes.names), pa.array(vocabulary.activities.names)
        there, here, traveller = days.episodes.take(arrivals), days.episodes.take(arrivals - 1), owner[arrivals]
        # A day that begins or ends away from home has a part of a tour.
        sets_out, goes_home = (here["activity"] == HOME) | (here["mode"] == NO_MODE), there["activity"] == HOME
        first_trip, tour = np.flatnonzero(sets_out), np.cumsum(sets_out) - 1
        last_trip = np.flatnonzero(np.roll(sets_out, -1))
        tour_ids = pc.binary_join_element_wise(
            people.person_ids.take(traveller[first_trip]),
            pc.cast(pa.array(there["tour"][first_trip]), pa.string()),
            "-",
        )
        km = self.tariff.trip_km(here, there)
        km, cost, charge = self.tariff.trip_costs(
            there["mode"], here["zone"], there["zone"], here["end"], people.groups[traveller], ~goes_home, km
        )
        trips = people.id_columns(traveller) | {
            "tour_id": labelled(tour, tour_ids),
            "depart": here["end"].astype(np.int32),
            "arrive": there["start"].astype(np.int32),
            "origin": self._places(here),
            "destination": self._places(there),
            "activity": labelled(there["activity"], activity_names),
            "mode": labelled(there["mode"], mode_names),
            "origin_activity": labelled(here["activity"], activity_names),
            "party": labelled(trip_parties(here, there, vocabulary), PARTIES),
            "day": labelled_or_empty(people.day[traveller], DAYS),
            "distance_km": km,
            "cost": cost,
            "charge": charge,
            "weight": people.weight[traveller],
            **trip_companions(days, people.person_ids, vocabulary),
            "inside_km": self.tariff.inside_km(here, there, km),
            "gateway": labelled_or_empty(self.tariff.outside.gateway(here["zone"], there["zone"]), self.zone_ids),
        }

        if self.tariff.on_new_lines:
            trips["on_new_line"] = self.tariff.new_line_chances(here, there)
        stay = np.where(goes_home, 0, there["end"] - there["start"])
        longest_first = np.maximum.reduceat(stay * len(stay) - np.arange(len(stay)), first_trip)
        longest = -longest_first % max(len(stay), 1)
        # A tour that only comes home was for the stay that it comes from.
        main = days.episodes.take(np.where(goes_home[longest], arrivals[first_trip] - 1, arrivals[longest]))
        by_precedence = np.array(sorted(range(len(mode_names)), key=lambda code: vocabulary.modes[code].precedence))
        rank = np.minimum.reduceat(np.argsort(by_precedence)[there["mode"]], first_trip)
        tours = people.id_columns(traveller[first_trip]) | {
            "tour_id": tour_ids,
            "depart": trips["depart"][first_trip],
            "arrive": trips["arrive"][last_trip],
            "activity": labelled(main["activity"], activity_names),
            "destination": self._places(main),
            "mode": labelled(by_precedence[rank], mode_names),
            "stops": (last_trip - first_trip + ~goes_home[last_trip]).astype(np.int32),
            "distance_km": np.add.reduceat(km, first_trip).round(3),
            "cost": np.add.reduceat(cost, first_trip).round(4),
            "weight": people.weight[traveller[first_trip]],
        }

        beyond = (days.episodes["zone"] - len(self.zone_ids)).astype(np.int32)
        activities = people.id_columns(owner) | {
            "activity": labelled(days.episodes["activity"], activity_names),
            "zone": self._places(days.episodes),
            "start": days.episodes["start"].astype(np.int32),
            "end": days.episodes["end"].astype(np.int32),
            "party": labelled(days.episodes["party"], PARTIES),
            "weight": people.weight[owner],
            "modelled": people.modelled[owner],
            "joint_id": activity_joint_ids(days, people.person_ids),
            "outside_place": pa.array(beyond, mask=beyond < 0),
        }
        return {"trips": pa.table(trips), "activities": pa.table(activities), "tours": pa.table(tours)}
