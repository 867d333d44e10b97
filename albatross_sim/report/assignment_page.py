"""The folder of an assignment: its links, its figures and its page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import albatross_sim
from albatross_sim.network import Assignment, NetworkCheck, check_network, write_links
from albatross_sim.network.demand import period_hours
from albatross_sim.network.link_file import ASSIGNMENT_FILE
from albatross_sim.report.charts import Cell, Figure, Table
from albatross_sim.report.convergence import gap_curves, gap_words
from albatross_sim.report.rendering import page_assets, render
from albatross_sim.report.road_map import period_label, read_roads, road_map
from albatross_sim.report.style import brief, number, percent
from albatross_sim.report.views import ground_of_lines
from albatross_sim.storage.geoparquet import LINKS_FILE
from albatross_sim.storage.outputs import new_folder, write_json

KIND = "assignment"
FORMAT_VERSION = 1
LINKS_LISTED = 6


def _total(value: float) -> str:
    """Short enough for its box."""
    return number(value) if value < 1e7 else brief(value)


def _headlines(result: Assignment) -> list[Figure]:
    left_off = f"{number(result.intrazonal_trips)} within a zone\n{number(result.unroutable_trips)} with no path"
    left_off += f"\n{number(result.outside_trips)} outside the area" * bool(result.outside_trips)
    left_off += f"\n{number(result.beyond_trips)} beyond the roads" * bool(result.beyond_trips)
    added = Figure("Added trips", _total(result.added_trips), f"as cars, with\n{_total(result.added_vehicle_km)} km")
    km_per_hour = f"at {number(result.vehicle_km / result.vehicle_hours)} km/h" if result.vehicle_hours else ""
    return [
        Figure("Car trips", _total(result.trips), left_off),
        *([added] if result.added_trips else []),
        Figure("Vehicle-km", _total(result.vehicle_km)),
        Figure("Vehicle-hours", _total(result.vehicle_hours), km_per_hour),
        Figure("Lost to congestion", percent(result.delay_hours, result.vehicle_hours), "of those hours"),
        Figure("Relative gap", gap_words(result.relative_gap), "converged" if result.converged else "not converged"),
        Figure("Objective", _total(result.objective), "Beckmann's, in minutes"),
    ]


def _fullest(result: Assignment) -> Table:
    hour = max(result.periods.values(), key=lambda one: one.links["saturation"].max(), default=result)
    when = next((f"{period_label(name, result.day)}. " for name, one in result.periods.items() if one is hour), "")
    links = hour.links[~hour.links["is_connector"] & (hour.links["flow"] > 0)].nlargest(LINKS_LISTED, "saturation")
    rows = [
        (
            f"{link.name or 'Link ' + link.link_id}, from node {link.from_node} to {link.to_node}",
            [
                Cell(number(link.flow)),
                Cell(percent(link.saturation, decimals=0)),
                Cell(number(link.congested_minutes, 1), f"{number(link.minutes, 1)} if empty"),
            ],
        )
        for link in links.itertuples()
    ]
    return Table(
        "The fullest links", f"{when}Flow is in vehicles an hour.", ["Link", "Flow", "Saturation", "Minutes"], rows
    )


def _page(result: Assignment, folder: Path, about: Mapping[str, Any]) -> str:
    roads = read_roads(folder)
    ground = None if roads is None else ground_of_lines(roads["geometry"].to_numpy())
    hours = {period_label(name, result.day): one for name, one in result.periods.items()} or {"Gap": result}
    assumptions = [
        "Every driver takes a cheapest path. A link's time rises with its saturation, on its BPR curve.",
        f"A toll of 1 counts as {result.minutes_per_money:g} minutes, and a km as {result.minutes_per_km:.3g} more.",
        "Junctions add no delay, and queues do not block other links, so a flow can exceed its capacity.",
        *(["Each period is assigned at its mean hourly flow."] if result.periods else []),
        *(["All totals and flows include the added trips, as the cars they count as."] if result.added_trips else []),
        "The equilibrium was found by AequilibraE. The objective and the gap were computed again from its flows.",
    ]
    return render(
        "assignment.html",
        title="Traffic at equilibrium" if result.converged else "Traffic short of equilibrium",
        warnings=about["warnings"],
        assets=page_assets(),
        about=about,
        span="A day's" if result.periods else "An hour's",
        assumptions=assumptions,
        headlines=_headlines(result),
        ground=ground,
        roads=road_map(roads, ground, result.day),
        gaps=gap_curves({name: one.history["relative_gap"].tolist() for name, one in hours.items()}, result.target_gap),
        fullest=_fullest(result),
    )


def write_assignment_files(
    result: Assignment, folder: Path, check: NetworkCheck, inputs: Mapping[str, Any] = {}
) -> dict[str, Any]:
    """Fill a folder that exists, and return what its `assignment.json` holds."""
    about = {
        "format_version": FORMAT_VERSION,
        "version": albatross_sim.__version__,
        "inputs": {"network": result.network.source, **inputs},
        **result.summary(),
        "period_hours": period_hours(result.day) if result.periods else {},
        **check.as_dict(),
        "warnings": [*check.warnings, *result.warnings],
    }
    added = {name: result.links[name].to_numpy() for name in result.links if name not in result.network.links}
    write_links(result.network, added, folder / LINKS_FILE)
    write_json(folder / ASSIGNMENT_FILE, about)
    (folder / "report.html").write_text(_page(result, folder, about), encoding="utf-8")
    return about


def write_assignment(result: Assignment, folder: Path | str) -> dict[str, Any]:
    """Write an assignment as `links.parquet`, `assignment.json` and `report.html`.

    Parameters
    ----------
    result
        What `assign` gave.
    folder
        A new folder, or that of an earlier assignment.

    Returns
    -------
    dict
        The content of `assignment.json`.

    Examples
    --------
    >>> result = albatross.assign(roads, np.array([[0, 600], [200, 0]]))
    >>> albatross.write_assignment(result, "traffic")["trips"]
    800.0
    """
    with new_folder(folder, KIND) as draft:
        return write_assignment_files(result, draft, check_network(result.network, modes=("car",)))
