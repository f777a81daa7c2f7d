"""What a panel is. Each of ours is one file in this folder, which ends in its `PANEL`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np
import pandas as pd

from tickscope.analysis.coverage import has_book
from tickscope.engine import Replay
from tickscope.language import Message
from tickscope.views.formatter import Formatter, number_text
from tickscope.views.frames.columns import Coded, FrameColumn
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.frames.plotly_figures import on_time_axis
from tickscope.views.frames.time_window import TimeFigure, TimeWindow
from tickscope.views.theme import Json
from tickscope.views.wording import Wording

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MOST_ROWS = 50
_Given = TypeVar("_Given")
_Made = TypeVar("_Made")

_BAD_NAME = Message("A panel's name is text, not {name!r}.", "面板名称必须是文本，不能是 {name!r}。")
_NOTHING_TO_DRAW = Message(
    "The panel {name!r} needs a function to draw it: over_time= or frames=.",
    "面板 {name!r} 需要绘图函数：over_time= 或 frames=。",
)
_NOT_A_LIST = Message(
    "The panel {name!r} must give a list with an item for each of batch.books.",
    "面板 {name!r} 必须返回列表，batch.books 的每一项对应一个元素。",
)
_FAILED = Message("The panel {name!r} failed. {kind}: {error}", "面板 {name!r} 出错。{kind}: {error}")


def always(_replay: Replay) -> bool:
    """True of any day."""
    return True


def never(_replay: Replay) -> bool:
    """True of no day."""
    return False


@dataclass(frozen=True, eq=False)
class Panel:
    """One panel of the player. Pass it in `panels=` to `day.player` or `case.export`, or to `day.plot.panel`.

    A chart over time has `over_time`. A table that changes with the book has `frames`. Neither needs JavaScript.
    """

    name: str
    """What `panels=` calls it."""
    title: str | Wording = ""
    """Text, or a pair of English and Chinese. By default, the name."""
    heading: str | Wording = ""
    """A longer title, for where there is room."""
    _: KW_ONLY

    over_time: "Callable[[TimeWindow], Figure | Json] | None" = None
    """Gives a Plotly figure whose x values are times. It is drawn once for each zoom, and the cursor moves over it."""
    readout: Callable[[FrameBatch], Mapping[str, FrameColumn]] | None = None
    """Gives what that figure's legend says at the cursor: for each label, a value at each moment of the batch."""
    shows_prices: bool = False
    """Whether that figure's y axis is the price, so that notes, marks and followed orders are drawn on it."""
    height: float = 2
    """That figure's share of the height, against the other panels over time."""

    frames: Callable[[FrameBatch], FrameColumn] | None = None
    """Gives what it shows at each moment of the batch. Without a `painter`, that is a DataFrame or a list of rows."""
    painter: str = ""
    """Which of the `PAINTERS` in player/js/view.js draws it, if not the one for any chart or any table."""
    setup: Callable[[Formatter], Json] | None = None
    """Gives what its painter needs that is the same in every frame."""

    order: int = 70
    """Panels are laid out by this number, lowest first."""
    fills: Callable[[Replay], bool] = always
    """Whether a day's data can fill it."""
    opens: Callable[[Replay], bool] = never
    """Whether a day's player shows it by default."""
    sets: tuple[str, ...] = ()
    """The named sets of panels that it belongs to, besides "all"."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise ValueError(_BAD_NAME(name=self.name))
        if not callable(self.over_time or self.frames):
            raise ValueError(_NOTHING_TO_DRAW(name=self.name))

    def described(self, fmt: Formatter) -> Json:
        """What a browser needs to make the panel."""
        return {
            "name": self.name,
            "heading": fmt.choose(self.heading or self.title or self.name),
            "painter": self.painter or ("over_time" if self.over_time else "table"),
            "height": self.height,
            "setup": self.setup and self.setup(fmt),
        }

    def figure(self, window: TimeWindow) -> Json:
        """What `over_time` gives, on the player's time axis."""
        assert self.over_time
        drawn = self._run(self.over_time, window)
        return drawn if isinstance(drawn, TimeFigure) else self._run(lambda it: on_time_axis(it, window), drawn)

    def shown_at(self, batch: FrameBatch) -> FrameColumn:
        """What `frames` gives, as its painter takes it."""
        assert self.frames
        shown = self._run(self.frames, batch)
        return shown if self.painter else self._run(lambda it: list(map(_table, it)), self._one_each(shown, batch))

    def read_at(self, batch: FrameBatch) -> dict[str, FrameColumn]:
        """What `readout` gives, as text."""
        values = self._run(self.readout, batch) if self.readout else {}
        return {
            str(label): column if isinstance(column, Coded) else list(map(_text, self._one_each(column, batch)))
            for label, column in values.items()
        }

    def _one_each(self, values: object, batch: FrameBatch) -> list[object]:
        if not isinstance(values, list | np.ndarray | pd.Series) or len(values) != batch.count:
            raise ValueError(_NOT_A_LIST(name=self.name))
        return list(values)

    def _run(self, draw: Callable[[_Given], _Made], given: _Given) -> _Made:
        """The player shows only an error's last line, so that must say which panel it came from."""
        try:
            return draw(given)
        except Exception as error:
            raise RuntimeError(_FAILED(name=self.name, kind=type(error).__name__, error=error)) from error


def has_depth(replay: Replay) -> bool:
    """Whether the data shows a book beyond its best level."""
    return has_book(replay) and (replay.rebuilt or replay.snapshots.depth > 1)


def _table(table: object) -> Json:
    """A DataFrame or a list of rows as text, for the painter of tables."""
    head, body = [], cast(Iterable[object], table)
    if isinstance(table, pd.DataFrame):
        head, body = list(map(str, table.columns)), table[:_MOST_ROWS].itertuples(index=False)
    cells = [list(map(_text, row if isinstance(row, list | tuple) else [row])) for row in list(body)[:_MOST_ROWS]]
    return {"head": head, "rows": cells}


def _text(value: object) -> str:
    if value is None or value is pd.NA:
        return "–"
    return number_text(cast(float, value)) if pd.api.types.is_float(value) else str(value)
