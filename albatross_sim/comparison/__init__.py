"""What changes between runs, for whom, and how sure that is."""

from albatross_sim.comparison.compare import compare_runs
from albatross_sim.comparison.indicators import INDICATORS, Emissions, Indicator
from albatross_sim.comparison.result import Comparison, read_comparison, write_comparison

__all__ = ["INDICATORS", "Comparison", "Emissions", "Indicator", "compare_runs", "read_comparison", "write_comparison"]
