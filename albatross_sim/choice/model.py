"""A fitted choice model, and what can be asked of it."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from albatross_sim.choice.cases import respondent_folds
from albatross_sim.choice.choice_table import Accepted, ChoiceTable, Data, read_choices
from albatross_sim.choice.design import Labels, choice_weights, labels_in, observed_cases, situations
from albatross_sim.choice.estimation import Estimate, estimate
from albatross_sim.choice.inference import covariances, ratio_interval
from albatross_sim.choice.newton import at_bound
from albatross_sim.choice.specification import Specification
from albatross_sim.errors import InputError, suggestion
from albatross_sim.progress import Progress, silent
from albatross_sim.reprs import counted

NUDGE = 1e-5


def plain(table: pd.DataFrame | pd.Series, orient: str = "index") -> Any:
    """A table as JSON would hold it, with None for NaN."""
    return json.loads(table.to_json(orient=orient, double_precision=15))


@dataclass(frozen=True)
class ChoiceModel:
    """A fitted logit, nested logit or hybrid, as `fit` gives it. Start with `summary()` or `coefficients`.

    Attributes
    ----------
    specification
        What was fitted.
    estimate
        The fitted arrays.
    labels
        For each categorical input of a network, its categories.
    covariances
        The coefficients' covariance matrix for each kind of standard error. The last is the most cautious, and is the
        default.
    about
        Counts, and scores on the rows that the model was fitted to.
    accepted
        The values that were found sound in those rows, by which later tables are checked.
    """

    specification: Specification
    estimate: Estimate
    labels: Labels
    covariances: dict[str, pd.DataFrame]
    about: dict[str, Any]
    accepted: Accepted = field(default_factory=dict, repr=False)

    def __repr__(self) -> str:
        size = counted(len(self.coefficients), "coefficient")
        return f"ChoiceModel({size}, log_likelihood={self.log_likelihood:.2f})"

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self.estimate.point, self.covariances["classical"].index)

    @property
    def log_likelihood(self) -> float:
        return self.about["log_likelihood"]

    @property
    def standard_errors(self) -> pd.DataFrame:
        errors = {kind: np.sqrt(np.diag(covariance)) for kind, covariance in self.covariances.items()}
        return pd.DataFrame(errors, self.coefficients.index)

    def _kind(self, errors: str | None) -> str:
        if errors is not None and errors not in self.covariances:
            raise InputError(
                f"This model has no '{errors}' errors (clustered ones need `respondent`). "
                f"{suggestion(errors, self.covariances)}"
            )
        return errors or list(self.covariances)[-1]

    def summary(self, errors: str | None = None) -> pd.DataFrame:
        """Tabulate the estimates and every kind of standard error, with t and p against 0 (1 for a nest parameter).

        Parameters
        ----------
        errors
            The key of `covariances` that t and p use. The default is the most cautious.
        """
        null = self.coefficients.index.isin(self.specification.nest_parameters)
        t = (self.coefficients - null) / self.standard_errors[self._kind(errors)]
        table = self.standard_errors.add_suffix("_se").assign(t=t, p=2 * ndtr(-t.abs()))
        table.insert(0, "estimate", self.coefficients)
        return table

    def value_of_time(
        self, time: str, cost: str, factor: float = 1, level: float = 0.95, errors: str | None = None
    ) -> pd.Series:
        """Divide the time coefficient by the cost coefficient, and give that estimate with the ends of its interval.

        Parameters
        ----------
        time, cost
            The names of the two coefficients.
        factor
            What the ratio is multiplied by, such as 60 to turn money a minute into money an hour.
        level
            The confidence level of the interval.
        errors
            The key of `covariances` to use. The default is the most cautious.
        """
        for term in (time, cost):
            if term not in self.specification.terms:
                raise InputError(f"'{term}' is not a term. {suggestion(term, self.specification.terms)}")
        if not 0 < level < 1:
            raise InputError(f"{level} is not a confidence level. Give one between 0 and 1, such as 0.95.")
        top, bottom = self.coefficients[time], self.coefficients[cost]
        covariance = self.covariances[self._kind(errors)].loc[[time, cost], [time, cost]].to_numpy()
        values = [top / bottom if bottom else np.nan, *ratio_interval(top, bottom, covariance, level)]
        return factor * pd.Series(values, ["estimate", "low", "high"])

    def _table(self, data: Data) -> ChoiceTable:
        return read_choices(data, self.specification, self.accepted)

    def _probabilities(self, table: ChoiceTable) -> np.ndarray:
        return np.exp(self.estimate.log_probabilities(situations(table, self.labels)))

    def predict(self, data: Data) -> pd.DataFrame:
        """Give each alternative's probability in the choices that pass the filter.

        Parameters
        ----------
        data
            The choices, as a DataFrame, the path of a CSV or Parquet file, or what `read_data` gave.

        Returns
        -------
        DataFrame
            The probabilities, under a DataFrame's index or a file's row numbers, or under the `case` columns if there
            are any.
        """
        table, case = self._table(data), self.specification.case
        columns = table.columns
        index = data.index[columns.rows] if isinstance(data, pd.DataFrame) else columns.row_numbers
        if case:
            index = columns.table.frame.iloc[columns.rows].set_index([columns.header(name) for name in case]).index
        return pd.DataFrame(self._probabilities(table), index, list(self.specification.alternatives))

    def score(self, data: Data) -> dict[str, float]:
        """Give the log-likelihood, mean probability of the choice and hit rate, on the rows that pass the filter.

        Parameters
        ----------
        data
            The choices, as a DataFrame, the path of a CSV or Parquet file, or what `read_data` gave.
        """
        return self.estimate.scores(observed_cases(self._table(data), self.labels))

    def elasticities(self, data: Data, *names: str) -> pd.DataFrame:
        """Give the per cent change in each alternative's weighted share when a column rises by 1% in every row.

        Parameters
        ----------
        data
            The choices, as a DataFrame, the path of a CSV or Parquet file, or what `read_data` gave.
        *names
            The columns that rise, one at a time.
        """
        specification, table = self.specification, self._table(data)
        columns, weights = table.columns, choice_weights(table)
        used = [
            name for name in specification.linear_columns + specification.network_columns if name not in self.labels
        ]
        shares, found = pd.Series(weights @ self._probabilities(table), list(specification.alternatives)), {}
        for name in names:
            if (header := columns.header(name)) not in map(columns.header, used):
                raise InputError(f"The model does not use {name} as a number. {suggestion(name, used)}")
            # A column that describes each alternative in its own row rises for one alternative at a time.
            rises: dict[str, int | None] = {name: None}
            if table.differs_within_choice(name).any():
                rises = {f"{name} of {one}": position for position, one in enumerate(specification.alternatives)}
            for label, position in rises.items():
                up, down = (self._probabilities(table.nudged(header, 1 + step, position)) for step in (NUDGE, -NUDGE))
                found[label] = weights @ (up - down) / (2 * NUDGE) / shares
        return pd.DataFrame(found, shares.index).T

    def to_dict(self) -> dict[str, Any]:
        content = self.about | {
            "coefficients": self.coefficients.to_dict(),
            "standard_errors": plain(self.standard_errors.T),
        }
        if ratio := self.specification.value_of_time:
            content["value_of_time"] = plain(self.value_of_time(**ratio.model_dump()))
        return content


def _notes(specification: Specification, found: Estimate, bounded: pd.Index) -> list[str]:
    notes = [f"{name} rests on its bound, so it has no standard error." for name in bounded]
    if found.epochs:
        notes.append("Standard errors take the network as given. It shares the constants' work, so do not read those.")
    elif specification.network and specification.network.hidden_units:
        notes.append("No network beat the logit on held-out respondents, so this model is the logit.")
    if specification.network and specification.respondent is None:
        notes.append("Each row was taken as its own respondent. If people answer more than once, set `respondent`.")
    return notes


def fit(specification: Specification, data: Data, seed: int = 0) -> ChoiceModel:
    """Estimate a logit, a nested logit or a hybrid of a logit and a neural network.

    Parameters
    ----------
    specification
        The alternatives and their utilities.
    data
        The choices, as a DataFrame, the path of a CSV or Parquet file, or what `read_data` gave.
    seed
        The seed of a hybrid's network.

    Returns
    -------
    ChoiceModel
        The fitted model, with its coefficients and their standard errors.

    Examples
    --------
    >>> fitted = choice.fit(specification, data)
    >>> print(round(fitted.coefficients["time"], 1))  # The synthetic choices were drawn with -0.1.
    -0.1
    """
    table = read_choices(data, specification)
    specification, columns, labels = table.specification, table.columns, labels_in(table)
    cases = observed_cases(table, labels)
    found = estimate(specification, cases, columns.table.source, columns.row_numbers.to_numpy(), seed)
    names = pd.Index(specification.terms + specification.nest_parameters)
    bounded = at_bound(found.point, specification.bounds)
    respondents = cases.respondents if specification.respondent else None
    matrices = covariances(found.likelihood(cases), found.point, ~bounded, respondents)
    about = {
        "model": "hybrid" if specification.network else "nested logit" if found.nests else "logit",
        "rows_filtered_out": table.rows_filtered_out,
        "respondents": int(cases.respondents.max()) + 1,
        **found.scores(cases),
        **({"epochs": found.epochs} if specification.network else {}),
        "notes": _notes(specification, found, names[bounded]),
    }
    frames = {kind: pd.DataFrame(matrix, names, names) for kind, matrix in matrices.items()}
    return ChoiceModel(specification, found, labels, frames, about, table.accepted)


def cross_validate(
    specification: Specification, data: Data, folds: int = 5, seed: int = 0, progress: Progress = silent
) -> pd.DataFrame:
    """Score each group of respondents under a model that was fitted to the other groups.

    Parameters
    ----------
    specification
        The model to fit.
    data
        The choices, as a DataFrame, the path of a CSV or Parquet file, or what `read_data` gave.
    folds
        The number of groups.
    seed
        The seed of the groups, and of a hybrid's network.
    progress
        A function that is called with the name of each task, how much of it is done and its total.

    Returns
    -------
    DataFrame
        A row of scores for each group.

    Examples
    --------
    >>> choice.cross_validate(specification, data, folds=3).index.tolist()
    [1, 2, 3]
    """
    table = read_choices(data, specification)
    columns, cases = table.columns, observed_cases(table, labels_in(table))
    fold_of, scores = respondent_folds(cases.respondents, folds, seed), {}
    for fold in range(folds):
        progress("Cross-validating", fold, folds)
        learning, source = fold_of != fold, f"{columns.table.source}, without fold {fold + 1},"
        found = estimate(specification, cases.take(learning), source, columns.row_numbers[learning].to_numpy(), seed)
        scores[fold + 1] = found.scores(cases.take(~learning))
    return pd.DataFrame.from_dict(scores, orient="index").rename_axis("fold")
