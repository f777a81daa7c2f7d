"""The scans that can be asked for by name."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from tickscope.day import Day


def dives(day: "Day", **options: Any) -> pd.DataFrame:
    return day.dives(**options)


def factors(day: "Day") -> pd.DataFrame:
    return day.factors()


def patterns(day: "Day", **options: Any) -> pd.DataFrame:
    return day.patterns(**options)


def health(day: "Day", tolerance: int = 0, extra: Sequence[Callable[["Day"], object]] = ()) -> pd.DataFrame:
    """One row: the report's figures, and the `time`, `position` and words of its first error."""
    report = day.check(tolerance, extra=extra)
    errors = report.findings[report.findings["severity"] == "error"]
    # Without errors this is one row of blanks, which keeps the columns' types.
    first = errors.sort_values("position", kind="stable").reset_index(drop=True).reindex([0])
    columns = {
        "ok": report.ok,
        "errors": len(errors),
        "passed": report.health.passed,
        "proved": report.health.proved,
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


BUILTIN_SCANS: dict[str, Callable[..., pd.DataFrame]] = {
    "dives": dives,
    "factors": factors,
    "health": health,
    "patterns": patterns,
}
