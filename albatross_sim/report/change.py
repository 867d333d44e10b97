"""One indicator's change and its interval, in words."""

import math
from dataclasses import dataclass

import pandas as pd

from albatross_sim.comparison import Comparison, Indicator
from albatross_sim.region.money import with_currency
from albatross_sim.report.charts import Cell
from albatross_sim.report.style import number, words

# They are 0 in most bases, so a per cent would say nothing.
NEVER_IN_PER_CENT = ("charge_revenue", "consumer_surplus")


@dataclass(frozen=True)
class Change:
    """One indicator's change in one group."""

    indicator: Indicator
    base: float
    value: float
    change: float
    low: float
    high: float
    currency: str = ""

    @property
    def label(self) -> str:
        return self.indicator.words

    @property
    def unit(self) -> str:
        """Empty where the figures carry it."""
        return "" if self.indicator.unit == "money" and self.currency else self.indicator.unit

    @property
    def clarity(self) -> float:
        """The size of the change beside its interval, or 0 if it is within noise."""
        return abs(self.change) / max(self.high - self.low, 1e-9) if self.is_sure else 0

    @property
    def is_sure(self) -> bool:
        return bool(self.low > 0 or self.high < 0)

    @property
    def verdict(self) -> str:
        return "" if self.is_sure else "no change" if self.low == self.high else "within noise"

    @property
    def relative(self) -> tuple[float, str]:
        """What turns the change into per cent of the base, and its unit. Shares, revenue and surplus keep their own."""
        if self.indicator.is_share:
            return 1, " pt"
        return (
            (1, "")
            if self.indicator.measure in NEVER_IN_PER_CENT
            else (100 / self.base if self.base else math.nan, "%")
        )

    def amount(self, value: float, signed: bool = False) -> str:
        text = number(value, self.indicator.decimals, signed)
        return with_currency(text, self.currency) if self.indicator.unit == "money" else text

    def short(self, value: float) -> str:
        factor, unit = self.relative
        if math.isnan(factor) or not unit:
            return self.amount(value, True)
        return number(factor * value, 1 if abs(factor * self.change) >= 1 else 2, True) + unit

    def interval(self) -> str:
        return f"{self.amount(self.low, True)} to {self.amount(self.high, True)}"

    def short_interval(self) -> str:
        return f"{self.short(self.low).removesuffix(self.relative[1])} to {self.short(self.high)}"

    def cell(self) -> Cell:
        style = "strong" if self.is_sure else "unsure"
        return Cell(self.short(self.change), self.verdict or self.short_interval(), style)

    def tip(self, label: str) -> str:
        return (
            f"{label}\nFrom {self.amount(self.base)} to {self.amount(self.value)} {self.unit}".rstrip() + "\n"
            f"Change: {self.amount(self.change, True)}\n95% interval: {self.interval()}\n{words(self.verdict)}"
        ).strip()


def changes_of(rows: pd.DataFrame, comparison: Comparison) -> list[Change]:
    """Of some rows of its differences."""
    figures = rows[["indicator", "base", "value", "change", "low", "high"]].to_numpy()
    return [
        Change(comparison.indicators[name], base, value, change, low, high, comparison.currency)
        for name, base, value, change, low, high in figures
    ]
