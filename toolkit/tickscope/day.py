"""The facade: one day of one instrument. It delegates and computes nothing."""

import datetime as dt
from collections.abc import Callable
from importlib import import_module
from os import PathLike
from pathlib import Path
from types import MethodType
from typing import TYPE_CHECKING, Any

import pandas as pd

from tickscope.engine import Book, Cursor, OnFault, Replay, When, moment_of, orders_table, per_day, rebuild, tables
from tickscope.model import Feed

if TYPE_CHECKING:
    from tickscope.views.plots import Plots


class _Method:
    """A function of a replay as a method of its day, with that function's own signature and docstring.

    It is imported on first use, so that a script that draws nothing does not pay for Plotly or widgets.
    """

    def __init__(self, module: str, name: str) -> None:
        self._module, self._name = module, name

    def __get__(self, day: "Day | None", owner: type) -> Callable[..., Any]:
        function = getattr(import_module(f"tickscope.{self._module}"), self._name)
        return function if day is None else MethodType(function, day.replay)


class Day:
    """One instrument's day, rebuilt. It never changes; each cursor and player has its own position in it."""

    check = _Method("views.report", "check")
    baseline = _Method("checks.baseline", "save")
    verify = _Method("checks.baseline", "verify")
    player = _Method("views.player", "Player")
    metrics = _Method("analysis", "metrics")
    limit_queues = _Method("analysis", "limit_queues")
    dives = _Method("analysis", "find_dives")
    anatomy = _Method("views.research", "anatomy")
    order = _Method("views.research", "order")
    what_if = _Method("views.research", "what_if")
    case = _Method("views.case", "open_case")
    _repr_html_ = _Method("views.card", "card_html")

    def __init__(self, feed: Feed, on_fault: OnFault = "repair") -> None:
        self.replay: Replay = rebuild(feed, on_fault)
        if on_fault == "raise":
            self.check().raise_first_error()

    @property
    def symbol(self) -> str:
        """The instrument's code, without a venue."""
        return self.replay.instrument.symbol

    @property
    def date(self) -> dt.date | None:
        """The trading date; None if the files do not say and `date=` was not given."""
        return self.replay.instrument.date

    @property
    def digest(self) -> str:
        """A fingerprint of all that the replay did, the same on any machine and from any layout's files."""
        return self.replay.digest

    @property
    def events(self) -> pd.DataFrame:
        """Every order, trade, cancel and status in replay order, with the `snapshot` and `step` that it belongs to."""
        return self._table(tables.events_table)

    @property
    def trades(self) -> pd.DataFrame:
        """Every trade. `side` is the aggressor, and is missing in an auction."""
        return self._table(tables.trades_table)

    @property
    def orders(self) -> pd.DataFrame:
        """Every order at its full size, and how it ended. `inferred` marks those recovered from their fills."""
        return self._table(orders_table)

    @property
    def snapshots(self) -> pd.DataFrame:
        """The exchange's snapshots, each with the `verdict` of comparing it with the rebuild."""
        return self._table(tables.snapshots_table)

    def _table(self, build: Callable[[Replay], pd.DataFrame]) -> pd.DataFrame:
        """A copy of a table that is built once, so that nothing a user does to it can change a later answer."""
        return per_day(build)(self.replay).copy()

    def book(self, t: When) -> Book:
        """The book after the last event stamped at or before `t`, such as "10:31:05.120".

        `t` may also be a timestamp, or a row of any of this day's tables, which is exact to the event.
        """
        return Book(self.replay, moment_of(self.replay, t))

    def depth(self, levels: int = 10, every: str | dt.timedelta | None = "3s") -> pd.DataFrame:
        """The best `levels` of both sides, on a grid of times that skips breaks.

        `every=None` gives a row after each step, and `every="event"` one after each event, which joins with `trades`
        and `events` on `position`. No row shows anything that came after it.
        """
        return tables.depth_table(self.replay, levels, every)

    def cursor(self) -> Cursor:
        """A position at the day's start that can `step`, go `back`, `seek`, `run_to` and `play`."""
        return Cursor(self.replay)

    def rebuild(self, on_fault: OnFault) -> "Day":
        """The same data rebuilt with another choice of what happens on a fault: "repair", "mark" or "raise"."""
        return Day(self.replay.feed, on_fault)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> Path:
        """Write `events.csv` and `snapshots.csv` in the native layout, from which `load` gives the same day again.

        Different files of those names are replaced only with `overwrite=True`. A folder that holds other market data
        is refused, since loading it would mix the two.
        """
        from tickscope.writers.native import save_native

        return save_native(self.replay.feed, folder, overwrite=overwrite)

    @property
    def plot(self) -> "Plots":
        """The player's panels as plain Plotly figures: `day.plot.depth(t)`, `.tape()`, `.heatmap()` and more."""
        from tickscope.views.plots import Plots

        return Plots(self.replay)

    def __repr__(self) -> str:
        from tickscope.views.card import card_text

        return card_text(self.replay)
