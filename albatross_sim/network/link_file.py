"""`links.parquet`: a network's links and their flows, as GeoParquet."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from albatross_sim.network.model import Network
from albatross_sim.storage.geoparquet import line_wkb, write_geoparquet

# The figures of an assignment, which lie beside its links.
ASSIGNMENT_FILE = "assignment.json"


def write_links(network: Network, columns: Mapping[str, np.ndarray], path: Path | str) -> None:
    """Write the links with these further columns. An unlimited capacity is null, as GIS formats have no infinity."""
    links, places = network.links, network.nodes[["lon", "lat"]].to_numpy(float)
    straight = line_wkb(*(places[end] for end in network.ends))
    drawn = pa.array(shapely.to_wkb(links["geometry"].to_numpy(), output_dimension=2), pa.large_binary())
    table = links.drop(columns="geometry").assign(capacity=links["capacity"].replace(np.inf, np.nan), **columns)
    write_geoparquet(table, pc.coalesce(drawn, straight), Path(path))
