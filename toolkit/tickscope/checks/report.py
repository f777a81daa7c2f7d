"""The report: every check's result, as DataFrames."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from tickscope.checks import auction, book, cum_volume, integrity, last_price, priority, queue, sell_pressure, sequence
from tickscope.checks.explain import Explanation, explain
from tickscope.checks.findings import Finding, find_faults
from tickscope.checks.health import Health, health, timeline
from tickscope.checks.result import Result, plural
from tickscope.engine import Replay, frame
from tickscope.model import Array, DataError

METHOD_VERSION = 2
"""Goes up whenever the same replay could give a different report."""

_CHECKS: tuple[Callable[[Replay], Result], ...] = (
    cum_volume.cum_volume,
    last_price.last_price,
    sell_pressure.sell_pressure,
    book.book,
    auction.auction,
    queue.queue,
    priority.priority,
    sequence.sequence,
    integrity.integrity,
)
_Done = tuple[dict[str, Result], list[Finding]]
_DONE: WeakKeyDictionary[Replay, dict[int, _Done]] = WeakKeyDictionary()
_SHOWN = 10


def _run(replay: Replay, tolerance: int) -> _Done:
    """Results and findings, which are kept for as long as the replay lives."""
    done = _DONE.setdefault(replay, {})
    if tolerance not in done:
        if tolerance:
            results = _run(replay, 0)[0] | {"book": book.book(replay, tolerance)}
        else:
            results = {check.__name__: check(replay) for check in _CHECKS}
        done[tolerance] = (
            results,
            find_faults(replay, [each for result in results.values() for each in result.symptoms]),
        )
    return done[tolerance]


class Report:
    """What the checks found: `ok`, `health`, `summary`, `findings`, `by_snapshot`, `timeline` and `explain`."""

    def __init__(self, replay: Replay, tolerance: int = 0) -> None:
        if not isinstance(tolerance, int | np.integer) or tolerance < 0:
            raise ValueError(f"tolerance is a whole number of shares, 0 or more, not {tolerance!r}")
        self.replay, self.tolerance = replay, int(tolerance)
        self._results, self._findings = _run(replay, self.tolerance)

    @property
    def ok(self) -> bool:
        """Whether no check failed. `summary` says which could not be made."""
        return not any(result.failed for result in self._results.values())

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By check: how much was `checked`, how much `failed`, a `status`, and what was counted or why nothing was."""
        rows = {
            name: (r.checked, r.failed, "failed" if r.failed else "passed" if r.checked else "not checked", r.note)
            for name, r in self._results.items()
        }
        return pd.DataFrame.from_dict(rows, "index", columns=["checked", "failed", "status", "note"]).rename_axis(
            "check"
        )

    @cached_property
    def findings(self) -> pd.DataFrame:
        """One row for each fault, from `time` to `end`. Patterns that point to a wrong layout or rule come first.

        `expected` is what the exchange or its rules say, and `actual` what the rebuild or the row has. `file` and
        `line` give the row to blame where the evidence shows one, and otherwise the row that revealed the fault.
        """
        table = pd.DataFrame(self._findings, columns=Finding._fields, dtype=object)
        for name in ("time", "end"):
            table[name] = self.replay.instrument.timestamps(table[name].to_numpy(np.int64))
        texts = ("check", "severity", "cause", "message", "field", "symbol", "file", "checks")
        counts = {"seq": "Int64", "line": "Int64", "snapshot": "Int64", "snapshots": "int64", "position": "int64"}
        return table.astype({**dict.fromkeys(texts, "str"), **counts, "systematic": bool})

    @cached_property
    def by_snapshot(self) -> pd.DataFrame:
        """For each snapshot, whether it passed each check and all of them (`ok`); missing where not checked."""
        replay, nothing = self.replay, np.zeros(self.replay.snapshots.size, bool)
        columns = {}
        for name in ("cum_volume", "last_price", "book", "auction", "queue"):
            result = self._results[name]
            compared, differing = (nothing if each is None else each for each in (result.compared, result.differing))
            columns[name] = pd.arrays.BooleanArray(~differing, ~compared)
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
        """Snapshots `passed` before repair, `anomalies` by phase, and the share of time `degraded`."""
        return health(self.replay, self._results["integrity"].events, *self._verdicts)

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

    def explain(self, finding: Any = 0) -> Explanation:
        """Both books side by side, and the events between the two snapshots, for a row of `findings` or its number."""
        return Explanation(**self._explained(finding))

    def _explained(self, finding: Any) -> dict[str, Any]:
        if isinstance(finding, int | np.integer):
            if finding not in self.findings.index:
                raise ValueError(f"There is no finding {finding}: this report has {len(self.findings)}.")
            finding = self.findings.loc[finding]
        elif isinstance(finding, pd.DataFrame):
            finding = finding.iloc[0]
        return explain(self.replay, pd.Series(finding._asdict()) if isinstance(finding, tuple) else finding)  # type: ignore[attr-defined]

    def raise_first_error(self) -> None:
        """Raise a `DataError` for the first finding that is an error, if there is one."""
        for finding in self._findings[:1] if not self.ok else ():
            message = f"{self.replay.instrument.clock_text(finding.time)}: {finding.message} "
            message += 'Pass on_fault="repair" or "mark" to load it anyway.'
            raise DataError(message, finding.file, finding.line)

    def to_dict(self) -> dict[str, Any]:
        """The health figures, summary and findings, ready for JSON."""
        instrument, figures = self.replay.instrument, self.health
        findings = self.findings.assign(
            **{name: self.findings[name].map(pd.Timestamp.isoformat) for name in ("time", "end")}
        )
        return {
            "symbol": instrument.symbol,
            "date": instrument.date and instrument.date.isoformat(),
            "ok": self.ok,
            "health": {**figures._asdict(), "passed": None if np.isnan(figures.passed) else figures.passed},
            "summary": json.loads(self.summary.to_json(orient="index")),
            "findings": json.loads(findings.to_json(orient="records")),
        }

    def headline(self) -> dict[str, str]:
        """The three health figures in words."""
        figures = self.health
        by_phase = ", ".join(f"{count:,} in {phase.replace('_', ' ')}" for phase, count in figures.anomalies.items())
        passed = np.floor(figures.passed * 1e4) / 1e4
        return {
            "Snapshots passed before repair": "not checked" if np.isnan(passed) else f"{passed:.2%}",
            "Anomalous events": by_phase or ("none" if self.replay.events.size else "not checked"),
            "Time degraded": f"{np.ceil(figures.degraded * 1e4) / 1e4:.2%}",
        }

    def verdict(self) -> str:
        """Such as "600519 2023-02-01: no errors"."""
        instrument, errors = self.replay.instrument, sum(f.severity == "error" for f in self._findings)
        name = " ".join(
            filter(None, [instrument.symbol, str(instrument.date or ""), "(simulated)" * self.replay.feed.simulated])
        )
        return f"{name}: {plural(errors, 'error') if errors else 'no errors'}"

    def text(self, most: int | None = _SHOWN) -> str:
        """The report as plain text, with at most `most` findings."""
        lines = [self.verdict(), *(f"  {name}: {value}" for name, value in self.headline().items()), ""]
        for name, r in self._results.items():
            counts = f"{r.failed:>7,} failed of {r.checked:>9,}  {r.note}" if r.checked else f"not checked: {r.note}"
            lines.append(f"  {name:<14}{counts}")
        for f in self._findings[:most]:
            where = f" [{f.file}, line {f.line}]" if f.file and f.line else ""
            lines += [""] * (f is self._findings[0]) + [
                f"  {f.severity:<6}{self.replay.instrument.clock_text(f.time)} {f.check}: {f.message}{where}"
            ]
        if most is not None and len(self._findings) > most:
            lines.append(f"  and {len(self._findings) - most:,} more in .findings")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.text()
