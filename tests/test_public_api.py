"""The Python names that users are promised."""

import pkgutil

import pytest

import albatross_sim as albatross

# Every name that version 0.1 made public or showed in its docs. None may ever leave this list.
RELEASED = {
    "albatross_sim": """
        Assignment Calibration Chaid Comparison Emissions Evaluation ExecutionSettings InputError Model Network Outcome
        Policy Prices Region Run Skims Study Survey Targets __version__ assign attach_zones audit calibrate check
        check_network choice compare compare_runs demo draft_mapping draw_households evaluate execute explain
        export_gpkg export_matsim export_omx import_activitysim import_edgt import_table load_model make_policy
        make_region make_survey mdsam network_from_graph network_skims open_region overview read_comparison read_demand
        read_folder read_network read_policy read_region read_run read_scenario read_survey read_targets run_scenario
        sam save_model simulate split_survey study summarise synthetic_town trace train tree_svg udsam write_assignment
        write_comparison write_evaluation write_folder write_study""",
    "albatross_sim.choice": """
        ChoiceModel FractionalPolynomialLogit Grouping HybridLogit LackOfFit SearchResult Specification
        compare_classifiers cross_validate fit lack_of_fit read_data read_specification search write_specification""",
    "albatross_sim.execution.settings": "ExecutionSettings",
    "albatross_sim.learners.flatten": "flatten",
    "albatross_sim.learners.flat_tree": "FlatTree",
    "albatross_sim.learners.flat_ensemble": "FlatEnsemble",
    "albatross_sim.learners.registry": "make_learner",
    "albatross_sim.network": "car_skims",
    "albatross_sim.report.pages": "write_comparison_report write_evaluation_report write_run_report",
}


@pytest.mark.parametrize("module", RELEASED)
def test_released_names_still_import(module):
    for name in RELEASED[module].split():
        found = pkgutil.resolve_name(f"{module}:{name}")
        assert callable(found) or name in ("__version__", "choice"), name


@pytest.mark.parametrize("package", [albatross, albatross.choice])
def test_public_names_can_be_listed(package):
    assert set(RELEASED[package.__name__].split()) - {"__version__"} <= set(dir(package))
    assert all(getattr(package, name) for name in package.__all__)
    assert not hasattr(package, "simulation")
