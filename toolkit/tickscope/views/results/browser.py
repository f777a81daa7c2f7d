"""The table of results in a notebook. Python sorts, pages and words it; the browser draws one page."""

import contextvars
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import anywidget
import numpy as np
import pandas as pd
import traitlets

from tickscope.analysis import length_text, whole_number
from tickscope.language import Message
from tickscope.views import assets
from tickscope.views.theme import FONT

if TYPE_CHECKING:
    from tickscope.day import Day

_PERCENTAGES = ("drop", "recovery", "passed", "proved", "degraded")
"""Columns of fractions, which are shown as percentages."""
_MAIN_TIMES = ("time", "start")
"""The first of these columns that a row has is its moment, the one that its `position` belongs to."""

_YES = Message("yes", "是")
_NO = Message("no", "否")

_RANGE = Message("{first:,}–{last:,} of {total:,}", "第 {first:,}–{last:,} 行，共 {total:,} 行")
_WORDS = {
    "hint": Message(
        "Click a row to play it, a time to go there, or a heading to sort.",
        "点击一行即可回放，点击时间可跳转，点击表头可排序。",
    ),
    "empty": Message("No rows", "没有结果"),
    "previous": Message("Previous page", "上一页"),
    "next": Message("Next page", "下一页"),
    "opening": Message("Opening…", "正在打开…"),
    "gone": Message(
        "The kernel was restarted or stopped. Run this cell again to sort the table or play a row.",
        "内核已重启或停止。请重新运行此单元格，再排序或回放。",
    ),
}


class ResultsBrowser(anywidget.AnyWidget):
    """A sortable table above a player. After a click, `row`, `day` and `player` are what is open."""

    _esm = assets.script("../../results/table.js")
    _css = (files(__package__) / "table.css").read_text(encoding="utf-8").replace("var(--font)", FONT)
    _page = traitlets.Dict().tag(sync=True)
    player = anywidget.WidgetTrait().tag(sync=True)
    """The player under the table, or None."""

    def __init__(
        self,
        table: pd.DataFrame,
        load: Callable[[pd.Series], "Day"],
        failures: Sequence[str],
        page_size: int,
        player_options: Mapping[str, Any],
    ) -> None:
        self.row: pd.Series | None = None
        self.day: Day | None = None
        self._table, self._load, self._failures, self._player_options = table, load, failures, player_options
        self._columns = [name for name in table.columns if not str(name).endswith("position")]
        self._order = np.arange(len(table))  # the table's row numbers, as they are sorted on screen
        self._sort_column, self._descending = -1, False
        self._page_start, self._page_size = 0, whole_number(page_size, "rows")
        self._open_row, self._problem = -1, ""
        super().__init__()
        # A click makes a player, and marimo lets a widget be made only on behalf of a cell: the table's own.
        cell = contextvars.copy_context()
        self.on_msg(lambda _widget, message, _buffers: cell.copy().run(self._receive, message))
        self._draw()

    def sort(self, column: str, descending: bool = False) -> None:
        """Sort as a click on a heading does. Blanks go last."""
        values = self._table[column]
        if pd.api.types.infer_dtype(values).startswith("mixed"):
            values = values.map(str, na_action="ignore")
        self._order = values.sort_values(ascending=not descending, kind="stable").index.to_numpy()
        self._sort_column, self._descending, self._page_start = self._columns.index(column), descending, 0
        self._draw()

    def open_row(self, number: int, column: str | None = None) -> None:
        """Open the player on a row, counted from 0 as the table is sorted, at the time in `column` if it holds one."""
        row = self._table.iloc[self._order[number]]
        same_day = self.row is not None and row[["symbol", "date"]].equals(self.row[["symbol", "date"]])
        moment = _moment(row, column)
        if not same_day or self.player is None:
            day, old = self._load(row), self.player
            self.player, self.day = day.player(moment, **self._player_options), day
            if old is not None:
                old.close()
        elif moment is not None:
            self.player.seek(moment)
        self.player.reveal()
        self.row, self._open_row = row, int(self._order[number])
        self._draw()

    def close(self) -> None:
        """Remove the table and its player from the notebook."""
        if self.player is not None:
            self.player.close()
        super().close()

    def _receive(self, message: object) -> None:
        self._problem = ""
        try:
            match message:
                case {"do": "sort", "column": int(column)}:
                    # A first click puts the largest amounts, or the earliest text, on top. A second reverses that.
                    name, again = self._columns[column], column == self._sort_column
                    self.sort(name, not self._descending if again else _is_amount(self._table[name]))
                case {"do": "turn", "pages": int(pages)}:
                    start = self._page_start + pages * self._page_size
                    if 0 <= start < len(self._order):
                        self._page_start = start
                case {"do": "open", "row": int(row), "column": column}:
                    [number] = np.flatnonzero(self._order == row).tolist()
                    self.open_row(number, None if column is None else self._columns[column])
        except Exception as error:  # it would otherwise show only in the server's log
            self._problem = str(error)
        self._draw()
        self.send("done")

    def _draw(self) -> None:
        rows = self._order[self._page_start : self._page_start + self._page_size]
        shown = self._table.iloc[rows]
        cells = [_texts(shown[name], name) for name in self._columns]
        self._page = {
            "columns": [
                {"name": str(name), "amount": _is_amount(shown[name]), "time": _is_time(shown[name], name)}
                for name in self._columns
            ],
            "rows": [{"place": row, "cells": texts} for row, *texts in zip(rows.tolist(), *cells, strict=True)],
            "sorted": [self._sort_column, self._descending],
            "opened": self._open_row,
            "first": self._page_start,
            "total": len(self._order),
            "failures": self._failures,
            "problem": self._problem,
            "words": {name: str(message) for name, message in _WORDS.items()},
            "range": _RANGE(first=self._page_start + 1, last=self._page_start + len(rows), total=len(self._order)),
        }

    def __repr__(self) -> str:
        return f"ResultsBrowser({len(self._order):,} rows)"


