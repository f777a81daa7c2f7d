"""The trading player in real JupyterLab at 1280 by 720: from a click to its order on screen, and frames a second.

python -m benchmarks.trading
"""

import os
import shutil
import statistics
import tempfile

import pandas as pd

from benchmarks.common import real_folder, show
from benchmarks.player import frame_rate
from tests.browser import screen
from tests.browser.lab import Lab, chromium_browser

_CLICK = """async (root, rank) => {
  const shown = () => root.querySelectorAll(".ts-own:not([hidden])").length;
  const [before, began] = [shown(), performance.now()];
  root.querySelectorAll(".ts-rungs.ts-buy > *")[rank].dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
  while (shown() === before) await new Promise(requestAnimationFrame);
  return performance.now() - began;
}"""


def playing_rate(shown):
    shown.button("Play").click()
    rate = frame_rate(shown.page, ".ts-clock")
    shown.button("Pause").click()
    return rate


def measure(notebook, at, speed):
    """The ordinary player, with the same panels and the future hidden too, is there for comparison."""
    shown = screen.show(notebook, f"day.player({at!r}, teaching=True, panels='tape ladder', speed={speed})")
    shown.figure("tape")
    ordinary = playing_rate(shown)
    shown = screen.show(notebook, f"player = day.player({at!r}, trading=True, speed={speed}); player")
    shown.figure("tape")
    clicks = [shown.root.evaluate(_CLICK, rank) for rank in range(7)]
    rates = {"frames a second": playing_rate(shown), "without trading": ordinary}
    return {"click, median ms": statistics.median(clicks), "click, worst ms": max(clicks), **rates}


def main():
    load = f"tickscope.load({str(real_folder().resolve())!r})" if real_folder() else "tickscope.sample()"
    executable = shutil.which(os.environ.get("TICKSCOPE_BROWSER", "chromium"))
    with (
        tempfile.TemporaryDirectory() as folder,
        Lab(folder) as lab,
        chromium_browser(executable) as browser,
        lab.notebook(browser) as notebook,
    ):
        notebook.python(f"import tickscope\nday = {load}")
        idle = frame_rate(notebook.page)
        cases = (("09:35", 1), ("14:30", 30), ("09:35", 1000))
        rows = {f"from {at} at {speed}x": measure(notebook, at, speed) for at, speed in cases}
    show("Trading in the player", pd.DataFrame(rows).T.assign(idle=idle).round(1))


if __name__ == "__main__":
    main()
