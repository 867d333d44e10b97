"""A logit whose utilities add a neural network to the linear terms (Sifringer, Lurkin and Alahi, 2018)."""

from dataclasses import replace
from itertools import islice
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from albatross_sim.choice.cases import Observations, make_cases, respondent_folds
from albatross_sim.choice.logit import LogitLikelihood, log_probabilities
from albatross_sim.choice.network import Training, Weights, epochs
from albatross_sim.choice.newton import Bounds, maximise
from albatross_sim.errors import InputError

# One respondent in this many is held out to say when to stop.
STOPPING_FOLDS = 5


def _logit_coefficients(cases: Observations, bounds: Bounds) -> np.ndarray:
    return maximise(LogitLikelihood(cases), np.zeros(cases.terms.shape[2]), bounds).point


def _log_likelihood(utilities: np.ndarray, cases: Observations) -> float:
    return float(cases.weights @ log_probabilities(utilities, cases.available)[np.arange(len(cases)), cases.chosen])


class HybridLogit(BaseEstimator):
    """A logit whose utilities also have a neural network in them, for choices that are given as arrays.

    The utility is `terms @ coef_ + relu(inputs @ hidden_weights_ + hidden_biases_) @ output_weights_ + output_biases_`.

    Parameters
    ----------
    hidden_units
        The width of the hidden layer. With 0, or with no inputs, the model is the logit.
    dropout
        The share of the hidden units that is switched off in each training case.
    learning_rate, weight_decay
        The settings of the AdamW optimiser. Only the network's weights decay.
    max_epochs
        The most passes over the data.
    early_stopping
        Whether to find the best number of epochs on held-out respondents, and then train on all for that many.
    patience
        How many epochs may pass without a better held-out score.
    lower_bounds, upper_bounds
        Limits on the linear coefficients, either one for all or one each.
    random_state
        The seed of the network and of its training.
    lasso
        By about how many standard errors the data must pull at an input's weight before it leaves 0.

    Attributes
    ----------
    epochs_
        The passes that were made. It is 0, and the network's arrays are zero, where no network beat the logit on
        held-out respondents.

    Examples
    --------
    >>> terms = data[["bus_minutes", "car_minutes"]].to_numpy()[:, :, None]
    >>> hybrid = choice.HybridLogit(hidden_units=4, max_epochs=5)
    >>> hybrid.fit(terms, data[["age"]], (data["mode"] == "car").astype(int)).predict_proba(terms, data[["age"]]).shape
    (400, 2)
    """

    def __init__(
        self,
        hidden_units: int = 100,
        dropout: float = 0.2,
        learning_rate: float = 0.003,
        weight_decay: float = 0.01,
        max_epochs: int = 200,
        early_stopping: bool = True,
        patience: int = 15,
        lower_bounds: Any = None,
        upper_bounds: Any = None,
        random_state: int = 0,
        lasso: float = 0,
    ) -> None:
        self.hidden_units = hidden_units
        self.dropout = dropout
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.max_epochs = max_epochs
        self.early_stopping = early_stopping
        self.patience = patience
        self.lower_bounds = lower_bounds
        self.upper_bounds = upper_bounds
        self.random_state = random_state
        self.lasso = lasso

    def _bounds(self, terms: int) -> Bounds:
        lowest = np.asarray(-np.inf if self.lower_bounds is None else self.lower_bounds, float)
        highest = np.asarray(np.inf if self.upper_bounds is None else self.upper_bounds, float)
        if not ({lowest.shape, highest.shape} <= {(), (terms,)} and np.all(lowest <= highest)):
            raise InputError(f"Give one bound, or one for each of the {terms} terms, with no lower above its upper.")
        return np.broadcast_to(lowest, terms), np.broadcast_to(highest, terms)

    def _training(self) -> Training:
        if not (0 <= self.dropout < 1 and self.learning_rate > 0 and self.patience >= 1):
            raise InputError("`dropout` must be from 0 to under 1, and `learning_rate` and `patience` above 0.")
        if min(self.hidden_units, self.max_epochs, self.weight_decay, self.lasso) < 0:
            raise InputError("`hidden_units`, `max_epochs`, `weight_decay` and `lasso` must be 0 or more.")
        return Training(
            self.hidden_units, self.dropout, self.learning_rate, self.weight_decay, self.random_state, self.lasso
        )

    def _held_out_curve(self, cases: Observations, bounds: Bounds, training: Training) -> np.ndarray:
        """The log-likelihood of held-out respondents under the logit, and then after each epoch."""
        is_held_out = respondent_folds(cases.respondents, STOPPING_FOLDS, self.random_state) == 0
        learning, held_out = cases.take(~is_held_out), cases.take(is_held_out)
        start = _logit_coefficients(learning, bounds)
        curve = [_log_likelihood(held_out.terms @ start + held_out.offsets, held_out)]
        for weights in islice(epochs(learning, start, bounds, training), self.max_epochs):
            curve.append(_log_likelihood(weights.utilities(held_out), held_out))
            if len(curve) - np.argmax(curve) > self.patience:
                break
        return np.array(curve)

    def fit(
        self,
        terms: Any,
        inputs: Any,
        chosen: Any,
        available: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
        offsets: Any = None,
    ) -> Self:
        """Fit the coefficients and the network together, and return this estimator.

        Parameters
        ----------
        terms
            The linear part's variables, as [row, alternative, term].
        inputs
            The network's variables, as [row, input].
        chosen
            The position of the chosen alternative in each row.
        available
            Whether each alternative could be chosen, as [row, alternative].
        sample_weight
            The weight of each row.
        groups
            The respondent of each row.
        offsets
            Fixed amounts that are added to the utilities, as [row, alternative].
        """
        cases = make_cases(terms, inputs, chosen, available, sample_weight, groups, offsets)
        (_, alternatives, term_count), input_count = cases.terms.shape, cases.inputs.shape[1]
        bounds, training, units = self._bounds(term_count), self._training(), self.hidden_units
        self.epochs_, self.held_out_curve_ = self.max_epochs if units and input_count else 0, np.empty(0)
        if self.early_stopping and cases.respondents.max() + 1 < STOPPING_FOLDS:
            self.epochs_ = 0  # Too few respondents to show that a network helps.
        if self.epochs_ and self.early_stopping:
            self.held_out_curve_ = self._held_out_curve(cases, bounds, training)
            self.epochs_ = int(self.held_out_curve_.argmax())
        start = _logit_coefficients(cases, bounds)
        if self.epochs_:
            weights = next(islice(epochs(cases, start, bounds, training), self.epochs_ - 1, None))
            # Adam leaves the coefficients near their optimum. Standard errors need them on it.
            given_network = replace(cases, offsets=cases.offsets + weights.network_utilities(cases.inputs))
            weights = weights._replace(coefficients=_logit_coefficients(given_network, bounds))
        else:
            shapes = (input_count, units), (units,), (units, alternatives), (alternatives,)
            weights = Weights(start, *map(np.zeros, shapes))
        self.coef_, self.hidden_weights_, self.hidden_biases_, self.output_weights_, self.output_biases_ = weights
        self.log_likelihood_ = _log_likelihood(weights.utilities(cases), cases)
        return self

    @property
    def weights_(self) -> Weights:
        return Weights(self.coef_, self.hidden_weights_, self.hidden_biases_, self.output_weights_, self.output_biases_)

    def predict_log_proba(self, terms: Any, inputs: Any, available: Any = None, offsets: Any = None) -> np.ndarray:
        check_is_fitted(self)
        cases = make_cases(terms, inputs, available=available, offsets=offsets)
        fitted = len(self.output_biases_), len(self.coef_), len(self.hidden_weights_)
        if (given := (*cases.terms.shape[1:], cases.inputs.shape[1])) != fitted:
            raise InputError(f"The model has {fitted} alternatives, terms and inputs, and these arrays have {given}.")
        return log_probabilities(self.weights_.utilities(cases), cases.available)

    def predict_proba(self, terms: Any, inputs: Any, available: Any = None, offsets: Any = None) -> np.ndarray:
        """[rows, alternatives], and zero where unavailable."""
        return np.exp(self.predict_log_proba(terms, inputs, available, offsets))

    def predict(self, terms: Any, inputs: Any, available: Any = None, offsets: Any = None) -> np.ndarray:
        """The position of each row's most likely alternative."""
        return self.predict_log_proba(terms, inputs, available, offsets).argmax(axis=1)
