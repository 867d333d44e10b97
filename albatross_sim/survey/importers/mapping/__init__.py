"""Importing any survey through a TOML mapping of its files, columns and codes, and drafting that mapping."""

from albatross_sim.survey.importers.mapping.draft import draft_mapping
from albatross_sim.survey.importers.mapping.importer import import_table

__all__ = ["draft_mapping", "import_table"]
