"""Write the simulated files in this folder again: python -m data_samples.make"""

import shutil
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

import tickscope
from data_samples.vendors import write_vendor
from tickscope.model import Feed

HERE = Path(__file__).parent
DATE = "20240301"
PREFIX = "simulated_"


def until(feed: Feed, clock: str) -> Feed:
    """The day up to a time. Snapshots stop a little earlier, since they can show a state after their stamp."""
    end = feed.instrument.midnight + pd.Timedelta(clock).value
    snapshots = feed.snapshots.take(feed.snapshots.time < end - pd.Timedelta("5s").value)
    return replace(feed, events=feed.events.take(feed.events.time < end), snapshots=snapshots)


def emptied(name: str) -> Path:
    shutil.rmtree(HERE / name, ignore_errors=True)
    (HERE / name).mkdir()
    return HERE / name


def write_wind(feeds: list[Feed]) -> None:
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(emptied("wind") / f"{DATE}.zip", "w") as archive:
        for feed in feeds:
            folder = f"{DATE}/{feed.instrument.symbol}.{'SH' if feed.instrument.venue == 'SSE' else 'SZ'}"
            for file in sorted(write_vendor(feed, Path(scratch, folder), "wind", PREFIX).iterdir()):
                archive.writestr(zipfile.ZipInfo(f"{folder}/{file.name}"), file.read_bytes(), zipfile.ZIP_DEFLATED, 9)


def write_in_house(feed: Feed) -> None:
    """One stream under names that no built-in layout knows, with prices in fen."""
    events = feed.events
    table = pd.DataFrame(
        {
            "ticker": feed.instrument.symbol,
            "stamp": pd.to_datetime(events.time).strftime("%Y/%m/%d %H:%M:%S.%f").str[:-3],
            "msg_no": events.seq,
            "msg": pd.Series(events.kind).map({1: "NEW", 2: "FILL", 3: "CXL"}),
            "dir": pd.Series(events.side).map({1: "0", -1: "1"}),
            "px": events.price // 100,
            "size": events.qty,
            "ref": events.id * (events.kind != 2),
            "bid_ref": events.buy_id,
            "ask_ref": events.sell_id,
        }
    )
    table.dropna(subset="msg").to_csv(emptied("in_house") / f"{PREFIX}ticks.csv", index=False, lineterminator="\n")


def main() -> None:
    shanghai = tickscope.simulate("dive", 20_000, seed=1, symbol="609999", date="2024-03-01").replay.feed
    shenzhen = tickscope.simulate("calm", 20_000, seed=2, symbol="009999", date="2024-03-01").replay.feed
    mornings = [until(feed, "09:40:00") for feed in (shanghai, shenzhen)]
    write_vendor(mornings, emptied("datayes") / DATE, "datayes", PREFIX)
    write_vendor(mornings[0], emptied("insight"), "insight", PREFIX)
    write_wind([shanghai, shenzhen])
    write_in_house(mornings[0])


if __name__ == "__main__":
    main()
