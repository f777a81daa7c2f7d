"""A small picture of a player, which a saved notebook shows when it has no kernel."""

import base64
import zlib

import numpy as np
from markupsafe import Markup

from tickscope.engine import Moment
from tickscope.model import Array
from tickscope.views.frames.columns import rows
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.frames.header import headers
from tickscope.views.frames.time_window import TimeWindow
from tickscope.views.pages import render
from tickscope.views.panels.ladder import rungs
from tickscope.views.scene import Scene
from tickscope.views.theme import FONT

_CHART_WIDTH, _CHART_HEIGHT = 434, 178


def as_still(html: str) -> tuple[str, str]:
    """Wrap safe HTML that stands in for the widget in the next output. Also gives the class by which that hides it."""
    name = f"ts-still-{zlib.crc32(html.encode()):08x}"
    return str(render("player/stand_in.html", name=name, content=Markup(html))), name


def still_image(scene: Scene, moment: Moment, span: tuple[int, int] | None = None) -> str:
    """The picture as an image, which even an untrusted notebook shows."""
    data = base64.b64encode(still_svg(scene, moment, span).encode()).decode()
    return render("player/still.html", alt=scene.fmt.say("still"), data=data)


def still_svg(scene: Scene, moment: Moment, span: tuple[int, int] | None = None) -> str:
    """The header, the price over `span` with the cursor, and five levels of the ladder."""
    fmt, tape = scene.fmt, scene.fmt.replay.tape
    batch, window = FrameBatch(fmt, [moment], levels=5), TimeWindow(fmt, span, moment if scene.teaching else None)
    first, last = scene.clock.played(np.array([window.start, window.end]))

    def across(times: Array) -> Array:
        return _CHART_WIDTH * np.clip((scene.clock.played(times) - first) / max(last - first, 1), 0, 1)

    low, high = window.traded_range or (0, 0)
    prints = window.turning_points(_CHART_WIDTH // 2)
    down = _CHART_HEIGHT * (1 - (tape.price[prints] - low) / max(high - low, 1))
    return render(
        "player/still.svg",
        fmt=fmt,
        font=FONT,
        moment=moment,
        window=window,
        header=rows(headers(batch))[0],
        rungs=rows(rungs(batch))[0],
        chart={"width": _CHART_WIDTH, "height": _CHART_HEIGHT, "cursor": int(across(batch.time)[0])},
        points=np.column_stack([across(tape.time[prints]), down]).round().astype(int).ravel().tolist(),
    )
