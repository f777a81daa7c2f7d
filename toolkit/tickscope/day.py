"""The facade: one day of one instrument. It delegates and computes nothing.

Views are imported where they are used, so that a script that draws nothing does not pay for Plotly or widgets.
"""

from __future__ import annotations

import datetime as dt
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tickscope.checks import baseline, run_checks
from tickscope.engine import Book, Cursor, OnFault, Replay, rebuild, tables
from tickscope.engine.moments import When, moment_of
from tickscope.engine.orders import orders_table
from tickscope.model import Feed

if TYPE_CHECKING:
    from tickscope.views.report import ReportView


class Day:
    """One instrument's day, rebuilt. It never changes; each cursor and player has its own position in it."""

    def __init__(self, feed: Feed, on_fault: OnFault = "repair") -> None:
        self.replay: Replay = rebuild(feed, on_fault)
        if on_fault == "raise":
            run_checks(self.replay).raise_first_error()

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

    @cached_property
    def _tables(self) -> dict[Any, pd.DataFrame]:
        return {}

    def _table(self, build: Any) -> pd.DataFrame:
        if build not in self._tables:
            self._tables[build] = build(self.replay)
        return self._tables[build].copy(deep=False)

    def book(self, t: When) -> Book:
        """The book after the last event stamped at or before `t`, such as "10:31:05.120".

        `t` may also be a timestamp, or a row of any of this day's tables, which is exact to the event.
        """
        return Book(self.replay, moment_of(self.replay, t))

    def depth(self, levels: int = 10, every: str | dt.timedelta | None = "3s") -> pd.DataFrame:
        """The best `levels` of both sides on a grid of times that skips breaks; `every=None` gives a row per event."""
        return tables.depth_table(self.replay, levels, every)

    def cursor(self) -> Cursor:
        """A position at the day's start that can `step`, go `back`, `seek`, `run_to` and `play`."""
        return Cursor(self.replay)

    def save(self, folder: str | PathLike[str], **options: Any) -> Path:
        from tickscope.readers import save_native

        return save_native(self.replay.feed, folder, **options)

    def check(self, tolerance: int = 0) -> ReportView:
        """Check the rebuild against every snapshot, and the events against each other.

        The report has `ok`, `health`, `summary`, `findings`, `by_snapshot`, `timeline` and `explain(finding)`.
        A level's size may be off by `tolerance` shares, such as one lot, without failing `book`.
        """
        from tickscope.views.report import ReportView

        return ReportView(self.replay, tolerance)

    def baseline(self, path: str | PathLike[str] | None = None, *, overwrite: bool = False) -> Path:
        """Save a small file that records the input, the rules, the check and the replay's digest, for `verify`.

        Returns its path, by default SYMBOL_DATE.baseline.json. A different baseline is kept unless `overwrite`.
        """
        return baseline.save(self.replay, path, overwrite)

    def verify(self, path: str | PathLike[str] | None = None) -> baseline.Verification:
        """Compare this day with a saved `baseline`. The result has `ok`, `changed` and a `table` of both values."""
        return baseline.verify(self.replay, path)

    def player(self, **options: Any) -> Any:
        from tickscope.views.player import Player

        return Player(self.replay, **options)

    @property
    def plot(self) -> Any:
        from tickscope.views.plots import Plots

        return Plots(self.replay)

    def metrics(self, *args: Any, **options: Any) -> Any:
        from tickscope.analysis import metrics

        return metrics(self.replay, *args, **options)

    def limit_queues(self, *args: Any, **options: Any) -> Any:
        from tickscope.analysis import limit_queues

        return limit_queues(self.replay, *args, **options)

    def dives(self, *args: Any, **options: Any) -> Any:
        from tickscope.analysis import dives

        return dives(self.replay, *args, **options)

    def anatomy(self, *args: Any, **options: Any) -> Any:
        from tickscope.views.research import anatomy

        return anatomy(self.replay, *args, **options)

    def order(self, *args: Any, **options: Any) -> Any:
        from tickscope.views.research import order

        return order(self.replay, *args, **options)

    def what_if(self, *args: Any, **options: Any) -> Any:
        from tickscope.views.research import what_if

        return what_if(self.replay, *args, **options)

    def case(self, path: str | PathLike[str], **options: Any) -> Any:
        from tickscope.views.case import open_case

        return open_case(self.replay, path, **options)

    def __repr__(self) -> str:
        from tickscope.views.card import card_text

        return card_text(self.replay)

    def _repr_html_(self) -> str:
        from tickscope.views.card import card_html

        return card_html(self.replay)
