"""Users' marks: moments with labels, to click on and to step through."""

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from tickscope.engine import Moment, Replay
from tickscope.engine.query.moments import Time
from tickscope.model import Array
from tickscope.views import theme
from tickscope.views.frames.columns import FrameColumn, coded
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.frames.row_times import RowTimes
from tickscope.views.frames.time_window import TimeWindow, legend_entry
from tickscope.views.theme import Json

GivenMarks: TypeAlias = pd.DataFrame | pd.Series | Mapping[Time, str] | Iterable[Time] | Time
"""A table with times, and maybe a `label` and a `price`; labels or True and False by time; or just times."""

_LABEL_COLUMNS = ("label", "text", "message", "name", "pattern", "kind")
_FEW = 12
"""Up to so many marks in view have their labels written beside them."""


@dataclass(frozen=True, eq=False)
class Marks:
    at: RowTimes
    label: Array
    price: Array
    """In currency; NaN for the last price."""

    @classmethod
    def of(cls, replay: Replay, given: GivenMarks) -> "Marks":
        table = _as_table(given)
        at = RowTimes.of(replay, table, "marks")
        column = next((name for name in _LABEL_COLUMNS if name in table), None)
        label = np.full(len(table), "", object) if column is None else table[column].to_numpy(object, na_value="")
        price = pd.to_numeric(table["price"]).to_numpy(float, na_value=np.nan) if "price" in table else np.nan
        return cls(at, label[at.row], np.broadcast_to(price, len(table))[at.row])

    def moment(self, index: int) -> Moment:
        return Moment(int(self.at.time[index]), int(self.at.position[index]))

    def moved(self, now: Moment, count: int) -> Moment:
        """The `count`th mark after `now`, or before it if that is negative; the furthest, if there are fewer."""
        if count >= 0:
            onward = range(int(self.at.known(*now)), len(self.label))
        else:
            before = max(self.at.time.searchsorted(now.time), self.at.position.searchsorted(now.position))
            onward = range(int(before))[::-1]
        passed = onward[: abs(count)]
        return self.moment(passed[-1]) if passed else now

    def in_view(self, window: TimeWindow, columns: int) -> tuple[Array, Array]:
        """The marks to draw, and how many each stands for. Where they are too many, a column shows its first."""
        stop = int(self.at.known(window.stop, window.position))
        first = min(int(self.at.time.searchsorted(window.start)), stop)
        starts = window.column_starts(self.at.time[first:stop], columns, few=2 * columns)
        return first + starts, np.diff(starts, append=stop - first)

    def trace(self, window: TimeWindow, heights: list[float], on_prices: bool, labelled: bool) -> Json:
        """Markers at their prices, kept within the axis's `heights`; on a chart of anything else, along its top."""
        fmt, replay, (shown, counts) = window.fmt, window.replay, self.in_view(window, window.columns // 3)
        time, position, (low, high) = self.at.time[shown], self.at.position[shown], heights
        last = window.currency(replay.auctions.reference_price(position))
        price = np.where(np.isfinite(self.price[shown]), self.price[shown], last)
        labels = [_short(each, 24) if labelled and len(shown) <= _FEW else "" for each in self.label[shown]]
        height = np.clip(price, low, high) if on_prices else np.full(len(shown), high - (high - low) / 8)
        vertical = np.where(height < (low + high) / 2, "top", "bottom")  # labels go towards the middle
        halo = ", ".join([f"0 0 3px {fmt.colours.paper}"] * 4)  # so that a label can be read over a line
        outline = {"width": 1.5, "color": fmt.colours.paper}
        entry = legend_entry(fmt.say("marks"), "●", fmt.colours.mark)
        entry["meta"]["seeks"] = True  # to the `t` and `p` in customdata
        return {
            **entry,
            "x": window.x(time),
            "y": height,
            "customdata": np.column_stack([time - fmt.origin, position]).tolist(),
            "mode": "markers+text",
            "text": list(map(theme.plain, labels)),
            "textposition": np.char.add(
                vertical, np.where(time < (window.start + window.end) // 2, " right", " left")
            ).tolist(),
            "textfont": {"color": fmt.colours.mark, "size": 11, "shadow": halo},
            "marker": {"size": 10, "color": fmt.colours.mark, "line": outline},
            "hovertext": [theme.plain(textwrap.fill(each, 48)) for each in self._texts(window, shown, counts)],
            "hoverinfo": "text",
        }

    def on_seek_bar(self, window: TimeWindow) -> list[Json]:
        shown, counts = self.in_view(window, 75)
        return [
            {"kind": "own", "t": moment.time - window.fmt.origin, "p": moment.position, "label": text}
            for moment, text in zip(map(self.moment, shown), self._texts(window, shown, counts), strict=True)
        ]

    def readout(self, batch: FrameBatch) -> FrameColumn:
        """The latest mark at each moment."""
        known = self.at.known(batch.time, batch.position)
        after_floor = known > self.at.position.searchsorted(batch.floor)
        return coded(lambda count: self._text(batch.replay, count - 1, 60), known, where=after_floor)

    def _text(self, replay: Replay, index: int, length: int) -> str:
        return f"{replay.instrument.clock_text(self.at.time[index])} {_short(self.label[index], length)}".strip()

    def _texts(self, window: TimeWindow, shown: Array, counts: Array) -> list[str]:
        return [
            self._text(window.replay, index, 240) + (window.fmt.say("and_more", count=count - 1) if count > 1 else "")
            for index, count in zip(shown.tolist(), counts.tolist(), strict=True)
        ]


def _short(label: object, length: int) -> str:
    text = " ".join(str(label).split())
    return text if len(text) <= length else text[: length - 1] + "…"


def _as_table(given: GivenMarks) -> pd.DataFrame:
    if isinstance(given, pd.DataFrame):
        return given
    if isinstance(given, Mapping):
        return pd.DataFrame({"label": list(given.values())}, index=list(given))
    if not isinstance(given, pd.Series):
        return pd.DataFrame(
            index=list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        )
    if given.index.inferred_type == "string" and ("time" in given or "start" in given):  # one row of a table
        return pd.DataFrame([given])
    if given.dtype.kind == "b":
        return pd.DataFrame({"label": str(given.name or "")}, index=given.index[given.fillna(False)])
    if given.dtype.kind == "M" or given.index.dtype.kind == "i":  # a column of times
        return pd.DataFrame(index=pd.Index(given))
    return given.dropna().to_frame("label")
