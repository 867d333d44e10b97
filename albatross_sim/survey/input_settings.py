"""`input.toml`: a folder's answers to what its files leave open."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from albatross_sim.settings import Section, read_settings
from albatross_sim.survey.files import find_file
from albatross_sim.survey.problems import Table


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
        return replace(table, decimal_mark=mark, times=self.times or "unstated")


def read_input_settings(folder: Path) -> InputSettings:
    path = find_file(folder, "input", [".toml"])
    return read_settings(path, InputSettings) if path else InputSettings()
