"""`skims.toml`: which matrices are which mode and period, and in what units."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from albatross_sim.region.skim_files.periods import is_usual, labels_among
from albatross_sim.tables.toml import Section
from albatross_sim.vocabulary import MODES, PERIODS

MINUTES_IN = {"minutes": 1, "seconds": 1 / 60, "hours": 60, "hundredths": 0.01}
KM_IN = {"km": 1, "miles": 1.609344, "metres": 0.001, "feet": 0.0003048}
SPELLINGS = {"min": "minutes", "s": "seconds", "h": "hours", "mi": "miles", "m": "metres", "meters": "metres"}


def _unit(text: Any) -> Any:
    return SPELLINGS.get(text.lower(), text.lower()) if isinstance(text, str) else text


TimeUnit = Annotated[Literal["minutes", "seconds", "hours", "hundredths"], BeforeValidator(_unit)]
DistanceUnit = Annotated[Literal["km", "miles", "metres", "feet"], BeforeValidator(_unit)]
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class ModeSkims(Section):
    # Matrices or columns, which are summed. `{period}` stands for the period's label.
    time: Names = Field(default_factory=list)
    distance: str | None = None
    # For the car, in the money of the prices.
    toll: str | None = None
    time_unit: TimeUnit | None = None
    distance_unit: DistanceUnit | None = None
    # Gives the time from the distance.
    km_per_hour: float | None = Field(default=None, gt=0)
    # For getting to the vehicle and from it.
    extra_minutes: float = Field(default=0, ge=0)
    # The value, in the first of `time`, that marks a pair with no service.
    no_service: float | None = None
    # What a long table's `mode` column calls it.
    label: str | None = None
    periods: dict[Literal[PERIODS], str] = Field(default_factory=dict)  # type: ignore[valid-type]

    @model_validator(mode="after")
    def _gives_a_time(self) -> Self:
        if bool(self.time) == bool(self.km_per_hour and self.distance):
            raise ValueError("give either time, or distance and km_per_hour")
        return self


class SkimSettings(Section):
    file: Path
    time_unit: TimeUnit | None = None
    distance_unit: DistanceUnit | None = None
    # The file's label for each of our periods.
    periods: dict[Literal[PERIODS], str] = Field(default_factory=dict)  # type: ignore[valid-type]
    # For OMX: the lookup that holds the zone ids, or with none the number of the zone in the first row.
    lookup: str | None = None
    first_zone: int | None = None
    # Or, with the zones in rising order of their numbers, where the other rows are.
    externals: Literal["first", "last"] | None = None
    # For a long table.
    origin: str = "origin"
    destination: str = "destination"
    encoding: str = "utf-8"
    car: ModeSkims | None = None
    passenger: ModeSkims | None = None
    transit: ModeSkims | None = None
    bike: ModeSkims | None = None
    walk: ModeSkims | None = None

    @property
    def modes(self) -> dict[str, ModeSkims]:
        return {mode: skims for mode in MODES if (skims := getattr(self, mode))}

    @model_validator(mode="after")
    def _declares_units(self) -> Self:
        if not self.modes:
            raise ValueError("name the matrices of at least one mode, in a table such as [car]")
        if self.externals and self.first_zone is not None:
            raise ValueError("first_zone and externals each say which row is which zone. Remove one")
        for mode, skims in self.modes.items():
            if skims.toll and mode != "car":
                raise ValueError(f"{mode} has a toll, which only the car can have. Remove it")
            if skims.time and not (skims.time_unit or self.time_unit):
                raise ValueError(f"{mode} has no time_unit. Give one of: {', '.join(MINUTES_IN)}")
            if skims.distance and not (skims.distance_unit or self.distance_unit):
                raise ValueError(f"{mode} has no distance_unit. Give one of: {', '.join(KM_IN)}")
        return self


def self_described(path: Path, names: Collection[str], modes: Collection[str] = ()) -> SkimSettings | None:
    """Settings for a file whose names give the units: `car_minutes`, `car_minutes__am_peak`, `car_km`.

    A long table that lists `modes` in a column has `minutes` and `km`.
    """

    def named(stem: str) -> str | None:
        if any(name.startswith(f"{stem}__") for name in names):
            return f"{stem}__{{period}}"
        # A table's headers lose one of the two underscores.
        if any(map(is_usual, labels_among(f"{stem}_{{period}}", names))):
            return f"{stem}_{{period}}"
        return stem if stem in names else None

    found = {}
    for mode in MODES:
        prefix = "" if mode in modes else f"{mode}_"
        if time := named(f"{prefix}minutes"):
            distance = f"{prefix}km" if f"{prefix}km" in names else None
            toll = named(f"{prefix}toll") if mode == "car" else None
            found[mode] = {"time": time, "distance": distance, "toll": toll}
    units = {"file": path.name, "time_unit": "minutes", "distance_unit": "km"}
    return SkimSettings.model_validate(units | found) if found else None
