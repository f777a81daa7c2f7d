"""The canvas that stands in for the depth figure during fast play."""

import json

from tests.views import days
from tickscope.engine import moment_of
from tickscope.views import assets
from tickscope.views.formatter import Formatter
from tickscope.views.frames.columns import rows
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.panels import depth

_FILLED = """([figure, patch, points]) => {
  const [canvas, size] = [document.createElement("canvas"), 1000];
  sketch(canvas, { width: size, height: size }, { l: 0, r: 0, t: 0, b: 0 }, figure, patch.x, patch.y);
  const part = (value, [low, high]) => (size * (value - low)) / (high - low);
  return points.map(([price, qty]) => {
    const at = [part(price, patch.x.range), size - part(qty, patch.y.range)];
    const [red, green, , alpha] = canvas.getContext("2d").getImageData(...at, 1, 1).data;
    return alpha ? (green > red ? "bid" : "ask") : "";
  });
}"""


def test_it_fills_under_each_sides_cumulative_size_and_nowhere_else(browser):
    replay = days.lesson().replay
    now = FrameBatch(Formatter(replay), [moment_of(replay, "10:00:05")], 10)
    figure, patch = json.loads(assets.encode([depth.figure(now), *rows(depth.patches(now))]))
    expected = {
        (10.005, 750): "bid",
        (10.005, 850): "",
        (9.995, 1150): "bid",
        (9.995, 1250): "",
        (10.022, 100): "",
        (10.035, 850): "ask",
        (10.035, 950): "",
    }
    with browser.new_context() as context:
        page = context.new_page()
        page.add_script_tag(content=assets.script("panels/sketch.js"))
        assert page.evaluate(_FILLED, [figure, patch, [list(point) for point in expected]]) == list(expected.values())
