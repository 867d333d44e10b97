"""How well a classifier tells people's simulated days from their real ones, and what gives them away."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from albatross_sim.hashing import seeded_uniforms
from albatross_sim.scoring.measures import Scorer
from albatross_sim.survey.day_features import CODES, day_features
from albatross_sim.survey.diaries import Diaries
from albatross_sim.vocabulary import OCCUPATIONS

FOLDS, TELLS = 4, 8
FEWEST_HOUSEHOLDS, MOST_PERSONS = 100, 6000
# A round of boosting for so many persons, as a few days show only the plainest differences.
PERSONS_A_ROUND, MOST_ROUNDS = 50, 100
TELL_COLUMNS = ["feature", "importance", "observed", "simulated"]


class ToldApart(NamedTuple):
    # The area under the ROC curve: 0.5 if the days cannot be told apart, and 1 if they always can.
    auc: float
    tells: pd.DataFrame


def _auc(is_simulated: np.ndarray, scores: np.ndarray) -> float:
    ranks, count = pd.Series(scores).rank().to_numpy(), is_simulated.sum()
    return float((ranks[is_simulated].mean() - (count + 1) / 2) / (len(scores) - count))


def told_apart(scorer: Scorer, days: Diaries, persons: pd.DataFrame, *, with_tells: bool = False) -> ToldApart:
    """`persons` are those of the days, with their household's `cars`. Too few of them give no score."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    luck, tells = seeded_uniforms(persons["household_id"], 0, "told apart"), pd.DataFrame(columns=TELL_COLUMNS)
    if persons["household_id"].nunique() < FEWEST_HOUSEHOLDS:
        return ToldApart(np.nan, tells)
    rows = np.argsort(luck, kind="stable")[:MOST_PERSONS]
    who = persons.iloc[rows]
    traits = [who["age"], who["sex"] == "male", pd.Index(OCCUPATIONS).get_indexer(who["occupation"]), who["cars"]]
    real, simulated = (
        day_features(each.take(rows), scorer.vocabulary, scorer.crow_km) for each in (scorer.observed, days)
    )
    X = np.column_stack([pd.concat([real, simulated]).fillna(-1), np.tile(traits, 2).T])
    y, fold = (
        np.repeat([False, True], len(rows)),
        np.tile((luck[rows] / luck[rows].max() * 0.999 * FOLDS).astype(int), 2),
    )
    boosting = HistGradientBoostingClassifier(
        max_iter=min(len(rows) // PERSONS_A_ROUND, MOST_ROUNDS), max_bins=64, early_stopping=False, random_state=0
    )
    scores = np.zeros(len(y))
    with threadpool_limits(1):
        for number in np.unique(fold):
            scores[fold == number] = boosting.fit(X[fold != number], y[fold != number]).decision_function(
                X[fold == number]
            )
        if with_tells:
            tells = _tells(boosting, X[fold == number], y[fold == number], real, simulated)
    return ToldApart(_auc(y, scores), tells)


def _tells(boosting: Any, X: np.ndarray, y: np.ndarray, real: pd.DataFrame, simulated: pd.DataFrame) -> pd.DataFrame:
    """By how much the AUC falls if a feature is swapped between each person's two days."""
    auc, swapped, falls = _auc(y, boosting.decision_function(X)), np.roll(X, len(X) // 2, axis=0), []
    for column in range(real.shape[1]):
        scores = boosting.decision_function(np.where(np.arange(X.shape[1]) == column, swapped, X))
        falls.append(auc - _auc(y, scores))
    is_code = real.columns.str.match(CODES)
    means = (each.mean().mask(is_code) for each in (real, simulated))
    table = pd.DataFrame(dict(zip(TELL_COLUMNS, (real.columns, falls, *means), strict=True)))
    return table[table["importance"] > 0].nlargest(TELLS, "importance").reset_index(drop=True)
