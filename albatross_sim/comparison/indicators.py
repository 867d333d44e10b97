"""What is compared. An indicator is the weighted total of a measure of a person's day, or a ratio of two totals."""

from dataclasses import dataclass

from pydantic import Field

from albatross_sim.tables.toml import Section
from albatross_sim.vocabulary import ACTIVITIES, MODES


class Emissions(Section):
    """Grams of CO2 a kilometre: assumptions, not estimates.

    `car` is per vehicle, so a `passenger` adds nothing. `transit` is per passenger.
    """

    car: float = Field(default=170.0, ge=0)
    passenger: float = Field(default=0.0, ge=0)
    transit: float = Field(default=60.0, ge=0)
    bike: float = Field(default=0.0, ge=0)
    walk: float = Field(default=0.0, ge=0)


@dataclass(frozen=True)
class Indicator:
    words: str
    unit: str
    decimals: int
    # The total of this measure, divided by the total of `per` if there is one.
    measure: str
    per: str | None = None

    @property
    def is_share(self) -> bool:
        """A share is in percent, and its change in percentage points."""
        return self.unit == "%"


MODE_WORDS = dict(zip(MODES, ("Car driver", "Car passenger", "Transit", "Bike", "Walk"), strict=True))


def _total(measure: str, words: str, unit: str, decimals: int = 0) -> dict[str, Indicator]:
    return {measure: Indicator(words, unit, decimals, measure)}


def _totals(suffix: str, subjects: dict[str, str]) -> dict[str, Indicator]:
    return {
        f"{name}_{suffix}": Indicator(f"{words} {suffix}", suffix, 0, f"{name}_{suffix}")
        for name, words in subjects.items()
    }


INDICATORS: dict[str, Indicator] = {
    **_total("people", "People", "people"),
    **_total("trips", "Trips", "trips"),
    "trips_per_person": Indicator("Trips per person", "trips", 3, "trips", "people"),
    **_totals("trips", MODE_WORDS),
    **{
        f"{mode}_share": Indicator(f"{words} share", "%", 2, f"{mode}_trips", "trips")
        for mode, words in MODE_WORDS.items()
    },
    **_total("km", "Distance travelled", "km"),
    **_totals("km", MODE_WORDS),
    "travel_minutes": Indicator("Travel time per person", "minutes", 2, "travel_minutes", "people"),
    "minutes_out": Indicator("Time out of home per person", "minutes", 2, "minutes_out", "people"),
    **_total("peak_departures", "Peak departures", "trips"),
    **_total("car_peak_departures", "Peak departures by car", "trips"),
    **_total("evening_departures", "Evening departures", "trips"),
    **_totals("trips", {activity: activity.capitalize() for activity in ACTIVITIES}),
    **_total("cost", "Travel cost", "money"),
    **_total("co2_tonnes", "CO2", "tonnes", 2),
    **_total("charge_revenue", "Charge revenue", "money"),
}
MEASURES = tuple(dict.fromkeys(indicator.measure for indicator in INDICATORS.values()))
