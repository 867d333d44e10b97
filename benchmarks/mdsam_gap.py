"""How far MDSAM lies above the exhaustive optimum, on pairs of real days of up to seven episodes."""

import sys

import numpy as np
from common import ROOT, nantes

import albatross_sim as albatross
from albatross_sim.survey.diaries import survey_diaries

sys.path.append(str(ROOT / "tests"))
from exhaustive import exhaustive_mdsam

PAIRS = 2000

survey = nantes()
diaries, district = survey_diaries(survey), survey.zones["district"].to_numpy()
episodes = [(e["activity"], e["party"], e["activity"] and district[e["zone"]], e["mode"]) for e in diaries.episodes]
days = [episodes[first : first + n] for first, n in zip(diaries.first, diaries.lengths, strict=False) if 1 < n <= 7]
pairs = [(days[a], days[b]) for a, b in np.random.default_rng(0).integers(0, len(days), (PAIRS, 2))]
ours, best = np.array([(albatross.mdsam(*pair), exhaustive_mdsam(*pair)) for pair in pairs]).T
print(f"Exact in {(ours == best).mean():.1%} of {PAIRS} pairs.")
print(f"{ours.sum() / best.sum() - 1:.2%} too high on average, and by {(ours - best).max()} at most.")
