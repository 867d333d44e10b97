"""Runs that cannot be compared, and those that can only be compared with care."""

from collections.abc import Mapping, Sequence
from typing import Any

from albatross_sim.errors import InputError
from albatross_sim.runs.run import Run


def seeds(runs: Sequence[Run]) -> list[int]:
    return [run.about["seed"] for run in runs]


def _model_hash(run: Run) -> str:
    return run.about["input_hashes"]["model"]


def require_replications(base: Sequence[Run], others: Mapping[str, Sequence[Run]]) -> None:
    if not base or not others:
        raise InputError("A comparison needs a base and at least one other scenario. Give a run of each.")
    for name, runs in [("The base", base), *((f"'{name}'", runs) for name, runs in others.items())]:
        if len(runs) != len(base):
            raise InputError(
                f"{name} and the base have {len(runs)} and {len(base)} replications. Give each the same number."
            )
        if len(set(seeds(runs))) < len(runs):
            raise InputError(
                f"{name} has replications with the same seed, which would hide the noise. Give each its own seed."
            )
        if len({(_model_hash(run), *run.about["levers"]) for run in runs}) > 1:
            raise InputError(
                f"{name} has replications with different models or levers. Let them differ only in their seeds."
            )


def warnings_about(name: str, base: Sequence[Run], runs: Sequence[Run], about: Mapping[str, Any]) -> list[str]:
    """What else than a policy sets the scenario apart from the base. `about` is the scenario's."""
    households, warnings = about["households"], []
    if not about["paired"]:
        warnings.append(
            f"'{name}' and the base have different seeds, so they are not paired: the intervals are wider, "
            "and most switches are chance. Simulate both with the same seed."
        )
    if households["only_in_base"] or households["only_in_scenario"]:
        warnings.append(
            f"'{name}' and the base have different households: {households['matched']:,} matched, "
            f"{households['only_in_base']:,} only in the base and {households['only_in_scenario']:,} only in "
            f"'{name}'. All count in the totals, so the changes include the change of population."
        )
    if households["same_id_other_people"]:
        warnings.append(
            f"Household ids that stand for other people (by home, age, sex or members) in '{name}' than in the base: "
            f"{households['same_id_other_people']:,}. They are not matched."
        )
    if about["unmatched_members"]:
        warnings.append(
            f"Members of matched households who are in only one of '{name}' and the base: "
            f"{about['unmatched_members']:,}. They count in the totals."
        )
    before, after = set(base[0].zones["zone_id"]), set(runs[0].zones["zone_id"])
    if before != after:
        warnings.append(
            f"'{name}' and the base have different zones: {len(before - after):,} only in the base and "
            f"{len(after - before):,} only in '{name}'. The changes include the effect of that."
        )
    if _model_hash(base[0]) != _model_hash(runs[0]):
        warnings.append(f"'{name}' and the base have different models. The changes include the effect of that.")
    if base[0].about["settings"]["skeleton"] != runs[0].about["settings"]["skeleton"]:
        warnings.append(
            f"Only one of '{name}' and the base has observed skeletons. The changes include the effect of that."
        )
    return warnings
