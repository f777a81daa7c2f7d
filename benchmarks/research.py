"""The research tables against `pandas.read_csv` of a real day's files, and the memory of a data set over many days.

    TICKSCOPE_REAL_DATA=... python -m benchmarks.research

Each call is timed in CPU time on a freshly rebuilt day, so it pays for every index that it builds.
"""

import statistics
import tempfile
import time
import zipfile
from pathlib import Path

import pandas as pd
import psutil

import tickscope
from benchmarks.common import median, real_folder, show
from tickscope.day import Day

RESEARCH = {
    "depth(at=trades, before=True)": lambda day: day.depth(at=day.trades, before=True),
    "metrics(at=trades)": lambda day: day.metrics(at=day.trades),
    "labels(trades)": lambda day: day.labels(day.trades),
    "bars()": lambda day: day.bars(),
    "bars(volume=100_000)": lambda day: day.bars(volume=100_000),
    "order_features()": lambda day: day.order_features(),
    "money_flow()": lambda day: day.money_flow(),
    "auction_path()": lambda day: day.auction_path(),
    "factors()": lambda day: day.factors(),
}


def first_call(feed, call):
    day = Day(feed)
    start = time.process_time()
    call(day)
    return time.process_time() - start


def against_reading(folder, encoding):
    """Each call's time as a share of that of reading the folder's files."""
    feed, files = tickscope.load(folder).replay.feed, list(folder.rglob("*.csv"))
    reading = median(lambda: [pd.read_csv(file, encoding=encoding) for file in files], 3, time.process_time)
    seconds = {name: statistics.median(first_call(feed, call) for _ in range(5)) for name, call in RESEARCH.items()}
    return {"read_csv, ms": round(reading * 1e3)} | {name: f"{each / reading:.2f}x" for name, each in seconds.items()}


def write_samples(day, folder):
    """The data set of docs/scans.md."""
    rows = day.metrics("100ms").query("phase == 'continuous'")
    book = day.depth(10, at=rows).filter(regex="^(bid|ask)_")
    labels = day.labels(rows, ["1s", "10s", "1min"]).filter(like="return")
    rows.join([book, labels]).assign(symbol=day.symbol).to_parquet(folder / f"{day.symbol}_{day.date}.parquet")
    return {"rows": len(rows), "done": time.time(), "mb": psutil.Process().memory_info().rss >> 20}


def main():
    if not real_folder():
        print("The research benchmark needs TICKSCOPE_REAL_DATA.")
        return
    market = real_folder().parents[1] / "wind" / "20251209"
    with tempfile.TemporaryDirectory() as scratch:
        table = {"600519": against_reading(real_folder(), "utf-8")}
        for name in ("000004.SZ", "000029.SZ", "600057.SH"):
            zipfile.ZipFile(market / f"{name}.zip").extractall(scratch)
            table[name] = against_reading(Path(scratch, name), "gbk")
        show("A first call, over pandas.read_csv of the day's files", pd.DataFrame(table))
        written = tickscope.scan(market, write_samples, folder=Path(scratch), workers=1, progress=False)
        memory = written.sort_values("done")["mb"].tolist()
        print(f"\nA 100 ms data set of {written['rows'].sum():,} rows. The worker's MB after each day: {memory}")


if __name__ == "__main__":
    main()
