"""What the benchmarks share: timing, and days that take a while to simulate."""

import os
import statistics
import time
from pathlib import Path

import tickscope
from tickscope.samples.packing import read_feed, write_feed

ROOT = Path(__file__).resolve().parents[1]
CACHE = ROOT / "build" / "benchmarks"


def timings(function, repeats=7, clock=time.perf_counter):
    """Seconds for each call, after one that warms up."""
    seconds = []
    for _ in range(repeats + 1):
        start = clock()
        result = function()
        seconds.append(clock() - start)
        del result
    return seconds[1:]


def median(function, repeats=7, clock=time.perf_counter):
    return statistics.median(timings(function, repeats, clock))


def real_folder():
    """600519 on 2023-02-01, or None without the real data."""
    folder = os.environ.get("TICKSCOPE_REAL_DATA")
    return Path(folder) / "datayes-sse" / "20230201" if folder else None


def real_days():
    """The twenty Wind days and 600519; none without the real data."""
    return [*sorted(real_folder().parents[1].glob("wind/*/*.zip")), real_folder()] if real_folder() else []


def simulated_feed(events, style="shanghai", scenario="dive", seed=1):
    path = CACHE / f"{scenario}-{style}-{events}-{seed}.zip"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft.zip")
        write_feed(tickscope.simulate(scenario, events, seed, style=style).replay.feed, draft)
        draft.replace(path)
    return read_feed(path)


def show(title, table):
    print(f"\n{title}\n\n{table.to_string()}", flush=True)
