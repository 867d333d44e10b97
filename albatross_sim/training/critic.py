"""Telling simulated days from real ones, to find which kinds the model should make more often."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from albatross_sim.hashing import library_seed
from albatross_sim.model.neural_fitting import fit_neural
from albatross_sim.schedule.conditions import COLUMN, PROFILE, conditions_in
from albatross_sim.survey.day_features import CODES, crow_km_of_trips, day_features
from albatross_sim.survey.diaries import UNSHARED, Diaries
from albatross_sim.vocabulary import WITH_HOUSEHOLD, WITH_OTHERS, Vocabulary

# Trees find sharp differences, and a network smooth ones. Both are cautious, so their shares add up to more than 1.
TREES_SHARE, NETWORK_SHARE = 0.8, 0.5
BOOSTING = {"max_iter": 100, "learning_rate": 0.15, "max_bins": 64, "min_samples_leaf": 100, "max_features": 0.3}
LARGEST_RATIO = 7
# Days of more trips are counted together.
MOST_TRIPS_COUNTED = 12
# A total that rests on so many days is met halfway.
SLACK_DAYS = 30
GROUPS = ("occupation", "life_stage", "day")
LONG_TRIPS_KM = (3, 8)


def _counted(features: pd.DataFrame) -> np.ndarray:
    """[day, total]: what each day adds to the totals that are to be the survey's."""
    trips = features[["trips"]].to_numpy()
    groups = [(features[[name]].to_numpy() == np.unique(features[name])) * trips for name in GROUPS]
    lengths = np.minimum(trips, MOST_TRIPS_COUNTED) == np.arange(MOST_TRIPS_COUNTED + 1)
    stops, workplace = features.filter(regex="^trips to "), features["workplace"]
    by_workplace = [stops.mul(workplace == kind, axis=0) for kind in np.unique(workplace)[1:]]
    totals = features.filter(regex="^(trips|km) (to|by|with|as) ")
    return np.hstack([totals, lengths, *groups, *by_workplace], dtype=float)


@dataclass(frozen=True)
class Critic:
    """All is by diarist. A draw is the `features` of a simulated day for each of them."""

    observed: Diaries
    profiles: np.ndarray
    weight: np.ndarray
    vocabulary: Vocabulary
    crow_km: np.ndarray

    def features(self, days: Diaries) -> pd.DataFrame:
        """Company shows only where every member has a diary."""
        features, episodes = day_features(days, self.vocabulary, self.crow_km).fillna(-1), days.episodes
        is_whole, is_joint = self.profiles[:, COLUMN["unknown_members"]] == 0, episodes["joint"] != UNSHARED
        company = {
            "trips with a member": is_joint,
            "trips as a member's passenger": is_joint & self.vocabulary.modes.array("rides_along")[episodes["mode"]],
            "trips with the household": episodes["party"] == WITH_HOUSEHOLD,
            "trips with others": episodes["party"] == WITH_OTHERS,
        }
        counts = {name: np.bincount(days.owner, flags, len(days)) * is_whole for name, flags in company.items()}
        km = crow_km_of_trips(days, self.crow_km)
        for (code, mode), least in product(enumerate(self.vocabulary.modes.names), LONG_TRIPS_KM):
            is_long = (episodes["mode"] == code) & (km >= least)
            counts[f"trips by {mode} of {least} km or more"] = np.bincount(days.owner, is_long, len(days))
        traits = {name: self.profiles[:, COLUMN[name]] for name in PROFILE}
        return pd.concat([features, pd.DataFrame(counts | traits)], axis=1).astype(np.float32)

    @cached_property
    def _real(self) -> pd.DataFrame:
        return self.features(self.observed)

    def ratios(self, draws: list[pd.DataFrame], seed: int) -> np.ndarray:
        """[draw, diarist]: how many times as common such a day is in the survey as in simulation."""
        from sklearn.ensemble import HistGradientBoostingClassifier

        X, names, count = np.vstack([self._real, *draws]), self._real.columns, len(self.weight)
        labelled = [name for name, meaning in conditions_in(self.vocabulary).items() if meaning.labels]
        nominal = np.flatnonzero(names.str.match(CODES) | names.isin(labelled)).tolist()
        is_real, offers = (np.arange(len(X)) < count).astype(int), np.tile([len(draws), 1], (len(X), 1))
        net = fit_neural(X, nominal, [], is_real, offers, np.ones(len(X)), seed)
        simulated, real = net.predict_proba(X, np.arange(count, len(X))).T
        trees = HistGradientBoostingClassifier(**BOOSTING, early_stopping=False, random_state=library_seed(seed))
        with threadpool_limits(1):
            by_trees = trees.fit(X, is_real).decision_function(X[count:]) + np.log(len(draws))
        ratios = (real / simulated) ** NETWORK_SHARE * np.exp(TREES_SHARE * by_trees)
        return np.minimum(ratios, LARGEST_RATIO).reshape(len(draws), count)

    def advantages(self, draws: list[pd.DataFrame], ratios: np.ndarray) -> np.ndarray:
        """[draw, diarist]: by what share each day should become likelier, beside the same person's other days.

        The ratios are first tilted until they would give the survey's totals. A critic is surer of what is wrong with
        a long day than of what is right, and would have fewer trips made.
        """
        observed, counted = _counted(self._real), np.array([_counted(draw) for draw in draws])
        mean, weight = counted.mean(axis=0), self.weight / self.weight.mean()
        apart = (counted - mean).reshape(-1, mean.shape[1])
        weighted = apart * np.tile(weight, len(draws))[:, None] / (len(draws) - 1)
        lacking = weight @ (observed - mean) - ratios.ravel() @ weighted
        usual_squares = (observed**2).sum(axis=0) / np.maximum((observed > 0).sum(axis=0), 1)
        tilt = np.linalg.solve(weighted.T @ apart + np.diag(SLACK_DAYS * np.maximum(usual_squares, 1)), lacking)
        ratios = ratios + (apart @ tilt).reshape(ratios.shape)
        return (ratios - ratios.mean(axis=0)) * len(draws) / (len(draws) - 1)
