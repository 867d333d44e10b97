import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from albatross_sim.storage.buckets import Partition


@pytest.mark.parametrize("buffer_bytes, on_disk", [(0, True), (2500, True), (10**6, False)])
def test_each_bucket_gives_back_its_rows_in_order(tmp_path, buffer_bytes, on_disk):
    rows = pd.DataFrame({"id": [f"{number:04d}" for number in range(500)], "value": np.arange(500.0)})
    bucket = np.random.default_rng(0).choice([0, 1, 299], len(rows))
    with Partition(300, tmp_path, buffer_bytes) as partition:
        for first in range(0, 600, 100):
            partition.append(rows[first : first + 100], bucket[first : first + 100])
        assert any(tmp_path.iterdir()) == on_disk
        for number in (0, 1, 2, 299):
            expected = rows[bucket == number].reset_index(drop=True)
            pd.testing.assert_frame_equal(partition.read(number).to_pandas(), expected)
    assert not any(tmp_path.iterdir())


def test_a_column_may_change_its_type_between_pieces(tmp_path):
    with Partition(2, tmp_path, buffer_bytes=0) as partition:
        for values in ([None], [1], [2.5]):
            partition.append(pa.table({"value": values}), np.array([1]))
        assert partition.read(1)["value"].to_pylist() == [None, 1, 2.5]
        assert partition.read(0).schema.field("value").type == pa.float64()


@pytest.mark.parametrize("bucket", [[-1], [2], [0, 1]])
def test_a_row_without_a_bucket_is_refused(bucket):
    with Partition(2) as partition, pytest.raises(ValueError, match="one bucket"):
        partition.append(pa.table({"value": [1]}), np.array(bucket))
