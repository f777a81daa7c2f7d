"""The table of results in a notebook. Python sorts, pages and words it; the browser draws one page."""

from importlib.resources import files
from typing import TYPE_CHECKING, Any

import anywidget
import ipywidgets
import numpy as np
import pandas as pd
import traitlets as t

from tickscope.analysis.common import length_text, whole_number
from tickscope.views.player import Player
from tickscope.views.theme import FONT

if TYPE_CHECKING:
    from tickscope.views.results import Results

_FRACTIONS = ("drop", "recovery", "passed", "degraded")
_MOMENTS = ("time", "start")


class _Table(anywidget.AnyWidget):
    _esm = (files("tickscope.views") / "results.js").read_text(encoding="utf-8")
    _css = (files("tickscope.views") / "results.css").read_text(encoding="utf-8").replace("var(--font)", FONT)
    page = t.Dict().tag(sync=True)


class ResultsBrowser(ipywidgets.VBox):
    """A sortable table above a player. After a click, `row`, `day` and `player` are what is open."""

    def __init__(self, results: "Results", rows: int, player: dict[str, Any]) -> None:
        self.row: pd.Series | None = None
        self.day: Any = None
        self.player: Player | None = None
        self._results, self._size, self._options = results, whole_number(rows, "rows"), player
        unnamed = results.index.names == [None]
        self._rows = results.reset_index(drop=unnamed or not set(results.index.names).isdisjoint(results.columns))
        self._columns = [name for name in self._rows.columns if not str(name).endswith("position")]
        self._order, self._sorted, self._first = np.arange(len(results)), (-1, False), 0
        self._opened, self._problem, self._turn = -1, "", 0
        self._table = _Table()
        self._table.on_msg(self._receive)
        super().__init__([self._table])
        self._draw()

    def sort(self, column: Any, descending: bool = False) -> None:
        """Sort as a click on a heading does. Blanks go last."""
        values = self._rows[column]
        values = values.map(str, na_action="ignore") if pd.api.types.infer_dtype(values).startswith("mixed") else values
        self._order = values.sort_values(ascending=not descending, kind="stable").index.to_numpy()
        self._sorted, self._first = (self._columns.index(column), descending), 0
        self._draw()

    def open_row(self, number: int, column: Any = None) -> None:
        """Open the player on a row, counted from 0 as the table is sorted, at the time in `column` if it holds one."""
        place = int(self._order[number])
        row = self._rows.iloc[place]
        same = self.row is not None and row[["symbol", "date"]].equals(self.row[["symbol", "date"]])
        moment = _moment(row, column)
        if same and self.player is not None:
            if moment is not None:
                self.player.seek(moment)
        else:
            day, old = self._rows.day(row), self.player
            self.player, self.day = Player(day.replay, moment, **self._options), day
            self.children = (self._table, self.player)
            if old is not None:
                old.close()
        self.row, self._opened = row, place
        self._draw()

    def close(self) -> None:
        """Remove the table and its player from the notebook."""
        for child in getattr(self, "children", ()):
            child.close()
        super().close()

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        self._problem = ""
        try:
            if message["do"] == "sort":
                name, (by, descending) = self._columns[message["column"]], self._sorted
                self.sort(name, not descending if by == message["column"] else _is_amount(self._rows[name]))
            elif message["do"] == "turn":
                last = max(len(self._order) - 1, 0) // self._size * self._size
                self._first = min(max(self._first + message["pages"] * self._size, 0), last)
            else:
                [number] = np.flatnonzero(self._order == message["row"]).tolist()
                self.open_row(number, None if message["column"] is None else self._columns[message["column"]])
        except Exception as error:  # it would otherwise show only in the server's log
            self._problem = str(error)
        self._draw()

    def _draw(self) -> None:
        places = self._order[self._first : self._first + self._size]
        shown, self._turn = self._rows.iloc[places], self._turn + 1
        cells = [_texts(shown[name], name) for name in self._columns]
        self._table.page = {
            "columns": [
                {"name": str(name), "amount": _is_amount(shown[name]), "time": _is_time(shown[name], name)}
                for name in self._columns
            ],
            "rows": [{"place": place, "cells": texts} for place, *texts in zip(places.tolist(), *cells, strict=True)],
            "sorted": list(self._sorted),
            "opened": self._opened,
            "first": self._first,
            "total": len(self._order),
            "alarm": self._results._alarm(),
            "problem": self._problem,
            "turn": self._turn,
        }

    def __repr__(self) -> str:
        return f"ResultsBrowser({len(self._order):,} rows)"


def _moment(row: pd.Series, column: Any) -> dict[str, Any] | None:
    """The clicked time, else `time` or `start`, else the row's first time; to the event if a position tells."""
    times = [name for name, value in row.items() if isinstance(value, pd.Timestamp) and name != "date"]
    name = next((name for name in (column, *_MOMENTS, *times) if name in times), None)
    if name is None:
        return {"time": row["time"]} if isinstance(row.get("time"), str) else None
    leading = next((name for name in _MOMENTS if name in times), None)
    return {"time": row[name], "position": row.get("position" if name == leading else f"{name}_position")}


def _is_amount(column: pd.Series) -> bool:
    return column.dtype.kind in "iufm"


def _is_time(column: pd.Series, name: Any) -> bool:
    return column.dtype.kind == "M" and name != "date"


def _texts(column: pd.Series, name: Any) -> list[str]:
    """Floats share their decimals, so that a column lines up."""
    decimals = 2
    if column.dtype.kind == "f":
        values = column.dropna().to_numpy(float)
        decimals = next((n for n in (2, 3) if np.allclose(values.round(n), values, rtol=1e-9, atol=0)), 4)

    def text(value: Any) -> str:
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return ""
        if isinstance(value, pd.Timestamp):
            return f"{value:%Y-%m-%d}" if name == "date" else f"{value:%H:%M:%S.%f}"[:-3]
        if isinstance(value, pd.Timedelta):
            return "−" * (value.value < 0) + length_text(abs(value))
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if isinstance(value, float | np.floating):
            tiny = 0 < abs(float(value)) < 1e-3
            return f"{value:.2%}" if name in _FRACTIONS else f"{value:.3g}" if tiny else f"{value:,.{decimals}f}"
        if isinstance(value, int | np.integer) and not str(name).endswith(("id", "seq", "line")):
            return f"{value:,}"
        return str(value)[:500]

    return [text(value) for value in column]
