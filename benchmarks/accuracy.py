"""Held-out scores on Nantes over two splits, with the skeleton generated. Give learners' names as arguments.

Models and runs stay in outputs/accuracy, where `acteval_distances.py` finds them.
"""

import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from common import ROOT, SPLIT_SEEDS, nantes, print_markdown, simulated_days, with_cars

import albatross_sim as albatross
from albatross_sim.scoring.evaluation import scoring_setup, segments_of
from albatross_sim.scoring.told_apart import told_apart

OUTPUT = ROOT / "outputs" / "accuracy"
MEASURES = [
    "trips_per_person",
    "leaving_share",
    "open_day_share",
    "energy",
    "told_apart",
    "od_all",
    "od_mode",
    "od_activity",
]
GAPS = ["gap_mode", "gap_activity", "gap_distance_band", "gap_departure_hour"]
# One simulation's energy score varies by nearly 1%, and its told-apart score by 0.01.
DRAWS, DRAWS_TOLD_APART = 32, 6
FEWEST_IN_A_GROUP = 300
LONGEST_KM = 80


def car_km(trips: pd.DataFrame) -> float:
    """In millions, with no trip counted as longer than `LONGEST_KM`."""
    driven = trips[trips["mode"] == "car"]
    return (driven["distance_km"].clip(upper=LONGEST_KM) * driven["weight"]).sum() / 1e6


def main(learners: list[str]) -> None:
    survey, scores, groups = nantes(), {}, {}
    km = {"the whole survey": car_km(survey.trips.merge(survey.persons[["person_id", "weight"]]))}
    for split in SPLIT_SEEDS:
        training, test = albatross.split_survey(survey, seed=split)
        albatross.write_folder(training, OUTPUT / f"{split}-train")
        albatross.write_folder(test, OUTPUT / f"{split}-test")
        is_scored = survey.diarists["person_id"].isin(test.persons["person_id"]).to_numpy()
        scorer, yardsticks = scoring_setup(survey, is_scored, weighted=True)
        draws = {name: [yardsticks.days(name, draw) for draw in range(DRAWS)] for name in ("neighbour", "lookalike")}
        for learner in learners:
            started = time.perf_counter()
            model = albatross.train(training, learner)
            print(f"Split {split}, {learner}: trained in {time.perf_counter() - started:.0f} s", flush=True)
            print(pd.Series(facet["learner"] for facet in model.about["facets"].values()).value_counts().to_dict())
            run = albatross.simulate(model, test, OUTPUT / f"{split}-{learner}")
            km[f"{learner}, split {split}, held-out households"] = car_km(run.trips)
            km[f"{learner}, split {split}, all"] = car_km(albatross.simulate(model, survey, OUTPUT / "whole").trips)
            diarists = np.flatnonzero(test.persons["has_diary"])
            drawn = replace(test, persons=test.persons.drop(columns="work_zone"))
            for name, people in ((learner, test), (f"{learner}, workplaces drawn", drawn)):
                draws[name] = simulated_days(model, people, diarists, DRAWS)
            rates = scorer.trip_rates(draws[learner], segments_of(test.diarists, test.households)).set_index(
                ["by", "group"]
            )
            rates = rates[rates["persons"] >= FEWEST_IN_A_GROUP]
            rates.index = rates.index.map(": ".join)
            groups[f"{learner}, split {split}"] = 100 * (rates["simulated"] / rates["observed"] - 1)
        scores[f"observed, split {split}"] = pd.Series(scorer.means(scorer.rates(scorer.observed)))
        for name, days in draws.items():
            own = pd.DataFrame([scorer.scores(each, days[draw - 1]) for draw, each in enumerate(days)]).mean()
            own["told_apart"] = np.mean(
                [told_apart(scorer, each, with_cars(test)).auc for each in days[:DRAWS_TOLD_APART]]
            )
            scores[f"{name}, split {split}"] = own
    print_markdown(f"Weighted scores, the mean of {DRAWS} draws", pd.DataFrame(scores).T[MEASURES + GAPS])
    print_markdown("Per cent error in trips per person", pd.DataFrame(groups), decimals=1)
    print_markdown("Car kilometres", pd.Series(km).to_frame("millions"), decimals=1)


if __name__ == "__main__":
    main(sys.argv[1:] or ["default"])
