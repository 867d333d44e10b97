"""Moons's comparison of linear, semi-linear and nonlinear models of mode choice, on Nantes and Optima."""

import pandas as pd
from choice_data import table
from common import nantes, print_markdown

from albatross_sim import choice
from albatross_sim.region.distance import paired_crow_km

# An SVM's time grows with the square of the rows.
NANTES_TRIPS = 6000
OPTIMA_FEATURES = ["TimePT", "MarginalCostPT", "TimeCar", "CostCarCHF", "distance_km", "NbTrajects", "NbTransf"]

Study = tuple[pd.DataFrame, pd.Series, dict[str, pd.Series]]


def nantes_study() -> Study:
    """Trips that leave home, which is where the mode of a tour is settled."""
    survey = nantes()
    zones, trips = survey.zones.set_index("zone_id"), survey.trips.query("origin_activity == 'home'")
    trips = trips[trips["origin"].isin(zones.index) & trips["destination"].isin(zones.index)]
    # The survey's own distances give the mode away, so these are between centroids.
    trips = trips.assign(distance_km=paired_crow_km(zones.loc[trips["origin"]], zones.loc[trips["destination"]]))
    trips = trips.merge(survey.persons.drop(columns="weight"), on="person_id")
    trips = trips.merge(survey.households.drop(columns="weight"), on="household_id")
    trips = trips.dropna(subset=["licence", "bikes"]).sample(NANTES_TRIPS, random_state=0)
    features = trips[["distance_km", "depart", "age", "cars", "bikes", "licence"]].assign(
        members=trips["household_id"].map(survey.persons["household_id"].value_counts()),
        female=trips["sex"] == "female",
        employed=trips["occupation"].isin(["full_time", "part_time"]),
        studying=trips["occupation"].isin(["student", "pupil"]),
        **{f"to_{activity}": trips["activity"] == activity for activity in ("work", "education", "escort", "grocery")},
    )
    modes = {"car": ["car"], "transit": ["transit"], "slow": ["walk", "bike"]}
    return features, trips["household_id"], {name: trips["mode"].isin(among) for name, among in modes.items()}


def optima_study() -> Study:
    loops = table("optima").query("Choice != -1 and Gender != -1")
    features = loops[OPTIMA_FEATURES].assign(male=loops["Gender"] == 1, urban=loops["UrbRur"] == 2)
    codes = {"car": 1, "transit": 0, "slow": 2}
    return features, loops["ID"], {name: loops["Choice"] == code for name, code in codes.items()}


def main() -> None:
    for place, (features, respondents, outcomes) in {"Nantes": nantes_study(), "Optima": optima_study()}.items():
        for balanced in (False, True):
            cells = {}
            for mode, outcome in outcomes.items():
                scores = choice.compare_classifiers(features, outcome, respondents, balanced=balanced)
                text = scores.map("{:.2f}".format)
                cells[f"{mode} ({outcome.mean():.0%})"] = text["sensitivity"] + " / " + text["accuracy"]
            title = f"{place}, {len(features):,} rows{', balanced' * balanced}: sensitivity / accuracy on 30% held out"
            print_markdown(title, pd.DataFrame(cells))


if __name__ == "__main__":
    main()
