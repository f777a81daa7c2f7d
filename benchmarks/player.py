"""Frames a second in real JupyterLab: the player, against `Play` with `FigureWidget`s, and against an idle page.

    python -m benchmarks.player [EVENTS]

With every panel, the player also has three series of a user's (one of a million points) and marks; the baseline has
none. With EVENTS 0, only the player is measured, and only on the real day.

A frame is one of the browser's animation frames in which the clock shows a new time. `Play` has no back-pressure, and
too short an interval chokes it. So its interval is shortened until it falls behind, and its best rate counts.
"""

import os
import shutil
import sys
import tempfile

import pandas as pd

from benchmarks.common import real_folder, show, simulated_feed
from tests.browser.lab import Lab, chromium_browser
from tickscope.views.panels import PANELS

THREE = ("tape", "volume", "depth")
EVERY = tuple(PANELS)
START = "09:35:00"
SECONDS = 4

_OWN = """
times = pd.date_range(*day.trades["time"].iloc[[0, -1]], periods=1_000_000)
walk = pd.Series(np.random.default_rng(0).normal(size=len(times)).cumsum(), times)
own = {"series": {"OFI": "ofi", "Imbalance": "imbalance", "Walk": walk}, "marks": day.trades.nlargest(50, "qty")}
"""

_COUNT_FRAMES = """([selector, seconds]) => new Promise((done) => {
  const clock = selector && document.querySelector(selector);
  let frames = 0, shown = clock?.textContent, began;
  requestAnimationFrame(function count(now) {
    if (began && (!clock || clock.textContent !== shown)) frames++;
    shown = clock?.textContent;
    began ??= now;
    if (now - began < 1000 * seconds) requestAnimationFrame(count);
    else done(1000 * frames / (now - began));
  });
})"""


def frame_rate(page, clock=""):
    """Counted from the first new frame, so that starting up costs neither side anything."""
    if clock:
        before = page.locator(clock).inner_text()
        page.wait_for_function(
            "([clock, before]) => document.querySelector(clock).textContent !== before", arg=[clock, before]
        )
    return page.evaluate(_COUNT_FRAMES, [clock, SECONDS])


def player_rate(notebook, panels, speed):
    page, own = notebook.page, "**own" if panels == EVERY else ""
    notebook.run(f"day.player(at={START!r}, panels={panels}, speed={speed}, {own})")
    page.locator(".ts-mark").first.wait_for(state="attached")
    page.get_by_role("button", name="Play", exact=True).click()
    rate = frame_rate(page, ".ts-clock")
    page.get_by_role("button", name="Pause", exact=True).click()
    return rate


def baseline_rate(notebook, panels, speed):
    page = notebook.page
    notebook.run(f"box = baseline(day, {panels}, {START!r}, {speed}); box")
    page.wait_for_function(
        f"document.querySelectorAll('.js-plotly-plot .main-svg:first-child').length == {len(panels)}"
    )
    best, interval = 0, 90 * len(panels)
    while interval > 10:
        notebook.python(f"play = box.children[0].children[0]; play.interval = {interval}; play.playing = True")
        rate = frame_rate(page, ".baseline-clock")
        page.locator(".widget-play button").first.click()
        notebook.until("not play.playing")  # waits for its backlog
        best = max(best, rate)
        if rate < 0.8 * 1000 / interval:
            break
        interval = interval * 2 // 3
    notebook.python("ipywidgets.Widget.close_all()")
    return best


def measure(lab, browser, name, load, cases, with_baseline):
    """The player goes first, on a page that the baseline has not yet loaded down."""
    with lab.notebook(browser, width=1600, height=1200) as notebook:
        imports = "import ipywidgets, numpy as np, pandas as pd, tickscope\n"
        imports += "from benchmarks.common import *\nfrom benchmarks.player_baseline import *"
        notebook.python(f"{imports}\nday = {load}{_OWN}")
        idle = frame_rate(notebook.page)
        ours = [player_rate(notebook, *case) for case in cases]
        theirs = [baseline_rate(notebook, *case) if with_baseline else float("nan") for case in cases]
    return [
        {"day": name, "panels": len(panels), "speed": speed, "player": a, "baseline": b, "idle": idle}
        for (panels, speed), a, b in zip(cases, ours, theirs, strict=True)
    ]


def main(events=5_000_000):
    every_panel = [(EVERY, 1), (EVERY, 1000)]
    real = real_folder()
    name, load = ("600519", f"tickscope.load({str(real.resolve())!r})") if real else ("sample", "tickscope.sample()")
    if events:
        simulated_feed(events)
    executable = shutil.which(os.environ.get("TICKSCOPE_BROWSER", "chromium"))
    with tempfile.TemporaryDirectory() as folder, Lab(folder) as lab, chromium_browser(executable) as browser:
        rows = measure(lab, browser, name, load, [(THREE, 1), (THREE, 1000), *every_panel], events > 0)
        if events:
            load = f"tickscope.Day(simulated_feed({events}))"
            rows += measure(lab, browser, f"simulated, {events:,} events", load, every_panel, True)
    table = pd.DataFrame(rows).set_index(["day", "panels", "speed"])
    table["x baseline"], table["% of idle"] = table["player"] / table["baseline"], 100 * table["player"] / table["idle"]
    show("Frames a second in JupyterLab", table.round(1))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
