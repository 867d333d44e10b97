"""The places that a survey names, and the zone in which each lies."""

import numpy as np
import pandas as pd

from albatross_sim.region.distance import crow_km
from albatross_sim.region.shapes import zone_shapes
from albatross_sim.survey.importers.mobisurvstd.files import Records

# The kinds of zone that a place can have, finest first.
LEVELS = {"detailed_zone": "detailed zones", "draw_zone": "draw zones", "insee": "municipalities"}
IDS = (*LEVELS, "special_location", "dep")
POINT = ["lng", "lat"]
ENDS = ("origin", "destination")
DIGITS_WITHIN_SECTOR = 3


def bare(ids: pd.Series) -> pd.Series:
    """MobiSurvStd drops the leading zeros of some surveys' ids, and pads those of others."""
    return ids.astype("str").str.replace(r"^0+(?=.)", "", regex=True)


def _sector(detailed_zones: pd.Series) -> pd.Series:
    return bare(detailed_zones).str[:-DIGITS_WITHIN_SECTOR].replace("", np.nan)


def _ids_name_sectors(homes: pd.DataFrame) -> bool:
    """Whether a detailed zone's id is that of its draw zone with three more digits."""
    both = homes[["detailed_zone", "draw_zone"]].dropna()
    return len(both) > 0 and bool((_sector(both["detailed_zone"]) == both["draw_zone"]).all())


def places_of(households: Records, persons: Records, trips: Records) -> pd.DataFrame:
    """A row for each home, place of work or study, and trip end, indexed by that kind and the row in its file."""

    def columns(records: Records, kind: str) -> pd.DataFrame:
        ids = {name: bare(records.text(f"{kind}_{name}")) for name in IDS}
        return pd.DataFrame(ids | {name: records.number(f"{kind}_{name}") for name in POINT})

    is_internal = trips.text("trip_perimeter") == "internal"
    places = pd.concat(
        {"home": columns(households, "home").assign(is_inside=True)}
        | {kind: columns(persons, kind).assign(is_inside=False) for kind in ("work", "study")}
        | {end: columns(trips, end).assign(is_inside=is_internal) for end in ENDS}
    )
    if _ids_name_sectors(of_kind(places, "home")):
        places["draw_zone"] = places["draw_zone"].fillna(_sector(places["detailed_zone"]))
    return places


def of_kind(places: pd.DataFrame, kind: str) -> pd.DataFrame:
    return places[places.index.get_level_values(0) == kind].droplevel(0)


def by_id(places: pd.DataFrame, zones: pd.DataFrame, level: str) -> pd.Series:
    return places[level].map(dict(zip(bare(zones["zone_id"]), zones["zone_id"], strict=True))).astype("str")


def by_point(places: pd.DataFrame, zones: pd.DataFrame) -> pd.Series:
    import shapely

    points = shapely.points(places[POINT].to_numpy())
    points[places[POINT].isna().any(axis=1).to_numpy()] = None
    place, zone = shapely.STRtree(zone_shapes(zones)).query(points, predicate="intersects")
    found = np.full(len(places), None)
    found[place] = zones["zone_id"].to_numpy()[zone]
    return pd.Series(found, places.index, dtype="str")


def by_distances(places: pd.DataFrame, zones: pd.DataFrame, trip_km: pd.Series) -> pd.Series:
    """For each site that has no `zone` yet, such as a shopping centre, a detailed zone of its draw zone.

    It is the one that best fits the straight-line lengths of the trips to and from the site.
    """
    zones = zones.drop_duplicates("zone_id").set_index("zone_id", drop=False).sort_index()
    if _ids_name_sectors(of_kind(places, "home")):
        sector = _sector(zones["zone_id"])
    else:
        sector = bare(zones.reindex(columns=["district"])["district"])
    site = places["special_location"].fillna(places["detailed_zone"])
    places = places.assign(site=site.where(places["zone"].isna() & places["draw_zone"].isin(sector.dropna())))
    ends = pd.concat(
        pd.DataFrame({"site": of_kind(places, one)["site"], "other": of_kind(places, other)["zone"], "km": trip_km})
        for one, other in (ENDS, ENDS[::-1])
    ).dropna()
    chosen = {}
    for name, draw_zone in places.groupby("site")["draw_zone"].first().items():
        candidates, seen = zones[sector == draw_zone], ends[ends["site"] == name]
        misfit = np.abs(crow_km(candidates, zones.loc[seen["other"]]) - seen["km"].to_numpy()).sum(axis=1)
        chosen[name] = candidates.index[misfit.argmin()]
    return places["site"].map(chosen).astype("str")
