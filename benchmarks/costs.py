"""Reading, memory, start-up and growth, each against its yardstick in the same run.

python -m benchmarks.costs [--quick]
"""

import gc
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import pandas as pd

import tickscope
from benchmarks.common import median, real_folder, show, simulated_feed
from tickscope.day import Day
from tickscope.readers.writing import write_vendor

FIRST_BOOK = "import tickscope; tickscope.sample().book('10:31').bids"


def files_to_check(name, folder, repeats):
    """Both read on several threads, so CPU time is the comparison for one, and wall time what a user waits."""
    for label, clock in (("CPU", time.process_time), ("wall", time.perf_counter)):
        ours = median(lambda: tickscope.load(folder, progress=False).check(), repeats, clock)
        theirs = median(lambda: [pd.read_csv(file) for file in Path(folder).rglob("*.csv")], repeats, clock)
        yield f"{name}: files to check() / pandas.read_csv, {label}", (ours / theirs, 3)


def bytes_held(make, use):
    """Bytes an event that a day holds once it is loaded and `use` has been called, and the peak on the way."""
    gc.collect()
    tracemalloc.start()
    day = make()
    use(day)
    gc.collect()
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held / day.replay.events.size, peak / day.replay.events.size


def process(code, **environment):
    subprocess.run([sys.executable, "-c", code], check=True, env={**os.environ, **environment})


def first_run():
    with tempfile.TemporaryDirectory() as empty:
        process(FIRST_BOOK, NUMBA_CACHE_DIR=empty)


def main(quick=False):
    rows = {}
    if real_folder():
        rows.update(files_to_check("600519", real_folder(), 11))
        rows["600519: bytes an event, loaded"] = bytes_held(lambda: tickscope.load(real_folder()), id)[0], 150
    for style in ("shanghai", "shenzhen"):
        with tempfile.TemporaryDirectory() as folder:
            write_vendor([simulated_feed(2_000_000, style)], Path(folder) / "20240301", "datayes")
            rows.update(files_to_check(f"{style.title()} 2 M", folder, 3))
    pandas = median(lambda: process("import pandas"))
    rows["New process to first book / import pandas"] = median(lambda: process(FIRST_BOOK)) / pandas, 3
    rows["The same, first run after install"] = median(first_run, 1) / pandas, 15

    before = None
    for size in (200_000, 2_000_000, 20_000_000)[: 2 if quick else 3]:
        name, feed = f"{size / 1e6:g} M", simulated_feed(size)
        seconds = median(lambda feed=feed: Day(feed).check(), 3)
        del feed
        held, peak = bytes_held(lambda size=size: Day(simulated_feed(size)), lambda day: day.book("10:31").bids)
        rows[f"{name}: bytes an event, loaded and sought"] = held, 150
        if before:
            rows[f"{name}: time to rebuild and check / a tenth of the events"] = seconds / before[0], 12
            rows[f"{name}: peak memory / a tenth of the events"] = 10 * peak / before[1], 12
        before = seconds, peak
    show("Costs", pd.DataFrame.from_dict(rows, "index", columns=["measured", "at most"]).round(1))


if __name__ == "__main__":
    main("--quick" in sys.argv)
