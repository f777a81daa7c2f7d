"""A user's own check: from the rows that it returns to a result, findings and spans of the timeline."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from tickscope.checks.diagnosis.findings import Finding
from tickscope.checks.result import MOST_SYMPTOMS, Check, Result, Severity
from tickscope.engine import Replay, Spans, given_moments, instants
from tickscope.language import Message
from tickscope.model import MISSING, SECOND

Subject = TypeVar("Subject")
FLAGGED = "flagged"
"""The timeline's state where a user's check found an error."""

_NOT_A_FUNCTION = Message(
    "extra takes functions of a day, such as extra=[my_check], not {value!r}.",
    "extra 接受以交易日为参数的函数，例如 extra=[my_check]，不能是 {value!r}。",
)
_RAISED = Message("The check {name} raised {kind}: {error}", "检查 {name} 抛出了 {kind}：{error}")
_UNUSABLE = Message(
    "The check {name} must return the rows that fail it, as a DataFrame with a `time`, or None. {problem}",
    "检查 {name} 必须返回未通过的行（带 `time` 列的 DataFrame）或 None。{problem}",
)
_RETURNED = Message("It returned {kind}.", "它返回的是 {kind}。")
_SEVERITY = Message(
    'A severity is "error" or "info", not {value!r}.', 'severity 必须是 "error" 或 "info"，不能是 {value!r}。'
)
_BACKWARDS = Message("A row's `end` is before its time.", "有一行的 `end` 早于其时间。")
_OWN = Message("your own check", "自定义检查")
_FOUND = Message("Found by {name}.", "由 {name} 发现。")


class UserCheck(NamedTuple):
    name: str
    result: Result
    findings: list[Finding]
    flagged: Spans
    """The times of all its errors, even those past the most that are listed as findings."""


def run_user_checks(
    replay: Replay, day: Subject, extra: Callable[[Subject], object] | Iterable[Callable[[Subject], object]]
) -> list[UserCheck]:
    """Call each function on the day. Each is named as it is in Python, with a number if that name is taken."""
    functions = list(extra) if isinstance(extra, Iterable) and not isinstance(extra, str | Mapping) else [extra]
    checks, taken = [], {str(check) for check in Check}
    for function in functions:
        if not callable(function):
            raise TypeError(_NOT_A_FUNCTION(value=function))
        plain = getattr(function, "func", function)  # what a `partial` wraps
        stem = getattr(plain, "__name__", type(plain).__name__).replace("<lambda>", "extra")
        name = next(each for each in (stem, *(f"{stem}_{n + 2}" for n in range(len(taken)))) if each not in taken)
        taken.add(name)
        try:
            returned = function(day)
        except Exception as error:
            raise RuntimeError(_RAISED(name=name, kind=type(error).__name__, error=error)) from error
        try:
            checks.append(_outcome(replay, name, (inspect.getdoc(plain) or "").partition("\n")[0], _rows(returned)))
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(_UNUSABLE(name=name, problem=error)) from None
    return checks


def _rows(returned: object) -> pd.DataFrame:
    """A table, a list of dicts, or one row in either form."""
    if returned is None or isinstance(returned, pd.DataFrame):
        return pd.DataFrame(returned)
    rows = []
    for row in returned if isinstance(returned, list) else [returned]:
        if not isinstance(row, Mapping | pd.Series) or ("time" not in row and "start" not in row):
            raise TypeError(_RETURNED(kind=type(returned).__name__))
        rows.append(dict(row))
    return pd.DataFrame(rows)


def _outcome(replay: Replay, name: str, description: str, rows: pd.DataFrame) -> UserCheck:
    time, position, _ = given_moments(replay, rows)
    end = time.copy()
    if "end" in rows:
        lasts = rows["end"].notna().to_numpy()
        end[lasts] = instants(replay, rows["end"][lasts])
    if (end < time).any():
        raise ValueError(_BACKWARDS())
    given = rows.loc[:, ~rows.columns.duplicated()].reindex(columns=["message", "severity", "expected", "actual"])
    given = given.astype(object).where(given.notna(), None).to_dict("list")
    severities = [value or Severity.ERROR.value for value in given["severity"]]
    for value in set(severities).difference(Severity):
        raise ValueError(_SEVERITY(value=value))
    is_error = np.array([value == Severity.ERROR for value in severities], bool)
    errors_first = np.lexsort((time, ~is_error))
    errors, findings = errors_first[: is_error.sum()], []
    for row in errors_first[:MOST_SYMPTOMS].tolist():
        message = given["message"][row] or _FOUND.with_fields(name=name)
        stated = {
            "check": name,
            "checks": name,
            "severity": str(severities[row]),
            "time": int(time[row]),
            "end": int(end[row]),
            "position": int(position[row]),
            "message": message if isinstance(message, Message) else str(message),
            "expected": given["expected"][row],
            "actual": given["actual"][row],
            "symbol": replay.instrument.symbol,
        }
        usual = {"field": "", "snapshots": 0, "systematic": False} | _event_at(replay, int(position[row]), time[row])
        findings.append(Finding(**dict.fromkeys(Finding._fields) | usual | stated))  # type: ignore[arg-type]
    checked = max(replay.events.size or replay.snapshots.size, len(rows))
    flagged = Spans.merged(time[errors], np.maximum(end[errors], time[errors] + SECOND // 1000))
    return UserCheck(name, Result(checked, len(errors), description or _OWN), findings, flagged)


def _event_at(replay: Replay, position: int, time: int) -> dict[str, object]:
    """Where a row is one of the day's events, its place in the files."""
    events, event = replay.events, replay.timeline.event_at(position)
    if event == MISSING or events.time[event] != time:
        return {}
    file, line = replay.feed.locate(events.source[event], events.line[event])
    return {
        "event": event,
        "file": file,
        "line": line,
        "seq": None if events.seq[event] == MISSING else events.seq[event],
    }


def with_flags(replay: Replay, timeline: pd.DataFrame, checks: Sequence[UserCheck]) -> pd.DataFrame:
    """A report's timeline with the state "flagged" laid over the spans of these checks' errors."""
    if not any(len(check.flagged.start) for check in checks):
        return timeline
    first, stop = (np.concatenate(edges) for edges in zip(*(check.flagged for check in checks), strict=True))
    order = np.argsort(first)
    flagged, starts = Spans.merged(first[order], stop[order]), pd.DatetimeIndex(timeline["start"]).asi8
    last = timeline["end"].iloc[-1].value
    edges = np.unique(np.concatenate([starts, [last], *flagged]))
    start, end = edges[:-1], edges[1:]
    state = timeline["state"].cat.add_categories(FLAGGED).array.take(np.searchsorted(starts[1:], start, "right"))
    state[(start < starts[0]) | (start >= last)] = "unchecked"
    state[flagged.holds(start)] = FLAGGED
    changes = np.diff(state.codes, prepend=-1) != 0
    start, end, timestamps = start[changes], end[np.roll(changes, -1)], replay.instrument.timestamps
    columns = {"start": timestamps(start), "end": timestamps(end), "state": state[changes]}
    return pd.DataFrame(columns | {"position": replay.position_at(start)})
