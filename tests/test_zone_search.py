"""Skipping blocks of zones, remembering round trips and racing without logarithms change no result."""

from dataclasses import replace

import numpy as np
import pytest

import albatross_sim as albatross
from albatross_sim.hashing import uniform
from albatross_sim.model.simulator import make_simulator
from albatross_sim.schedule.draws import draw_alternative, draw_alternatives, stream, stream_bits
from albatross_sim.schedule.state import NONE


@pytest.mark.parametrize("one_way", [False, True])
def test_the_days_are_those_of_a_scan_of_every_zone(starter, one_way):
    town = albatross.synthetic_town(households=1500, zones=300)
    if one_way:
        skims, rng = starter.skims_in(town), np.random.default_rng(0)
        ragged = {
            mode: tuple(np.maximum(matrix * rng.uniform(0.7, 3, matrix.shape), 1).astype(np.float32) for matrix in day)
            for mode, day in skims.minutes.items()
        }
        town = replace(town, skims=albatross.Skims(ragged, skims.km))
    world = starter.world(town)
    # With these bounds, every block may hold zones of every band.
    blind = np.zeros_like(world.block_minutes)
    blind[:, :, 1] = 10_000
    exhaustive = world._replace(block_minutes=blind, round_trip_rows=np.full_like(world.round_trip_rows, NONE))
    quick, again, full = (
        make_simulator(starter, each, town, 0, False).all_days() for each in (world, world, exhaustive)
    )
    assert (world.round_trips["zones"] > 0).any()
    assert np.array_equal(quick.episodes, full.episodes)
    assert np.array_equal(again.episodes, full.episodes)


@pytest.mark.filterwarnings("ignore:overflow", "ignore:divide by zero")
@pytest.mark.parametrize("alternatives", [2, 5, 16])
def test_the_winner_of_a_draw_is_that_of_the_plain_race(alternatives):
    rng = np.random.default_rng(0)
    keys, weights = rng.integers(0, 2**63, 500).astype(np.uint64), rng.lognormal(0, 1, (500, alternatives))
    weights[:, 1:] *= rng.random((500, alternatives - 1)) < 0.7
    winners = (-np.log(uniform(stream(keys[:, None], np.arange(alternatives)))) / weights).argmin(axis=1)
    bits, together = stream_bits(np.arange(alternatives)), np.zeros(len(keys), int)
    draw_alternatives(keys, weights, bits, together, np.zeros((6, len(keys))))
    assert (
        together.tolist()
        == [draw_alternative(*each, bits) for each in zip(keys, weights, strict=True)]
        == winners.tolist()
    )
