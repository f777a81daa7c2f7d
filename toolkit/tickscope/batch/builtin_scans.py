"""The ready-made scans."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from tickscope import analysis
from tickscope.checks.report import Report


def dives(day: Any, **options: Any) -> pd.DataFrame:
    return analysis.dives(day.replay, **options)


def health(day: Any, tolerance: int = 0) -> pd.DataFrame:
    """One row: the report's figures, and the `time`, `position` and words of its first error."""
    report = Report(day.replay, tolerance)
    errors = report.findings[report.findings["severity"] == "error"]
    first = errors.sort_values("position", kind="stable").reset_index(drop=True).reindex([0])
    columns = {
        "ok": report.ok,
        "errors": len(errors),
        "passed": report.health.passed,
        "degraded": report.health.degraded,
        "anomalies": sum(report.health.anomalies.values()),
        "gaps": len(day.replay.feed.gaps),
        "events": day.replay.events.size,
        "snapshots": day.replay.snapshots.size,
        "time": first["time"],
        "first_error": first["message"],
        "position": first["position"].astype("Int64"),
    }
    return pd.DataFrame(columns)


BUILTIN_SCANS: dict[str, Callable[..., pd.DataFrame]] = {"dives": dives, "health": health}
