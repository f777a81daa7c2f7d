"""One function for each check, and the report that they make."""

from tickscope.checks.report import Report
from tickscope.engine import Replay

__all__ = ["Report", "run_checks"]


def run_checks(replay: Replay, tolerance: int = 0) -> Report:
    """Check a day. The checks' results are kept for as long as the replay lives."""
    return Report(replay, tolerance)
