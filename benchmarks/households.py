"""How much held-out households travel together in three cities, and how escorts and lifts answer to two levers."""

import tempfile
from pathlib import Path

import pandas as pd
from common import DATA, SPLIT_SEEDS, nantes, print_markdown
from montevideo import survey_and_prices

import albatross_sim as albatross
from albatross_sim.scoring.yardsticks import DRAWS

LEVERS = {
    "base": [],
    "schools open at 10:00": [{"kind": "opening_hours", "activity": "education", "opens": "10:00"}],
    "no cars": [{"kind": "car_ownership", "cars": 0}],
}


def held_out_shares(survey: albatross.Survey, prices: albatross.Prices, split: int, folder: Path) -> pd.Series:
    training, test = albatross.split_survey(survey, seed=split)
    model = albatross.train(training, prices=prices)
    runs = (albatross.simulate(model, test, folder, seed=seed) for seed in range(DRAWS))
    shares = sum(albatross.evaluate(run, survey, weighted=False).households for run in runs) / DRAWS
    return shares.apply("{0.observed:.1f}, {0.simulated:.1f} of {0.observed_cases:,.0f}".format, axis=1)


def responses(survey: albatross.Survey, levers: list[dict], folder: Path) -> dict[str, float]:
    trips = albatross.simulate(
        albatross.load_model("starter"), survey, folder, policy=albatross.make_policy(levers)
    ).trips
    escorts = trips[trips["activity"] == "escort"]
    return {
        "escorts from 07:30 to 09:00": escorts["weight"][escorts["arrive"].between(450, 540)].sum(),
        "escorts from 09:30 to 10:30": escorts["weight"][escorts["arrive"].between(570, 630)].sum(),
        "per cent lifts": 100 * trips["weight"][trips["mode"] == "passenger"].sum() / trips["weight"].sum(),
    }


def main(folder: Path) -> None:
    cities = {
        "Nantes": (nantes(), albatross.Prices()),
        "Montevideo": survey_and_prices(),
        "Sao Paulo": (albatross.read_survey(DATA / "sao_paulo" / "1987"), albatross.Prices()),
    }
    shares = {
        f"{name}, split {split}": held_out_shares(*city, split, folder)
        for name, city in cities.items()
        for split in SPLIT_SEEDS
    }
    print_markdown(f"Per cent observed, and simulated in the mean of {DRAWS} draws, of so many", pd.DataFrame(shares))
    changes = {name: responses(cities["Nantes"][0], levers, folder) for name, levers in LEVERS.items()}
    print_markdown("Nantes under `starter`, weighted", pd.DataFrame(changes).T, decimals=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch) / "run")
