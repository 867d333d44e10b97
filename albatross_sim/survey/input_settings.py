"""`input.toml`: a folder's answers to what its files leave open."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from albatross_sim.errors import InputError, suggestion
from albatross_sim.survey.schema import schema_for
from albatross_sim.tables.files import find_file
from albatross_sim.tables.problems import Table
from albatross_sim.tables.timestamps import TimeZone
from albatross_sim.tables.toml import Section, read_settings
from albatross_sim.vocabulary import Vocabulary


class Sheets(Section):
    zones: str | None = None
    households: str | None = None
    persons: str | None = None
    trips: str | None = None


class ZoneSettings(Section):
    id: str | None = None
    crs: str | int | None = None
    layer: str | None = None


class InputSettings(Section):
    encoding: str = "utf-8"
    decimal_mark: Literal[".", ","] | None = None
    times: Literal["minutes", "hhmm", "h.mm", "hours", "days", "seconds"] | None = None
    timezone: TimeZone | None = None
    # By column, the numbers that stand for no answer.
    missing: dict[str, list[float]] = Field(default_factory=dict)
    sheets: Sheets = Sheets()
    zones: ZoneSettings = ZoneSettings()

    def applied_to(self, table: Table) -> Table:
        """A table or a batch that was read from the folder, with the stated meaning of its numbers."""
        mark = table.decimal_mark
        if self.decimal_mark == ".":
            mark = "point"
        # A workbook's or a comma-separated file's numbers have points, whatever the other files have.
        elif self.decimal_mark == "," and mark is None:
            mark = ","
        times = "minutes" if table.is_stored else self.times or "unstated"
        return replace(table, decimal_mark=mark, times=times, missing=self.missing, timezone=self.timezone)


def read_input_settings(folder: Path, vocabulary: Vocabulary) -> InputSettings:
    path = find_file(folder, "input", [".toml"])
    settings = read_settings(path, InputSettings) if path else InputSettings()
    columns = list(dict.fromkeys(column for table in schema_for(vocabulary).values() for column in table))
    if unknown := [column for column in settings.missing if column not in columns]:
        raise InputError(f"{path}, missing: there is no column {unknown[0]}. {suggestion(unknown[0], columns)}")
    return settings
