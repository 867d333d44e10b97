import numpy as np
import pytest
from exhaustive import exhaustive_mdsam, exhaustive_sam
from hypothesis import given
from hypothesis import strategies as st

from albatross_sim import mdsam, sam, udsam

HOME = ("home", "alone", "home", None)
COMMUTE = [HOME, ("work", "alone", "A", "car"), ("home", "alone", "home", "car")]
days = st.lists(st.tuples(*[st.integers(0, 2)] * 4), max_size=5)


@pytest.mark.parametrize(
    ("a", "b", "distance"),
    [("HWH", "HWH", 0), ("HWH", "HSH", 2), ("H", "HWH", 2), ("HWSH", "HSWH", 2), ("HWLWH", "HSH", 4), ("", "AB", 2)],
)
def test_sam_on_worked_cases(a, b, distance):
    assert sam(a, b) == distance


@pytest.mark.parametrize(
    ("other", "unidimensional", "multidimensional"),
    [
        # Two episodes deleted in all four dimensions, at the same positions.
        ([HOME], 2 * 2 + 2 + 2 + 2, 2 * 2),
        # One substitution of activity and location, which share their position.
        ([HOME, ("social", "alone", "B", "car"), COMMUTE[2]], 2 * 2 + 2, 2 * 2),
        # Mode changes in the first episode and location in the second, so nothing merges.
        ([("home", "alone", "home", "walk"), ("work", "alone", "B", "car"), COMMUTE[2]], 2 + 2, 2 + 2),
        # Party may drop any of its three equal symbols, and drops the one where location drops too.
        ([HOME, ("work", "alone", "B", "car"), ("home", "others", "home", "car")], 2 + 2, 1 + 2),
    ],
)
def test_udsam_and_mdsam_on_worked_cases(other, unidimensional, multidimensional):
    assert (udsam(COMMUTE, other), mdsam(COMMUTE, other)) == (unidimensional, multidimensional)


@given(st.text("abc", max_size=7), st.text("abc", max_size=7))
def test_sam_agrees_with_exhaustive_search(a, b):
    assert sam(a, b) == exhaustive_sam(a, b) == sam(b, a)


@given(days, days)
def test_mdsam_lies_between_its_bounds(a, b):
    sams = [weight * sam([e[d] for e in a], [e[d] for e in b]) for d, weight in enumerate((2, 1, 1, 1))]
    assert max(sams) <= exhaustive_mdsam(a, b) <= mdsam(a, b) <= udsam(a, b) == sum(sams)


def test_mdsam_is_almost_always_the_exhaustive_optimum():
    rng = np.random.default_rng(0)
    pairs = [[rng.integers(0, 3, (rng.integers(1, 6), 4)).tolist() for _ in range(2)] for _ in range(600)]
    ours, best = np.array([(mdsam(*pair), exhaustive_mdsam(*pair)) for pair in pairs]).T
    assert (ours == best).mean() >= 0.95
    assert ours.sum() <= 1.005 * best.sum()
