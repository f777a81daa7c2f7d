"""The report: every check's result, as DataFrames."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from tickscope.checks import auction, book, cum_volume, integrity, last_price, priority, queue, sell_pressure, sequence
from tickscope.checks.diagnosis import Explanation, Finding, explain, find_faults
from tickscope.checks.health import Health, health, timeline
from tickscope.checks.result import Check, Result, Severity, plural
from tickscope.engine import Replay, frame, per_day
from tickscope.model import Array, DataError

METHOD_VERSION = 3
"""Goes up whenever the same replay could give a different report."""

FindingRow: TypeAlias = int | np.integer | pd.Series | pd.DataFrame | tuple[object, ...]
"""A finding's number, or its row of `Report.findings` as `iloc`, a filter or `itertuples` gives it."""

_CHECKS: dict[Check, Callable[[Replay], Result]] = {
    Check.CUM_VOLUME: cum_volume.cum_volume,
    Check.LAST_PRICE: last_price.last_price,
    Check.SELL_PRESSURE: sell_pressure.sell_pressure,
    Check.BOOK: book.book,
    Check.AUCTION: auction.auction,
    Check.QUEUE: queue.queue,
    Check.PRIORITY: priority.priority,
    Check.SEQUENCE: sequence.sequence,
    Check.INTEGRITY: integrity.integrity,
}
_SHOWN = 10


@per_day
def _run(replay: Replay, tolerance: int) -> tuple[dict[Check, Result], list[Finding]]:
    """`tolerance` is in size units."""
    if tolerance:
        results = _run(replay, 0)[0] | {Check.BOOK: book.book(replay, tolerance)}
    else:
        results = {name: check(replay) for name, check in _CHECKS.items()}
    return results, find_faults(replay, [symptom for result in results.values() for symptom in result.symptoms])


