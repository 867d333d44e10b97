"""`skims.toml`: which matrices are which mode and period, and in what units."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, InstanceOf, model_validator

from albatross_sim.errors import InputError, suggestion
from albatross_sim.region.skim_files.periods import is_usual, labels_among
from albatross_sim.tables.toml import Section, validated
from albatross_sim.vocabulary import NOON, Mode, Terms, Vocabulary

SETTINGS_FILE = "skims.toml"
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
    periods: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _gives_a_time(self) -> Self:
        if bool(self.time) == bool(self.km_per_hour and self.distance):
            raise ValueError("give either time, or distance and km_per_hour")
        return self


class FileSettings(Section):
    file: Path
    time_unit: TimeUnit | None = None
    distance_unit: DistanceUnit | None = None
    # The file's label for each of our periods.
    periods: dict[str, str] = Field(default_factory=dict)
    # For OMX: the lookup that holds the zone ids, or with none the number of the zone in the first row.
    lookup: str | None = None
    first_zone: int | None = None
    # Or, with the zones in rising order of their numbers, where the other rows are.
    externals: Literal["first", "last"] | None = None
    # For a long table.
    origin: str = "origin"
    destination: str = "destination"
    encoding: str = "utf-8"

    @model_validator(mode="after")
    def _finds_rows_one_way(self) -> Self:
        if self.externals and self.first_zone is not None:
            raise ValueError("first_zone and externals each say which row is which zone. Remove one")
        return self


class SkimSettings(FileSettings):
    """Made by `skim_settings`."""

    vocabulary: InstanceOf[Vocabulary]
    # The built-in modes in their order, each before those that are like it.
    modes: dict[InstanceOf[Mode], ModeSkims]

    @property
    def midday(self) -> int:
        return self.vocabulary.period_of(NOON)


def _named_modes(modes: Terms[Mode]) -> list[Mode]:
    """A name that was replaced still stands for its family, and is checked as the fastest of them."""
    named = list(modes)
    for name in modes.known_names[len(modes) :]:
        fastest = max((modes[code] for code in modes.family(name)), key=lambda mode: mode.top_km_per_hour)
        ancestors = fastest.lineage[fastest.lineage.index(name) + 1 :]
        named.append(replace(fastest, name=name, ancestors=ancestors, stream=fastest.rank))
    return sorted(named, key=lambda mode: (mode.rank, len(mode.ancestors)))


def _faults(settings: SkimSettings) -> Iterator[str]:
    car, periods = settings.vocabulary.main_mode("drive"), settings.vocabulary.periods.known_names
    if not settings.modes:
        yield f"name the matrices of at least one mode, in a table such as [{car.name}]."
    for name in [*settings.periods, *(name for skims in settings.modes.values() for name in skims.periods)]:
        if name not in periods:
            yield f"there is no period {name}. {suggestion(name, periods)} Or add it to vocabulary.toml."
    tolled = [mode.name for mode, skims in settings.modes.items() if skims.toll]
    if wrong := [name for name in tolled if name not in car.lineage] or tolled[1:]:
        yield f"{wrong[0]} has a toll, which only the {car.name} can have. Remove it: every mode on the road pays that."
    for mode, skims in settings.modes.items():
        if skims.time and not (skims.time_unit or settings.time_unit):
            yield f"{mode.name} has no time_unit. Give one of: {', '.join(MINUTES_IN)}."
        if skims.distance and not (skims.distance_unit or settings.distance_unit):
            yield f"{mode.name} has no distance_unit. Give one of: {', '.join(KM_IN)}."


def skim_settings(content: Mapping[str, Any], vocabulary: Vocabulary, source: Path) -> SkimSettings:
    """From the keys of a `skims.toml`, in which each mode has a table under its name."""
    named, known = _named_modes(vocabulary.modes), vocabulary.modes.known_names
    for key, value in content.items():
        if isinstance(value, dict) and key not in (*known, *FileSettings.model_fields):
            cure = f"{suggestion(key, [*known, 'periods'])} Or add the mode to vocabulary.toml."
            raise InputError(f"{source}, {key}: no such key. {cure}")
    keys = validated({key: value for key, value in content.items() if key not in known}, FileSettings, source)
    modes = {
        mode: validated(content[mode.name], ModeSkims, f"{source}, [{mode.name}]")
        for mode in named
        if mode.name in content
    }
    settings = SkimSettings(**dict(keys), vocabulary=vocabulary, modes=modes)
    if faults := [f"{source}: {fault}" for fault in _faults(settings)]:
        raise InputError("\n".join(faults))
    return settings


def self_described(
    path: Path, names: Collection[str], vocabulary: Vocabulary, modes: Collection[str] = ()
) -> SkimSettings:
    """Settings for a file whose names give the units: `car_minutes`, `car_minutes__am_peak`, `car_km`.

    A long table that lists `modes` in a column has `minutes` and `km`.
    """

    def named(stem: str) -> str | None:
        if any(name.startswith(f"{stem}__") for name in names):
            return f"{stem}__{{period}}"
        # A table's headers lose one of the two underscores.
        if any(is_usual(label, vocabulary.periods) for label in labels_among(f"{stem}_{{period}}", names)):
            return f"{stem}_{{period}}"
        return stem if stem in names else None

    found, car = {}, vocabulary.main_mode("drive").lineage
    for mode in vocabulary.modes.known_names:
        prefix = "" if mode in modes else f"{mode}_"
        if time := named(f"{prefix}minutes"):
            distance = f"{prefix}km" if f"{prefix}km" in names else None
            toll = named(f"{prefix}toll") if mode in car else None
            found[mode] = {"time": time, "distance": distance, "toll": toll}
    if not found:
        raise InputError(
            f"{path} does not say its units. Add a {SETTINGS_FILE} that names each mode's matrices and their units, "
            f"or name them {car[0]}_minutes, {car[0]}_km and so on."
        )
    return skim_settings({"file": path.name, "time_unit": "minutes", "distance_unit": "km"} | found, vocabulary, path)
