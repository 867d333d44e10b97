"""What is typical of a survey's people, which a model assumes where a region does not say."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from albatross_sim.population.vehicles import car_share
from albatross_sim.schedule.conditions import ADULT_AGE
from albatross_sim.schedule.state import NONE
from albatross_sim.survey.data import Survey
from albatross_sim.vocabulary import DAYS

# A survey whose youngest diarist is older than this is small, not one that leaves out children.
OLDEST_AGE_LIMIT = ADULT_AGE
FEWEST_HOME_WORKERS = 30
LEAST_WHOLE_SHARE = 0.1
# A lift from outside needs a car in one of this many households. It is an assumption.
ACQUAINTANCES = 3


class Typical(BaseModel):
    """What stands in where a region is silent, from the survey. -1 where the survey is silent too."""

    bikes_per_person: float
    income: float
    day_shares: list[float]
    # Younger children have no diaries, so their days are not modelled.
    youngest_age: float
    # How many diaries each day of the week has.
    day_diaries: list[int] = []
    # Whether the survey shows how often those who work from home go out to work. If not, they never do.
    knows_home_workers: bool = False
    # Of the households.
    car_share: float = 1
    # Whether the survey has the diaries of enough whole households to show how members depend on each other.
    knows_households: bool = False

    def lift_share(self, car_share: float) -> float:
        """Of those who can find a lift from outside their household, where this share of households has a car."""
        here, surveyed = (1 - (1 - share) ** ACQUAINTANCES for share in (car_share, self.car_share))
        return min(round(here / surveyed, 2), 1.0) if surveyed else 1.0


def works_from_home(persons: pd.DataFrame) -> np.ndarray:
    return persons.reindex(columns=["workplace"])["workplace"].isin(["home"]).to_numpy()


def _share_of_whole_households(persons: pd.DataFrame, youngest_age: float) -> float:
    """Of those with several members who are old enough for a diary: the share in which all of them have one."""
    has_diary = persons[persons["age"] >= youngest_age].groupby("household_id")["has_diary"]
    is_whole = has_diary.all()[has_diary.size() > 1]
    return float(is_whole.mean()) if len(is_whole) else 0.0


def learn_typical(survey: Survey) -> Typical:
    households, diarists = survey.households, survey.diarists
    optional = households.reindex(columns=["bikes", "income"])
    members = households["household_id"].map(survey.persons["household_id"].value_counts())
    day = diarists.reindex(columns=["day"])["day"]
    days = diarists["weight"].groupby(day).sum()
    youngest_age = min(diarists["age"].min(), OLDEST_AGE_LIMIT)
    return Typical(
        bikes_per_person=np.nan_to_num((optional["bikes"] / members).dropna().quantile(0.5), nan=NONE),
        income=np.nan_to_num(optional["income"].dropna().quantile(0.5), nan=NONE),
        day_shares=(days.reindex(DAYS, fill_value=0) / (days.sum() or 1)).tolist(),
        youngest_age=youngest_age,
        day_diaries=day.value_counts().reindex(DAYS, fill_value=0).tolist(),
        knows_home_workers=bool(works_from_home(diarists).sum() >= FEWEST_HOME_WORKERS),
        car_share=car_share([survey]),
        knows_households=_share_of_whole_households(survey.persons, youngest_age) >= LEAST_WHOLE_SHARE,
    )
