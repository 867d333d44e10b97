"""What surveys in English, Spanish, French, German, Dutch and Portuguese tend to call their files and columns."""

import re
import unicodedata
from functools import lru_cache

from albatross_sim.tables.grid import header_key

FILE_HINTS = {
    "zones": r"zon|taz|centroid|landuse",
    "households": r"house|^hh|hogar|menage|haushalt|huishoud|domicil|dwelling",
    "persons": r"pers|^per|people|individu|member|pessoa|morador",
    "trips": r"trip|viaje|depla|wege|journey|verplaats|viage|diary",
}
_ZONE = r"(zon|taz|tract|area|seg|sector)"
_HOUSEHOLD = r"^(hh|house|household|hogar|menage|haushalt)(id|no|nr|num)?$|^sampn"
_PURPOSE = r"(purp|activ|propos|moti[fve]|zweck|why)"
_WEIGHT = r"weight|^wt|wgt|^wcal|poids|ponder|peso|gewicht|expan|^coe|^fe(x|dom|pes|$)|^fa[ck]tor|^gew|^pond"
ID_HINT = r"^id|id$"
# Marks the one to take among several columns of a kind.
_MAIN = r"main|princ|haupt|hoofd|fin(al)?$"
# Searched in a header's letters and digits.
COLUMN_HINTS = {
    "zones": {
        "zone_id": rf"^{_ZONE}(e|a)?(id|no|nr|code)?$|^(id|code|geoid)$",
        "lon": r"^(lon|lng)|longitud", "lat": r"^lat|latitud", "x": r"^easting", "y": r"^northing",
        "district": r"^distri|borough|bezirk",
    },
    "households": {
        "household_id": rf"{_HOUSEHOLD}|^(id|serial)",
        "home_zone": rf"(home|hh|resid|wohn).*{_ZONE}|{_ZONE}.*(home|hogar|resid)|^{_ZONE}",
        "cars": r"cars|numcar|veh|^autos?$|voiture|pkw|coche|carro",
        "bikes": r"bike|bicyc|bici|velo|fahrr|fiets", "income": r"income|ingreso|revenu|einkommen|renda",
        "weight": _WEIGHT,
    },
    "persons": {
        "person_id": r"^(per|pers|person|persona|individual|indiv)(id|no|nr|num)$|^id(per|pers|persona)?$",
        "household_id": _HOUSEHOLD,
        "age": r"^r?age|^edad|^alter$|^leeftijd|^idade", "sex": r"sex|gender|geschlecht|geslacht|genero",
        "work_zone": rf"(work|job|arbeit).*{_ZONE}|{_ZONE}.*(work|trab|trav)",
        "occupation": r"^(?!.*(marit|civil|licen)).*(occup|ocupa|employ|status|ecostat|taetig|tatig|worker)",
        "licence": r"licen|^driver|permis|fuhrersch|rijbewijs|carnet",
        "day": r"^(trav|week)?day$|^dia$|^jour$|wochentag",
        "weight": _WEIGHT,
    },
    "trips": {
        "person_id": r"^(per|pers|person|persona|individual|indiv)(id|no|nr|num)$|^id(per|pers|persona)$",
        "origin": rf"^(o|orig|origin|from|start|von){_ZONE}|{_ZONE}.*(orig|from)|^(origin|from)$",
        "destination": rf"^(d|dest|destination|to|end|nach){_ZONE}|{_ZONE}.*(dest|to$)|^(dest|destination|to)$",
        "depart": r"^dep|^(trip)?(start|strt)|^le(ft|ave)|salida|abfahrt|vertrek|beginn",
        "arrive": r"^arr|^(trip)?end|llegada|ankunft|aankomst|chegada",
        "duration": r"dur|^(trvlc|travel)?min|traveltime|tiempo|dauer",
        "activity": rf"^(?!o|.*(from|orig)).*{_PURPOSE}",
        "origin_activity": rf"^(?=o|.*(from|orig)).*{_PURPOSE}",
        "mode": r"^(?!.*(access|egress|usual)).*(mod[eo](?!l)|trans(?!fer)|^hvm|verkehrsm|vervoer)",
    },
}  # fmt: skip


@lru_cache(maxsize=4096)
def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", name).lower())


def fits(hint: str, name: str) -> bool:
    return re.search(hint, _letters(name)) is not None


def naming(table: str, name: str, header: str) -> int:
    """How well a header suits our column, from 0 for not at all to 3 for our own name."""
    if header_key(header) == header_key(name):
        return 3
    hint = COLUMN_HINTS[table].get(name)
    return 1 + fits(_MAIN, header) if hint and fits(hint, header) else 0
