"""What a panel is. Each is one file in this folder, which ends in its `PANEL`."""

from collections.abc import Callable
from dataclasses import dataclass

from tickscope.views.formatter import Formatter
from tickscope.views.frames.columns import FrameColumn
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.frames.time_window import TimeWindow
from tickscope.views.theme import Json
from tickscope.views.wording import Wording


@dataclass(frozen=True)
class Panel:
    """A panel gives plain data, which the player and the exported page both draw.

    It has either `over_time`, for which no JavaScript is needed, or `frames` and the name of a `painter`.
    """

    name: str
    """What `panels=` calls it."""
    title: Wording
    heading: Wording | None = None
    """A longer title, for where there is room."""

    over_time: Callable[[TimeWindow], Json] | None = None
    """A Plotly figure on the shared time axis. It is drawn once for each zoom, and the cursor moves over it."""
    shows_prices: bool = False
    """Whether that figure's y axis is the price, so that notes and followed orders are drawn on it."""
    height: float = 2
    """That figure's share of the height, against the other panels over time."""

    frames: Callable[[FrameBatch], FrameColumn] | None = None
    """What it shows at each of many moments, a row for each."""
    setup: Callable[[Formatter], Json] | None = None
    """What its painter needs that is the same in every frame."""
    painter: str = "over_time"
    """Which of the `PAINTERS` in player/js/view.js draws it."""

    def described(self, fmt: Formatter) -> Json:
        """What a browser needs to make the panel."""
        return {
            "name": self.name,
            "heading": fmt.choose(self.heading or self.title),
            "painter": self.painter,
            "height": self.height,
            "setup": self.setup and self.setup(fmt),
        }
