"""Importing any survey through a TOML mapping of its files, columns and codes, and drafting that mapping."""

from albatross_sim.survey.mapping.drafting import draft_mapping
from albatross_sim.survey.mapping.importing import import_table

__all__ = ["draft_mapping", "import_table"]