class Report:
    """What the checks found: `ok`, `health`, `summary`, `findings`, `by_snapshot`, `timeline` and `explain`."""

    def __init__(self, replay: Replay, tolerance: float = 0) -> None:
        if not isinstance(tolerance, int | float | np.number) or not 0 <= tolerance < np.inf:
            raise ValueError(f"tolerance is a number of {replay.instrument.unit}, 0 or more, not {tolerance!r}")
        self.replay, self.tolerance = replay, tolerance
        self._results, self._findings = _run(replay, replay.instrument.size_units(tolerance))

    @property
    def ok(self) -> bool:
        """Whether no check failed. `health.proved` says how much of the day that vouches for."""
        return not any(result.failed for result in self._results.values())

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By check: how much was `checked`, how much `failed`, a `status`, and what was counted or why nothing was."""
        rows = {str(name): (r.checked, r.failed, r.status, r.note) for name, r in self._results.items()}
        table = pd.DataFrame.from_dict(rows, "index", columns=["checked", "failed", "status", "note"])
        return table.rename_axis("check")

    @cached_property
    def findings(self) -> pd.DataFrame:
        """One row for each fault, from `time` to `end`. Patterns that point to a wrong layout or rule come first.

        `expected` is what the exchange or its rules say, and `actual` what the rebuild or the row has. `file` and
        `line` give the row to blame where the evidence shows one, and otherwise the row that revealed the fault;
        `event` is its number in `day.events`.
        """
        table = pd.DataFrame(self._findings, columns=Finding._fields, dtype=object)
        for name in ("time", "end"):
            table[name] = self.replay.instrument.timestamps(table[name].to_numpy(np.int64))
        texts = ("check", "severity", "cause", "message", "field", "symbol", "file", "checks")
        types = dict.fromkeys(texts, "str") | dict.fromkeys(("seq", "line", "snapshot", "event"), "Int64")
        return table.astype(types | {"snapshots": "int64", "position": "int64", "systematic": "bool"})

    @cached_property
    def by_snapshot(self) -> pd.DataFrame:
        """For each snapshot, whether it passed each check and all of them (`ok`); missing where not checked."""
        replay, nothing = self.replay, np.zeros(self.replay.snapshots.size, bool)
        columns = {}
        for name in (Check.CUM_VOLUME, Check.LAST_PRICE, Check.BOOK, Check.AUCTION, Check.QUEUE):
            result = self._results[name]
            compared, differing = (nothing if each is None else each for each in (result.compared, result.differing))
            columns[str(name)] = pd.arrays.BooleanArray(~differing, ~compared)
        compared, failed = self._verdicts
        labels = self.episodes.set_index("snapshot")["label"].reindex(range(len(nothing))).array
        columns |= {"sell_pressure": labels, "ok": pd.arrays.BooleanArray(~failed, ~compared)}
        return frame(replay, replay.snapshots.time, replay.snapshot_position.copy(), columns)

    @cached_property
    def _verdicts(self) -> tuple[Array, Array]:
        """Which snapshots were compared with a rebuild, and which failed any check."""
        compared, failed = np.zeros((2, self.replay.snapshots.size), bool)
        if not self.replay.events.size:
            return compared, failed
        for result in self._results.values():
            if result.compared is not None and result.differing is not None:
                compared |= result.compared | result.differing
                failed |= result.differing
        return compared, failed

    @cached_property
    def health(self) -> Health:
        """Snapshots `passed` before repair, `anomalies` by phase, and the shares of time `degraded` and `proved`."""
        return health(self.replay, self._results, *self._verdicts)

    @cached_property
    def timeline(self) -> pd.DataFrame:
        """Spans from `start` to `end` whose `state` is matched, mismatched, repaired, missing or unchecked."""
        return timeline(self.replay, self._results, *self._verdicts)

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """Episodes of heavy selling, each with a `label` that says whether the offers piled up first."""
        return sell_pressure.episodes(self.replay)

    @cached_property
    def latency(self) -> pd.DataFrame:
        """Seconds from an event's stamp to its arrival, by phase. Empty if the data has no arrival times."""
        return sequence.latency(self.replay)

    def explain(self, finding: FindingRow = 0) -> Explanation:
        """Both books side by side, and the events around the row to blame, for a row of `findings` or its number."""
        if isinstance(finding, int | np.integer):
            if not 0 <= finding < len(self.findings):
                raise ValueError(f"There is no finding {finding}: this report has {len(self.findings)}.")
            return explain(self.replay, self.findings.iloc[int(finding)])
        rows = finding if isinstance(finding, pd.DataFrame) else pd.DataFrame([finding])
        return explain(self.replay, rows.iloc[0])

    def raise_first_error(self) -> None:
        """Raise a `DataError` for the first finding that is an error, if there is one."""
        if not self.ok:
            first, advice = self._findings[0], 'Pass on_fault="repair" or "mark" to load it anyway.'
            time = self.replay.instrument.clock_text(first.time)
            raise DataError(f"{time}: {first.message} {advice}", first.file, first.line)

    def to_dict(self) -> dict[str, object]:
        """The verdict, health figures, summary and findings, ready for JSON."""
        instrument, figures = self.replay.instrument, self.health
        times = {name: self.findings[name].map(pd.Timestamp.isoformat) for name in ("time", "end")}
        return {
            "symbol": instrument.symbol,
            "date": instrument.date and instrument.date.isoformat(),
            "ok": self.ok,
            "verdict": self.verdict(),
            "health": {**figures._asdict(), "passed": None if np.isnan(figures.passed) else figures.passed},
            "summary": json.loads(self.summary.to_json(orient="index")),
            "findings": json.loads(self.findings.assign(**times).to_json(orient="records")),
        }

    def headline(self) -> dict[str, str]:
        """The health figures in words. A share is rounded against the data, so that 100% means all of it."""
        figures, compared = self.health, int(self._verdicts[0].sum())
        by_phase = ", ".join(f"{count:,} in {phase.replace('_', ' ')}" for phase, count in figures.anomalies.items())
        passed = f"all {compared:,}" if figures.passed == 1 else f"{_percent(figures.passed)} of {compared:,}"
        return {
            "Trading time proved": _percent(figures.proved),
            "Snapshots passed before repair": passed if compared else "not checked",
            "Anomalous events": by_phase or ("none" if self.replay.events.size else "not checked"),
            "Time degraded": _percent(figures.degraded, np.ceil) if compared or figures.degraded else "not checked",
        }

    def verdict(self) -> str:
        """Such as "600519 2023-02-01: no errors, and all of the day proved"."""
        instrument, proved, book = self.replay.instrument, self.health.proved, self._results[Check.BOOK]
        name = [instrument.symbol, str(instrument.date or ""), "(simulated)" if self.replay.feed.simulated else ""]
        # Where a venue's hours are not known, nothing says whether the data covers the day.
        whole = "the day" if self.replay.market.rules.schedule else "the data's time"
        extent = f"{_percent(proved)} of {whole} proved" if book.checked else f"the book is not proved: {book.note}"
        if errors := sum(finding.severity == Severity.ERROR for finding in self._findings):
            outcome = f"{plural(errors, 'error')}, and {extent}"
        elif proved == 1:
            outcome = f"no errors, and all of {whole} proved"
        else:
            outcome = f"no errors found, but {'only ' if book.checked else ''}{extent}"
        return f"{' '.join(filter(None, name))}: {outcome}"

    def text(self, most: int | None = _SHOWN) -> str:
        """The report as plain text, with at most `most` findings."""
        lines = [self.verdict(), *(f"  {name}: {value}" for name, value in self.headline().items()), ""]
        for name, r in self._results.items():
            counts = f"{r.failed:>7,} failed of {r.checked:>9,}  {r.note}" if r.checked else f"not checked: {r.note}"
            lines.append(f"  {name:<14}{counts}")
        lines.append("")
        for f in self._findings[:most]:
            where = f" [{f.file}, line {f.line}]" if f.file and f.line else ""
            lines.append(f"  {f.severity:<6}{self.replay.instrument.clock_text(f.time)} {f.check}: {f.message}{where}")
        if most is not None and len(self._findings) > most:
            lines.append(f"  and {len(self._findings) - most:,} more in .findings")
        return "\n".join(lines).rstrip()

    def __repr__(self) -> str:
        return self.text()


def _percent(share: float, rounding: np.ufunc = np.floor) -> str:
    return f"{rounding(share * 1e4) / 1e4:.2%}"
