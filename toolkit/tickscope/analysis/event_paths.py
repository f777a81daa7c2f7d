"""One day's part of an event study: what was so at fixed offsets from each of its events."""

import numpy as np
import pandas as pd

from tickscope.analysis.coverage import has_book, notes_that_apply, with_notes
from tickscope.analysis.quotes import last_price
from tickscope.analysis.steps import continuous
from tickscope.analysis.tables.metrics import metrics
from tickscope.engine import Moments, Replay, given_moments, instants, sample_moments, time_column
from tickscope.language import Message
from tickscope.model import SECOND, Array, Phase

_USUAL_STEP = 10
"""Seconds between the samples that a day's mean depth and cancels are taken from."""
_NOT_MEASURES = ("position", "degraded")

_NO_BOOK = Message(
    "Days without a book are left out of spread, depth and cancels.", "没有订单簿的交易日不计入价差、深度和撤单。"
)
_NO_ORDERS = Message("Days without orders are left out of cancels.", "没有逐笔委托的交易日不计入撤单。")

_NOT_A_TABLE = Message(
    "fn must return a DataFrame with a `time` column, not {kind}.",
    "fn 必须返回带 `time` 列的 DataFrame，不能是 {kind}。",
)
_NAME_TAKEN = Message("fn's table may not have a column named {name!r}.", "fn 返回的表格不能有名为 {name!r} 的列。")
_NO_NUMBERS = Message("fn's table has no column of numbers to average.", "fn 返回的表格没有可求平均的数值列。")


def event_paths(replay: Replay, events: pd.DataFrame, offsets: Array, step: int, table: object = None) -> pd.DataFrame:
    """A row for each `event` and `offset`, with the usual measures or else the numbers of a user's table.

    The offsets ascend by `step` nanoseconds and include 0, which is exact to the event.
    """
    at, exact, labels = given_moments(replay, events)
    # One more offset in front gives the first one a stretch to sum over.
    wider = np.append(offsets[0] - step, offsets)
    time = at[:, None] + wider
    in_data = (replay.span[0] <= time) & (time <= replay.span[1])
    if table is None:
        position, own = replay.position_at(time), exact[:, None]
        position = np.select([wider < 0, wider > 0], [np.minimum(position, own), np.maximum(position, own)], own)
        measures, shown = _usual_measures(replay, time, position, exact, step), continuous(replay, time)
        notes = notes_that_apply({_NO_BOOK: not has_book(replay), _NO_ORDERS: not replay.has_orders})
    else:
        breaks = (Phase.PRE_OPEN, Phase.PAUSE, Phase.LUNCH, Phase.CLOSED)
        in_break = np.isin(replay.market.phases.at(time), breaks) & np.isin(replay.market.phases.at(time - 1), breaks)
        measures, shown, notes = _latest_values(replay, table, time), ~in_break, []
    columns = {name: np.where(shown & in_data, values, np.nan)[:, 1:].ravel() for name, values in measures.items()}
    index = {"event": np.repeat(labels, len(offsets)), "offset": np.tile(offsets, len(at)).view("m8[ns]")}
    return with_notes(pd.DataFrame(columns | index), notes)


def _usual_measures(replay: Replay, time: Array, position: Array, event: Array, step: int) -> dict[str, Array]:
    """Each is in a unit that stocks share. The arrays have a row for each event and a column for each offset."""
    order = np.lexsort((time.ravel(), position.ravel()))
    found = _metrics(replay, Moments(time.ravel()[order], position.ravel()[order], int(time.min())))
    usual, rank = _metrics(replay, sample_moments(replay, f"{_USUAL_STEP}s")), np.argsort(order).reshape(time.shape)
    measures = {
        "price": last_price(replay, position) / last_price(replay, event)[:, None] - 1,
        "spread": (found["spread"] / found["mid"]).to_numpy()[rank],
    }
    with np.errstate(invalid="ignore", divide="ignore"):
        for name in ("bid_depth", "ask_depth"):
            depth, mean = found[name].fillna(0), usual[name][usual["phase"] == "continuous"].fillna(0).mean()
            measures[name] = depth.to_numpy()[rank] / mean
        for name in ("bid_cancelled", "ask_cancelled"):
            # The rows of overlapping events lie among each other, so a path's flow is the change in a running total.
            cancelled = np.diff(found[name].fillna(0).cumsum().to_numpy()[rank], prepend=np.nan)
            mean = usual[name].mean() * step / (_USUAL_STEP * SECOND)
            measures[name] = np.where(continuous(replay, time - step), cancelled / mean, np.nan)
    return measures


def _metrics(replay: Replay, moments: Moments) -> pd.DataFrame:
    """The sizes and the horizon are those of columns that a study does not read."""
    return metrics(replay, moments, levels=5, sizes=(1, 2, 3), horizon="1s", limits=None)


def _latest_values(replay: Replay, table: object, time: Array) -> dict[str, Array]:
    """Each number in the last row of a user's table at or before each time."""
    if not isinstance(table, pd.DataFrame | pd.Series):
        raise TypeError(_NOT_A_TABLE(kind=type(table).__name__))
    rows = table.to_frame(table.name or "value") if isinstance(table, pd.Series) else table
    stamps = instants(replay, time_column(rows))
    order = np.argsort(stamps, kind="stable")
    count = np.searchsorted(stamps[order], time, "right")
    names = [name for name in rows if rows[name].dtype.kind in "biuf" and name not in _NOT_MEASURES]
    if taken := {"event", "offset"}.intersection(names):
        raise ValueError(_NAME_TAKEN(name=taken.pop()))
    if not names and len(rows):
        raise ValueError(_NO_NUMBERS())
    return {str(name): np.append(np.nan, rows[name].to_numpy(float, na_value=np.nan)[order])[count] for name in names}
