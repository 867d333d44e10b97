"""A written part as the arrays that it was made from, so that its sums need not be stored."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from albatross_sim.survey.diaries import EPISODE, NO_MODE, Diaries
from albatross_sim.vocabulary import Vocabulary

TRIP_AMOUNTS = ("distance_km", "cost", "charge")


def _read(content: Any, columns: list[str]) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=False)


def _positions(column: pa.ChunkedArray, labels: pa.Array | Sequence[str]) -> np.ndarray:
    return pc.index_in(column.cast(pa.string()), pa.array(labels, pa.string())).to_numpy()


def reread(
    activities_file: Any, trips_file: Any, zone_ids: pa.Array, vocabulary: Vocabulary
) -> tuple[Diaries, np.ndarray, pa.Table]:
    """The days without their parties and tours, the weight of each person, and the trips' amounts."""
    stays = _read(activities_file, ["person_id", "activity", "zone", "start", "end", "weight"])
    trips, person = _read(trips_file, ["mode", "joint_id", *TRIP_AMOUNTS]), stays["person_id"].cast(pa.string())
    is_first = np.concatenate([[True], pc.not_equal(person[1:], person[:-1]).to_numpy()])[: len(stays)].astype(bool)
    episodes = np.zeros(len(stays), EPISODE)
    episodes["activity"], episodes["zone"] = (
        _positions(stays["activity"], vocabulary.activities.names),
        _positions(stays["zone"], zone_ids),
    )
    episodes["start"], episodes["end"] = stays["start"].to_numpy(), stays["end"].to_numpy()
    episodes["mode"] = NO_MODE
    episodes["mode"][~is_first] = _positions(trips["mode"], vocabulary.modes.names)
    joint_ids = trips["joint_id"].cast(pa.string()).combine_chunks().dictionary_encode()
    episodes["joint"][~is_first] = joint_ids.indices.fill_null(-1).to_numpy() + 1
    days = Diaries(np.append(np.flatnonzero(is_first), len(stays)), episodes)
    return days, stays["weight"].to_numpy()[is_first], trips