def _moment(row: pd.Series, column: str | None) -> dict[str, object] | None:
    """The clicked time, else `time` or `start`, else the row's first time; to the event if a position tells."""
    times = [name for name in row.index if isinstance(row[name], pd.Timestamp) and name != "date"]
    name = next((name for name in (column, *_MAIN_TIMES, *times) if name in times), None)
    if name is None:
        return {"time": row["time"]} if isinstance(row.get("time"), str) else None
    leading = next((name for name in _MAIN_TIMES if name in times), None)
    return {"time": row[name], "position": row.get("position" if name == leading else f"{name}_position")}


def _is_amount(column: pd.Series) -> bool:
    return column.dtype.kind in "iufm"


def _is_time(column: pd.Series, name: str) -> bool:
    return column.dtype.kind == "M" and name != "date"


def _texts(column: pd.Series, name: str) -> list[str]:
    """Floats share their decimals, so that a column lines up."""
    decimals = 2
    if column.dtype.kind == "f":
        values = column.dropna().to_numpy(float)
        decimals = next((n for n in (2, 3) if np.allclose(values.round(n), values, rtol=1e-9, atol=0)), 4)

    def text(value: object) -> str:
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return ""
        if isinstance(value, pd.Timestamp):
            return f"{value:%Y-%m-%d}" if name == "date" else f"{value:%H:%M:%S.%f}"[:-3]
        if isinstance(value, pd.Timedelta):
            return f"−{length_text(-value)}" if value.value < 0 else length_text(value)
        if isinstance(value, bool | np.bool_):
            return _YES() if value else _NO()
        if isinstance(value, float | np.floating):
            if name in _PERCENTAGES:
                return f"{value:.2%}"
            return f"{value:.3g}" if 0 < abs(float(value)) < 1e-3 else f"{value:,.{decimals}f}"
        if isinstance(value, int | np.integer) and not str(name).endswith(("id", "seq", "line")):
            return f"{value:,}"
        return str(value)[:500]

    return [text(value) for value in column]
