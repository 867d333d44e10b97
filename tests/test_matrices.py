"""Work on large matrices in pieces."""

import numpy as np
import pytest

from albatross_sim.region.curves import Curve
from albatross_sim.region.matrices import are_equal, least_of

# More than fit in one piece or tile.
ZONES = 600


@pytest.mark.parametrize(("x", "y"), [([2], [5]), ([1, 2, 5], [3, 4, 10]), ([1, 2, 2, 5], [3, 4, 7, 10])])
def test_a_curve_is_level_then_runs_through_its_knots_then_keeps_its_slope(x, y):
    at = np.arange(0, 9, 0.25).reshape(6, 6)
    expected = np.interp(at, x, y) + 1.5 * np.maximum(at - x[-1], 0)
    curve = Curve(x=x, y=y, slope=1.5)
    np.testing.assert_allclose(curve(at), expected, rtol=1e-6)
    np.testing.assert_allclose(curve(np.diag(at)), np.diag(expected), rtol=1e-6)


def test_pieces_cover_every_cell():
    one, other = np.random.default_rng(0).random((2, ZONES, ZONES), np.float32)
    assert (least_of([one, other.T, one]) == np.minimum(one, other.T)).all()
    assert least_of([one, one]) is one
    both_ways = one + one.T
    assert are_equal(both_ways, both_ways.T)
    both_ways[-1, -2] += 1
    assert not are_equal(both_ways, both_ways.T)


@pytest.mark.parametrize(("x", "y"), [([], []), ([1, 2, 3], [1, 2])])
def test_a_curve_with_missing_knots_is_refused(x, y):
    with pytest.raises(ValueError, match="a y for each x"):
        Curve(x=x, y=y, slope=0)
