"""Choice specifications: what they may say, and their TOML files."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from albatross_sim.choice.newton import Bounds
from albatross_sim.errors import InputError, suggestion
from albatross_sim.storage.outputs import new_file
from albatross_sim.tables.expressions import columns_in, parse
from albatross_sim.tables.files import plain_name
from albatross_sim.tables.toml import Section, read_settings

SEARCH_MARK = "# Written by `albatross choice search`."


def _expression(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError('write an expression in quotes, such as "TIME / 60"')
    parse(str(value))
    return str(value)


def _code(value: Any) -> int | str:
    if not isinstance(value, str | int):
        raise ValueError("write a whole number, or text in quotes")
    return value if isinstance(value, str) else int(value)


def _require_among(key: str, names: Iterable[str], valid: list[str], what: str) -> None:
    for name in names:
        if name not in valid:
            raise ValueError(f"`{key}` names '{name}', which is not {what}. {suggestion(name, valid)[:-1]}")


Expression = Annotated[str, BeforeValidator(_expression)]
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Alternative(Section):
    code: Annotated[int | str, BeforeValidator(_code)]
    available: Expression = "1"
    # Coefficient: what it multiplies.
    utility: dict[str, Expression] = Field(default={})


class ValueOfTime(Section):
    time: str
    cost: str
    # 60 turns money a minute into money an hour.
    factor: float = Field(default=1, gt=0)


class Network(Section):
    inputs: list[Expression] = Field(default=[])
    # Columns whose values are labels. Each label is an input of its own.
    categorical: list[str] = Field(default=[])
    hidden_units: int = Field(default=100, ge=0, le=4096)
    dropout: float = Field(default=0.2, ge=0, lt=1)
    max_epochs: int = Field(default=200, ge=1, le=10_000)
    early_stopping: bool = True
    allow_overlap: bool = False


class Search(Section):
    # Name: an expression that is 0 or 1.
    interact_with: dict[str, Expression] = Field(default={})
    keep: list[str] = Field(default=[])


class Specification(Section):
    """The alternatives of a choice model and their utilities. The parameters are the keys of its TOML file.

    Parameters
    ----------
    choice
        The column that holds the chosen alternative's code.
    filter
        An expression that selects the rows to use.
    weight
        An expression that gives the sampling weights.
    respondent
        The column that says who chose, so that standard errors and folds allow for repeated choices.
    case, alternative
        In a table with a row for each alternative, the columns that say which choice and which alternative a row
        describes.
    as_written
        Columns whose values are all real, however much they look like codes for missing values.
    alternatives
        For each alternative, its `code`, its `utility` and perhaps an expression for when it is `available`. A utility
        names each coefficient and the expression that it multiplies.
    nests
        Groups of similar alternatives, which make the model a nested logit.
    signs
        The coefficients that must be "negative" or "positive".
    value_of_time
        The `time` and `cost` coefficients whose ratio is reported, and its `factor`.
    network
        The inputs and settings of a neural network, which make the model a hybrid.
    search
        The terms that `search` must keep, and the variables that it may interact them with.

    Examples
    --------
    >>> specification.terms
    ['time', 'asc_car']
    """

    choice: str
    filter: Expression = "1"
    weight: Expression = "1"
    respondent: str | None = None
    case: Names = Field(default=[])
    alternative: str | None = None
    as_written: Names = Field(default=[])
    alternatives: dict[str, Alternative] = Field(min_length=2)
    nests: dict[str, list[str]] = Field(default={})
    signs: dict[str, Literal["negative", "positive"]] = Field(default={})
    value_of_time: ValueOfTime | None = None
    network: Network | None = None
    search: Search = Search()

    @property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(name for alternative in self.alternatives.values() for name in alternative.utility))

    @property
    def nest_parameters(self) -> list[str]:
        return [f"mu_{nest}" for nest in self.nests]

    def expressions_of(self, *terms: str) -> list[str]:
        utilities = [alternative.utility for alternative in self.alternatives.values()]
        return [utility[term] for utility in utilities for term in terms if term in utility]

    @property
    def linear_columns(self) -> list[str]:
        return columns_in(*self.expressions_of(*self.terms))

    @property
    def network_columns(self) -> list[str]:
        return columns_in(*self.network.inputs) + self.network.categorical if self.network else []

    @property
    def bounds(self) -> Bounds:
        """Of the terms, then of the nest parameters, which random utility holds at 1 or more."""
        signs = [self.signs.get(term) for term in self.terms]
        lowest = [0.0 if sign == "positive" else -np.inf for sign in signs] + [1.0] * len(self.nests)
        highest = [0.0 if sign == "negative" else np.inf for sign in signs] + [np.inf] * len(self.nests)
        return np.array(lowest), np.array(highest)

    @model_validator(mode="after")
    def _check_alternatives(self) -> Self:
        codes = [str(alternative.code) for alternative in self.alternatives.values()]
        if repeated := [code for code in codes if codes.count(code) > 1]:
            raise ValueError(f"two alternatives have the code {repeated[0]}. Give each its own")
        if bool(self.case) != bool(self.alternative):
            raise ValueError("a table with a row for each alternative needs both `case` and `alternative`. Give both")
        if not self.terms:
            raise ValueError('no alternative has a term. Add one, such as utility = { time = "TIME" }')
        nested = [name for members in self.nests.values() for name in members]
        _require_among("nests", nested, list(self.alternatives), "an alternative")
        if repeated := [name for name in nested if nested.count(name) > 1]:
            raise ValueError(f"`nests` names '{repeated[0]}' twice. Put it in one nest")
        for nest, members in self.nests.items():
            if not 2 <= len(members) < len(self.alternatives):
                raise ValueError(f"nest '{nest}' is not identified. Give it two alternatives or more, but not all")
            if f"mu_{nest}" in self.terms:
                raise ValueError(f"mu_{nest} is the parameter of nest '{nest}'. Rename the term")
        return self

    @model_validator(mode="after")
    def _check_terms(self) -> Self:
        ratio = [self.value_of_time.time, self.value_of_time.cost] if self.value_of_time else []
        for key, names in {"signs": list(self.signs), "search.keep": self.search.keep, "value_of_time": ratio}.items():
            _require_among(key, names, self.terms, "a term")
        explaining = self.linear_columns + self.network_columns + columns_in(*self.search.interact_with.values())
        if plain_name(self.choice) in map(plain_name, explaining):
            raise ValueError(f"{self.choice} is the choice, so it cannot explain the choice. Take it out")
        if self.network is None:
            return self
        if self.nests:
            raise ValueError("a model has `nests` or a `network`, not both. Remove one")
        if not self.network_columns:
            raise ValueError("the network has no columns. List them under `inputs` or `categorical`")
        linear = set(map(plain_name, self.linear_columns))
        both = [column for column in self.network_columns if plain_name(column) in linear]
        if both and not self.network.allow_overlap:
            raise ValueError(
                f"the network and the linear terms both use {', '.join(both)}, which erodes the coefficients. "
                "Keep each column on one side, or set allow_overlap = true under [network]"
            )
        return self


def read_specification(path: Path | str) -> Specification:
    """Read and check the specification of a choice model.

    Parameters
    ----------
    path
        Its TOML file.

    Returns
    -------
    Specification
        The checked specification.

    Examples
    --------
    >>> choice.write_specification(specification, "logit.toml")
    >>> choice.read_specification("logit.toml") == specification
    True
    """
    return read_settings(Path(path), Specification)


def _toml_lines(table: dict[str, Any], path: tuple[str, ...] = ()) -> list[str]:
    def key(name: str) -> str:
        return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name, ensure_ascii=False)

    inner = {name: value for name, value in table.items() if isinstance(value, dict)}
    # JSON's strings, numbers, truth values and lists are also TOML's.
    lines = [f"{key(name)} = {json.dumps(table[name], ensure_ascii=False)}" for name in table if name not in inner]
    if lines and path:
        lines = ["", f"[{'.'.join(map(key, path))}]", *lines]
    return lines + [line for name, value in inner.items() for line in _toml_lines(value, (*path, name))]


def require_specification_path(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse to replace anything but the result of an earlier search."""
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input of this search. Name another file for the result.")
    if not path.is_file() or not path.read_bytes().startswith(SEARCH_MARK.encode()):
        raise InputError(f"{path} exists and is not the result of an earlier search. Name a new file.")


def write_specification(specification: Specification, path: Path | str) -> None:
    """Write a specification, such as the one that `search` found, for `read_specification` to read.

    Parameters
    ----------
    specification
        What to write.
    path
        The TOML file to write.
    """
    require_specification_path(Path(path))
    lines = [SEARCH_MARK, *_toml_lines(specification.model_dump(exclude_defaults=True))]
    with new_file(path) as draft:
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")
