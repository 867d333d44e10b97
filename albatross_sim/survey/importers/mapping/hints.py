"""What surveys in English, Spanish, French, German, Dutch and Portuguese tend to call their files and columns."""

import re
import unicodedata

FILE_HINTS = {
    "zones": r"zon|taz|centroid|landuse",
    "households": r"house|^hh|hogar|menage|haushalt|huishoud|domicil|dwelling",
    "persons": r"pers|^per|people|individu|member|pessoa|morador",
    "trips": r"trip|viaje|depla|wege|journey|verplaats|viage|diary",
}
_ZONE = r"(zon|taz|tract|area|seg|sector)"
_WEIGHT = r"weight|^wt|wgt|^wcal|poids|ponder|peso|gewicht|expan|^coe"
# Searched in a header's letters and digits. Earlier columns choose first.
COLUMN_HINTS = {
    "zones": {
        "zone_id": rf"^{_ZONE}(e|a)?(id|no|nr|code)?$|^(id|code|geoid)$",
        "lon": r"^(lon|lng)|longitud", "lat": r"^lat|latitud", "x": r"^easting", "y": r"^northing",
        "district": r"^distri|borough|bezirk",
    },
    "households": {
        "household_id": r"^(hh|house|household|hogar|menage|haushalt)(id|no|nr|num)?$|^(id|serial|sampn)",
        "home_zone": rf"(home|hh|resid|wohn).*{_ZONE}|{_ZONE}.*(home|hogar|resid)|^{_ZONE}",
        "cars": r"cars|numcar|veh|^autos?$|voiture|pkw|coche|carro",
        "bikes": r"bike|bicyc|bici|velo|fahrr|fiets", "income": r"income|ingreso|revenu|einkommen|renda",
        "weight": _WEIGHT,
    },
    "persons": {
        "age": r"^r?age|^edad|^alter$|^leeftijd|^idade", "sex": r"sex|gender|geschlecht|geslacht|genero",
        "work_zone": rf"(work|job|arbeit).*{_ZONE}|{_ZONE}.*(work|trab|trav)",
        "occupation": r"occup|ocupa|employ|status|ecostat|taetig|tatig|worker",
        "licence": r"licen|^driver|permis|fuhrersch|rijbewijs|carnet",
        "day": r"^(trav|week)?day$|^dia$|^jour$|wochentag",
        "weight": _WEIGHT,
    },
    "trips": {
        "origin": rf"^(o|orig|origin|from|start|von){_ZONE}|{_ZONE}.*(orig|from)|^(origin|from)$",
        "destination": rf"^(d|dest|destination|to|end|nach){_ZONE}|{_ZONE}.*(dest|to$)|^(dest|destination|to)$",
        "depart": r"^dep|^(trip)?(start|strt)|^le(ft|ave)|salida|abfahrt|vertrek|beginn",
        "arrive": r"^arr|^(trip)?end|llegada|ankunft|aankomst|chegada",
        "duration": r"dur|^(trvlc|travel)?min|traveltime|tiempo|dauer",
        "activity": r"^(?!o|.*from).*(purp|activ|propos|moti[fve]|zweck|why)",
        "mode": r"mod[eo]|trans|verkehrsm|vervoer",
    },
}  # fmt: skip


def fits(hint: str, name: str) -> bool:
    letters = re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", name).lower())
    return re.search(hint, letters) is not None
