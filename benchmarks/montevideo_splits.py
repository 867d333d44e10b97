"""How much of the error in Montevideo's held-out trip rate is the luck of the split."""

import numpy as np
import pandas as pd
from common import print_markdown
from montevideo import survey_and_prices

import albatross_sim as albatross
from albatross_sim.model.simulator import make_simulator
from albatross_sim.scoring.evaluation import scoring_setup
from albatross_sim.scoring.yardsticks import DRAWS

MODEL_SPLITS, PLAIN_SPLITS = 8, 200


def model_errors(survey: albatross.Survey, prices: albatross.Prices, split: int) -> dict[str, float]:
    training, test = albatross.split_survey(survey, seed=split)
    model, errors = albatross.train(training, prices=prices), {}
    for name, part in (("training", training), ("held out", test)):
        is_scored = survey.diarists["person_id"].isin(part.persons["person_id"]).to_numpy()
        scorer, yardsticks = scoring_setup(survey, is_scored, weighted=True)
        world, diarists = model.world(part), np.flatnonzero(part.persons["has_diary"])
        days = [make_simulator(model, world, part, seed, False).all_days().take(diarists) for seed in range(DRAWS)]
        scores = scorer.mean_of_draws(days, scorer.weight[None]).iloc[0]
        observed = scorer.means(scorer.rates(scorer.observed))["trips_per_person"]
        errors[f"Trip rate, {name}"] = scores["trips_per_person"] / observed - 1
    lookalike = scorer.mean_of_draws(dict(yardsticks.draws())["lookalike"], scorer.weight[None]).iloc[0]
    return errors | {
        "The lookalike's, held out": lookalike["trips_per_person"] / observed - 1,
        "Energy score against the lookalike's": scores["energy"] / lookalike["energy"] - 1,
    }


def error_of_group_means(survey: albatross.Survey, split: int) -> float:
    persons = survey.diarists
    trips = persons["person_id"].map(survey.trips["person_id"].value_counts()).fillna(0) * persons["weight"]
    has_car = persons["household_id"].map(survey.households.set_index("household_id")["cars"]) > 0
    group = persons["occupation"] + has_car.astype("str")
    held_out = persons["household_id"].isin(albatross.split_survey(survey, seed=split)[1].households["household_id"])
    rate = trips[~held_out].groupby(group).sum() / persons["weight"][~held_out].groupby(group).sum()
    return (group.map(rate) * persons["weight"])[held_out].sum() / trips[held_out].sum() - 1


def main() -> None:
    survey, prices = survey_and_prices()
    errors = pd.DataFrame({split: model_errors(survey, prices, split) for split in range(MODEL_SPLITS)})
    print_markdown("Per cent, by split seed", 100 * errors, decimals=1)
    plain = np.array([error_of_group_means(survey, split) for split in range(PLAIN_SPLITS)])
    print(f"\nGroup means: {plain[0]:+.1%} on split 0, a standard deviation of {plain.std():.1%} over {PLAIN_SPLITS}")
    print(f"splits, and more than 6% off on {(abs(plain) > 0.06).mean():.0%} of them.")


if __name__ == "__main__":
    main()
