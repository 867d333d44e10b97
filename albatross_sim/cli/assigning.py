"""The `assign` command."""

from pathlib import Path

import albatross_sim as api
from albatross_sim.cli.arguments import OutputFolder


def assign(network: Path, demand: Path, output: OutputFolder) -> None:
    """Load car trips onto a road network, to user equilibrium."""
    roads = api.read_network(network)
    api.assign(roads, api.read_demand(demand, roads)).write(output)
