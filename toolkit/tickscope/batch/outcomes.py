"""What comes of each day: rows or a failure, and the tables that join them."""

import re
import traceback
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd

from tickscope.language import Message, Text, translated, using
from tickscope.model import DataError
from tickscope.readers import SymbolDay

T = TypeVar("T")
_NAMED = 5
"""How many failed days a message names."""

_ALL_FAILED = Message("Every day failed:", "全部数据都处理失败：")
_FIRST_TRACE = Message("\nThe first of them:\n{trace}", "\n其中第一个：\n{trace}")
_SAME_NAME = Message("fn gave two columns named {name!r}", "fn 返回的结果中有两列都叫 {name!r}")
_BAD_RESULT = Message(
    "fn must return a DataFrame, a dict, a Series, one value or None, not {kind}",
    "fn 必须返回 DataFrame、dict、Series、单个值或 None，不能是 {kind}",
)
_MORE = Message("and {count:,} more", "另有 {count:,} 份")
_SOME_FAILED = Message("{count:,} of {total:,} days {what}:", "{count:,} 份单日数据（共 {total:,} 份）{what}：")

_FAILED = Message("{symbol}{date}: {cause}", "{symbol}{date}：{cause}")
_ALL_SYMBOLS, _ON = Message("all symbols", "全部证券"), Message(" on {date:%Y-%m-%d}", " {date:%Y-%m-%d}")


class FailedDaysWarning(UserWarning):
    """Some days are missing from a result. Make it an error with `warnings.simplefilter("error", ...)`."""


@dataclass(frozen=True)
class Failure:
    """Why a day gave no result. Unlike an exception, it can always be sent between processes."""

    cause: str
    """In English where the data is at fault, since a store keeps it."""
    trace: str = ""
    """Empty where the data is at fault, not the code."""
    error: DataError | None = None
    """The error to raise if every day fails for this one cause."""

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        if isinstance(error, DataError):
            with using("en"):
                return cls(str(error), error=DataError(error.message, error.file, error.line, error.column))
        return cls(f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error)))


DayResult: TypeAlias = pd.DataFrame | Failure | None


def with_progress(
    items: Iterable[T], label: str, shown: bool, unit: str = "day", total: int | None = None
) -> Iterable[T]:
    """The same items, counted by a bar once they have taken two seconds."""
    from tqdm.auto import tqdm

    return tqdm(items, label, total, leave=False, unit=unit, delay=2, disable=not shown)


def all_failed(failures: Mapping[SymbolDay, Failure]) -> Exception:
    """The error to raise when there is no result to give."""
    first = failures[in_order(failures)[0]]
    if first.error and len({failure.cause for failure in failures.values()}) == 1:
        return first.error
    lines = [_ALL_FAILED(), *failures_text(failures_table(failures))]
    if not first.trace:
        return DataError("\n  ".join(lines))
    error = RuntimeError("\n  ".join(lines))
    error.add_note(_FIRST_TRACE(trace=first.trace))
    return error


def as_rows(result: object) -> pd.DataFrame | None:
    """A table from what a scan's function gave. A dict, a Series, a named tuple or a single value is one row."""
    if result is None:
        return None
    if isinstance(result, pd.DataFrame):
        numbered = result.index.names == [None] and pd.api.types.is_integer_dtype(result.index)
        repeated = all(name in result.columns for name in result.index.names)
        table = pd.DataFrame(result).reset_index(drop=numbered or repeated)
        if table.columns.nlevels > 1:
            table.columns = ["_".join(str(part) for part in name if part != "") for name in table.columns]
        if table.columns.has_duplicates:
            raise ValueError(_SAME_NAME(name=table.columns[table.columns.duplicated()][0]))
        table.attrs = result.attrs
        return table
    if hasattr(result, "_asdict"):
        result = result._asdict()
    if isinstance(result, Mapping | pd.Series):
        return pd.DataFrame([dict(result)])
    if pd.api.types.is_scalar(result):
        return pd.DataFrame({"value": [result]})
    raise TypeError(_BAD_RESULT(kind=type(result).__name__))


def in_order(days: Iterable[SymbolDay]) -> list[SymbolDay]:
    """By date, and then by symbol."""
    return sorted(days, key=lambda day: (str(day.date), day.symbol))


def labels(days: list[SymbolDay]) -> pd.DataFrame:
    """The `symbol` and `date` columns that every result starts with."""
    dates = np.array([day.date for day in days], "datetime64[D]").astype("datetime64[s]")
    return pd.DataFrame({"symbol": pd.array([day.symbol or None for day in days], "str"), "date": dates})


def joined(tables: Mapping[SymbolDay, pd.DataFrame]) -> pd.DataFrame:
    """One table, by date and symbol. A `symbol` or `date` of the function's own stays only where it says more."""
    # An empty table's columns often have no proper types, so it counts only if all are empty.
    days = in_order(day for day, table in tables.items() if len(table)) or in_order(tables)[:1]
    rows = pd.concat([tables[day] for day in days], ignore_index=True) if days else pd.DataFrame()
    front = labels(days).iloc[np.repeat(np.arange(len(days)), [len(tables[day]) for day in days])]
    front = front.reset_index(drop=True)
    for name in front.columns.intersection(rows.columns):
        same = (rows[name].astype(str) == front[name].astype(str)).all()
        rows = rows.drop(columns=name) if same else rows.rename(columns={name: f"fn_{name}"})
    return pd.concat([front, rows], axis=1)


def notes_of(tables: Iterable[pd.DataFrame]) -> list[str]:
    """What any of these tables says that its data could not show, each sentence once."""
    return list(dict.fromkeys(str(note) for table in tables for note in table.attrs.get("notes", ())))


def failures_table(failures: Mapping[SymbolDay, Failure]) -> pd.DataFrame:
    days = in_order(failures)
    causes, traces = ([getattr(failures[day], name) for day in days] for name in ("cause", "trace"))
    return labels(days).assign(cause=pd.array(causes, "str"), traceback=pd.array(traces, "str"))


def failures_text(failed: pd.DataFrame, most: int = _NAMED) -> list[str]:
    """A line for each of the first few rows that have a `symbol`, a `date` and a `cause`."""
    lines = [
        _FAILED(
            symbol=_ALL_SYMBOLS if pd.isna(symbol) else symbol,
            date="" if pd.isna(date) else _ON(date=date),
            cause=_shown(cause),
        )
        for symbol, date, cause in failed[["symbol", "date", "cause"]][:most].itertuples(index=False)
    ]
    return lines if len(failed) <= most else [*lines, _MORE(count=len(failed) - most)]


def _shown(cause: str) -> Text:
    """A cause for people. That of a `DataError` may start with its file and line."""
    text, place = translated(cause), re.fullmatch(r"(.+?)(?:, line ([1-9]\d*))?: (.*)", cause, re.DOTALL)
    if isinstance(text, Message) or not place:
        return text
    return str(DataError(place[3], place[1], int(place[2] or 0)))


def warn_of(failed: pd.DataFrame, total: int, what: str) -> None:
    """Warn at the line that called the public function."""
    if len(failed):
        message = "\n  ".join([_SOME_FAILED(count=len(failed), total=total, what=what), *failures_text(failed)])
        warnings.warn(message, FailedDaysWarning, stacklevel=3)
