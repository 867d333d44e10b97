"""Measures of one set of days against the observed days of the same people."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from albatross_sim.region.distance import paired_crow_km
from albatross_sim.scoring.alignment import DIMENSIONS, WEIGHTS, align_pairs
from albatross_sim.survey.diaries import Diaries
from albatross_sim.vocabulary import ACTIVITIES, DAYS, HOME, MODES

DISTANCE_EDGES_KM = (0, 1, 2, 5, 10, 20)
DISTANCE_BANDS = (
    "within a zone",
    *(f"{low}-{high} km" for low, high in pairwise(DISTANCE_EDGES_KM)),
    f"{DISTANCE_EDGES_KM[-1]} km or more",
)
SHARES = {
    "mode": MODES,
    "activity": ACTIVITIES,
    "departure_hour": tuple(f"{hour:02d}" for hour in range(4, 28)),
    "distance_band": DISTANCE_BANDS,
}
WITHOUT_PARTY = np.array([weight * (name != "party") for name, weight in zip(DIMENSIONS, WEIGHTS, strict=True)])


def cell_correlation(
    a_cells: np.ndarray, a_weights: np.ndarray, b_cells: np.ndarray, b_weights: np.ndarray, cells: int
) -> float:
    """Pearson's correlation between two tables of `cells` cells, empty ones included, from their trips."""
    _, position = np.unique(np.concatenate([a_cells, b_cells]), return_inverse=True)
    a = np.bincount(position[: len(a_cells)], a_weights, len(position))
    b = np.bincount(position[len(a_cells) :], b_weights, len(position))
    spread = (a @ a - a.sum() ** 2 / cells) * (b @ b - b.sum() ** 2 / cells)
    return float((a @ b - a.sum() * b.sum() / cells) / np.sqrt(spread)) if spread > 0 else np.nan


@dataclass(frozen=True)
class Scorer:
    """Scores days that are in the order of `observed`, as `weight` and `weekday` are."""

    observed: Diaries
    weight: np.ndarray
    weekday: np.ndarray
    zones: pd.DataFrame

    @property
    def district(self) -> np.ndarray:
        return pd.factorize(self.zones["district"], sort=True)[0]

    def _symbols(self, days: Diaries) -> np.ndarray:
        episodes = days.episodes
        location = np.where(episodes["activity"] == HOME, -1, self.district[episodes["zone"]])
        return np.column_stack([episodes["activity"], episodes["party"], location, episodes["mode"]])

    def distances(self, a: Diaries, b: Diaries, merge: bool = True) -> np.ndarray:
        """By person: the four SAMs and, with `merge`, MDSAM."""
        return align_pairs(a.first, self._symbols(a), b.first, self._symbols(b), merge=merge)

    def trips(self, days: Diaries) -> dict[str, np.ndarray]:
        """Each trip's person, and its class in each of the tables that are compared."""
        arrivals, district = days.arrivals, self.district
        here, there, person = days.episodes[arrivals - 1], days.episodes[arrivals], days.owner[arrivals]
        km = paired_crow_km(self.zones.iloc[here["zone"]], self.zones.iloc[there["zone"]])
        return {
            "person": person,
            "pair": district[here["zone"]] * (district.max() + 1) + district[there["zone"]],
            "all": np.zeros(len(person), int),
            "mode": there["mode"],
            "activity": there["activity"],
            "day": self.weekday[person],
            "departure_hour": np.minimum(here["end"] // 60, 27) - 4,
            "distance_band": np.searchsorted(DISTANCE_EDGES_KM, km, side="right") * (here["zone"] != there["zone"]),
        }

    def trip_totals(self, trips: dict[str, np.ndarray], by: str) -> np.ndarray:
        """Weighted trips in each class of a table. Those on an unknown day are left out of `day`."""
        known, labels = trips[by] >= 0, DAYS if by == "day" else SHARES[by]
        return np.bincount(trips[by][known], self.weight[trips["person"][known]], len(labels))

    def _od_correlation(self, ours: dict[str, np.ndarray], theirs: dict[str, np.ndarray], by: str) -> float:
        pairs, sides = (self.district.max() + 1) ** 2, []
        for trips in (ours, theirs):
            known = trips[by] >= 0
            sides += [trips[by][known] * pairs + trips["pair"][known], self.weight[trips["person"][known]]]
        classes = len(np.unique(np.concatenate([sides[0], sides[2]]) // pairs))
        return cell_correlation(sides[0], sides[1], sides[2], sides[3], max(classes, 1) * pairs)

    def trip_scores(self, ours: dict[str, np.ndarray], theirs: dict[str, np.ndarray]) -> dict[str, float]:
        scores = {f"od_{by}": self._od_correlation(ours, theirs, by) for by in ("all", "mode", "day", "activity")}
        for by in SHARES:
            a, b = self.trip_totals(ours, by), self.trip_totals(theirs, by)
            scores[f"gap_{by}"] = 50 * np.abs(a / a.sum() - b / b.sum()).sum() if a.any() and b.any() else np.nan
        return scores

    def by_person(self, days: Diaries, again: Diaries) -> pd.DataFrame:
        """The measures that are means over persons. `again` is a second draw of `days`."""
        error, spread = self.distances(days, self.observed), self.distances(days, again, merge=False)
        sams = error[:, :-1]
        return pd.DataFrame(
            self.rates(days)
            | {f"sam_{name}": sams[:, column] for column, name in enumerate(DIMENSIONS)}
            | {
                "udsam": sams @ WEIGHTS,
                "mdsam": error[:, -1],
                "energy": (sams - spread / 2) @ WEIGHTS,
                "udsam_without_party": sams @ WITHOUT_PARTY,
                "energy_without_party": (sams - spread / 2) @ WITHOUT_PARTY,
            }
        )

    def rates(self, days: Diaries) -> dict[str, np.ndarray]:
        return {"trips_per_person": days.lengths - 1, "stay_home_share": days.lengths == 1}

    def means(self, by_person: pd.DataFrame | dict[str, np.ndarray]) -> dict[str, float]:
        return {str(name): float(np.average(values, weights=self.weight)) for name, values in by_person.items()}

    def scores(self, days: Diaries, again: Diaries) -> dict[str, float]:
        trip_scores = self.trip_scores(self.trips(days), self.trips(self.observed))
        return self.means(self.by_person(days, again)) | trip_scores

    def shares(self, days: Diaries) -> pd.DataFrame:
        """Observed and simulated per cent of trips, by mode, activity, departure hour and distance band."""
        sides, parts = {"observed": self.trips(self.observed), "simulated": self.trips(days)}, []
        for by, labels in SHARES.items():
            totals = pd.DataFrame({side: self.trip_totals(trips, by) for side, trips in sides.items()})
            parts.append((100 * totals / totals.sum()).assign(table=by, label=labels))
        return pd.concat(parts, ignore_index=True)[["table", "label", "observed", "simulated"]]
