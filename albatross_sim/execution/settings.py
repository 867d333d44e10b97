"""What varies when days are played out, and the thresholds of the rules."""

from pydantic import Field

from albatross_sim.tables.toml import Section
from albatross_sim.vocabulary import DAY_END, DAY_START

WHOLE_DAY = DAY_END - DAY_START


class ExecutionSettings(Section):
    """All but the first three are in minutes."""

    # The standard deviation of the log of a motorised trip's time. 0 means no delays.
    delay: float = Field(default=0.2, ge=0, le=2)
    # False makes parking unlimited.
    parking: bool = True
    # The share of its planned length that a shortened activity keeps.
    least_share: float = Field(default=0.5, ge=0, le=1)
    # An arrival is late if it is more than this after the plan.
    late_after: int = Field(default=5, ge=0, le=WHOLE_DAY)
    # The longest wait at home for a vehicle.
    vehicle_wait: int = Field(default=20, ge=0, le=WHOLE_DAY)
    # The longest queue for a parking space.
    parking_wait: int = Field(default=10, ge=0, le=WHOLE_DAY)
    # The longest way from a parked car to a flexible activity.
    longest_walk: int = Field(default=20, ge=0, le=WHOLE_DAY)
    # Somebody without a vehicle gets a lift if it saves more than this over the other modes that are open to all.
    lift_saves: int = Field(default=30, ge=0, le=WHOLE_DAY)
