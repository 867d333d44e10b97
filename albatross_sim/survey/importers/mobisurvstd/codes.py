"""What the values of MobiSurvStd 1.6 are read as. The reading is model-labelled, and follows `import edgt`."""

from typing import Any

from albatross_sim.survey.importers.code_lists import code_list
from albatross_sim.vocabulary import Terms

PURPOSES = code_list(
    home="home:main",
    work="work:usual work:telework work:secondary work:business_meal work:other work:professional_tour",
    education="education:childcare education:usual education:other",
    escort="""escort:activity:drop_off escort:activity:pick_up escort:transport:drop_off escort:transport:pick_up
        escort:unspecified:drop_off escort:unspecified:pick_up""",
    medical="task:healthcare task:healthcare:hospital task:healthcare:doctor",
    other="home:secondary other",
    grocery="shopping:daily shopping:weekly",
    service="shopping:pickup task:procedure task:job_search task:other",
    shopping="shopping:specialized shopping:unspecified shopping:no_purchase shopping:tour_no_purchase",
    social="leisure:visiting leisure:visiting:parents leisure:visiting:friends",
    leisure="""leisure:sport_or_culture leisure:walk_or_driving_lesson leisure:lunch_break leisure:restaurant
        leisure:other""",
)
PURPOSE_GROUPS = {name: name for name in ("home", "work", "education", "shopping", "leisure", "escort", "other")} | {
    "task": "service"
}
# These purposes do not say what is bought, so the kind of shop decides.
VAGUE_PURCHASES = ("shopping:unspecified", "shopping:pickup")
GROCERS = ("supermarket", "hypermarket", "supermarket_or_hypermarket", "market", "drive_in")

_MOTORCYCLES = "motorcycle:driver motorcycle:driver:moped motorcycle:driver:moto"
_TAXIS = "taxi VTC taxi_or_VTC"
_TRAMS = "public_transit:urban:tram public_transit:urban:metro public_transit:urban:funicular"
_BUSES = """public_transit:urban public_transit:urban:bus public_transit:urban:coach public_transit:school
    public_transit:urban:demand_responsive public_transit:interurban:coach reduced_mobility_transport
    employer_transport water_transport"""
_TRAINS = """public_transit:urban:rail public_transit:urban:TER public_transit:interurban:TGV
    public_transit:interurban:intercités public_transit:interurban:other_train airplane"""
MODES = code_list(
    # In Cerema's surveys, `other` is a tractor or a quad.
    car=f"car:driver truck:driver other {_MOTORCYCLES}",
    passenger=f"""car:passenger truck:passenger motorcycle:passenger motorcycle:passenger:moped
        motorcycle:passenger:moto {_TAXIS}""",
    transit=f"{_TRAMS} {_BUSES} {_TRAINS}",
    # An electric scooter is too fast to pass as a walk.
    bike="""bicycle:driver bicycle:driver:shared bicycle:driver:traditional bicycle:driver:traditional:shared
        bicycle:driver:electric bicycle:driver:electric:shared bicycle:passenger personal_transporter:motorized""",
    walk="walking wheelchair personal_transporter:non_motorized personal_transporter:unspecified",
)
# Each takes its codes from the lists above where the vocabulary has its name. A later one takes from an earlier one.
FINER_PURPOSES = {"eating": "leisure:restaurant leisure:lunch_break"}
FINER_MODES = {
    "tram": _TRAMS,
    "metro": "public_transit:urban:metro",
    "bus": _BUSES,
    "train": _TRAINS,
    "motorcycle": _MOTORCYCLES,
    "taxi": _TAXIS,
}

OCCUPATIONS = code_list(
    full_time="worker:full_time worker:unspecified student:apprenticeship",
    part_time="worker:part_time",
    student="student:higher student:unspecified",
    pupil="student:primary_or_secondary",
    unemployed="other:unemployed",
    retired="other:retired",
    other="other:homemaker other:unspecified",
)
OCCUPATION_GROUPS = {"worker": "full_time", "student": "student", "other": "other"}
LICENCES = code_list(true="yes", false="no in_progress")
# The open Nantes survey has these in place of a zone of work, and MobiSurvStd passes them on.
PLACE_VARIES, PLACE_UNKNOWN = "888888", "999999"


def with_finer(coarse: dict[str, str], finer: dict[str, str], terms: Terms[Any]) -> dict[str, str]:
    return coarse | code_list(**{name: codes for name, codes in finer.items() if name in terms.names})
