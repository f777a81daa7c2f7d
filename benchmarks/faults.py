"""Plant seeded faults in clean days, and count how many are found in time and with the right cause.

    python -m benchmarks.faults [COUNT]

Half go into 600519 (if TICKSCOPE_REAL_DATA is set) and half into simulated Shenzhen days. Whether a fault changes what
a snapshot shows is judged without the checks: by a plain rebuild of the broken rows, compared with the clean one.
"""

import os
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import tickscope
from tickscope import faults
from tickscope.day import Day
from tickscope.engine import rebuild
from tickscope.model import Snapshots

KINDS = {
    "lost add": "lost add",
    "lost cancel": "lost cancel",
    "lost trade": "lost trade",
    "repeated row": "repeated row",
    "late row": "late row",
    "shifted clock": "shifted clock",
    "prices rescaled": "wrong price unit",
    "sizes rescaled": "wrong size unit",
}


def plant(day, kind, seed):
    random = np.random.default_rng(seed)
    if kind.startswith("lost"):
        return faults.lose(day, kind.split()[1], seed=seed)
    if kind == "repeated row":
        return faults.repeat(day, seed=seed)
    if kind == "late row":
        return faults.reorder(day, seed=seed, by=50)
    trades = day.trades.dropna(subset="side")
    start = trades["time"].iloc[random.integers(len(trades))]
    span = {"start": start, "end": start + pd.Timedelta(seconds=int(random.choice([5, 60, 600])))}
    if kind == "shifted clock":
        span = span if random.random() < 0.5 else {}
        return faults.shift(day, f"{random.choice([-10, -5, -3, 3, 5, 10])}s", **span)
    return faults.rescale(day, "price" if kind.startswith("prices") else "qty", int(random.choice([10, 100])), **span)


def first_shown(clean, broken, kind):
    """The first snapshot whose levels, volume or indication the broken rows, left unrepaired, would change."""
    before, feed = clean.replay, broken.replay.feed
    if kind == "shifted clock":
        # The rows are all right, so a snapshot changes where its own state has left its window.
        after = before.alignment.placements["after"]
        opens, closes = (before.snapshots.time + offset for offset in before.market.rules.window)
        time = np.concatenate([[0], feed.events.time, [np.iinfo(np.int64).max]])
        moved = (
            before.alignment.compared & (before.market.phases.at(opens) == 4) & (before.market.phases.at(closes) == 4)
        )
        moved &= (time[after] >= closes) | (time[after + 1] < opens)
        return int(np.argmax(moved)) if moved.any() else None
    plain = rebuild(type(feed)(**{**vars(feed), "snapshots": Snapshots.build(), "from_open": True}))
    seen = before.events.seq[np.maximum(before.timeline.events_at(before.snapshot_position) - 1, 0)]
    position = np.searchsorted(plain.events.seq, seen, "right") * (before.snapshot_position > 0)
    ours, theirs = plain.depth(position, 10), before.depth(before.snapshot_position, 10)
    differs = (ours.qty != theirs.qty) | (np.nan_to_num(ours.price) != np.nan_to_num(theirs.price))
    volumes = [
        np.append(0, r.tape.volume)[r.tape.count_at(p)]
        for r, p in ((plain, position), (before, before.snapshot_position))
    ]
    differs = before.alignment.compared & (differs.any(axis=(1, 2)) | (volumes[0] != volumes[1]))
    for row in before.auctions.indicated:
        differs[row["snapshot"]] = tuple(plain.auctions.indication(position[row["snapshot"]])) != tuple(row["shown"])
    return int(np.argmax(differs)) if differs.any() else None


def judge(clean: Day, kind, seed):
    """Whether the fault shows, is found within two snapshots of that, has the right cause, and is one finding."""
    broken = plant(clean, kind, seed)
    findings, usual = broken.check().findings, set(clean.check().findings["message"])
    findings = findings[~findings["message"].isin(usual)]
    errors, shown = findings[findings["severity"] == "error"], first_shown(clean, broken, kind)
    stamps = clean.snapshots["time"]
    in_time = shown is not None and (errors["time"] <= stamps.iloc[min(shown + 2, len(stamps) - 1)]).any()
    return {
        "planted": 1,
        "shows": shown is not None,
        "found in time": bool(in_time),
        "right cause": shown is not None and len(errors) > 0 and errors["cause"].iloc[0] == KINDS[kind],
        "one finding": shown is not None and len(errors) == 1,
        "hidden but named": shown is None and KINDS[kind] in set(findings["cause"]),
    }


def table(days, count):
    counts = {kind: Counter() for kind in KINDS}
    for seed in range(count):
        kind = list(KINDS)[seed % len(KINDS)]
        counts[kind].update(judge(days[seed // len(KINDS) % len(days)], kind, seed))
    result = pd.DataFrame(counts).T.fillna(0).astype(int)
    result.loc["all"] = result.sum()
    return result


def clean_days():
    days = [
        tickscope.simulate(scenario, 60_000, seed, style="shenzhen") for seed, scenario in enumerate(("calm", "dive"))
    ]
    if folder := os.environ.get("TICKSCOPE_REAL_DATA"):
        real = tickscope.load(Path(folder) / "datayes-sse" / "20230201")
        days = [real, days[0], real, days[1]]
    return days


if __name__ == "__main__":
    print(table(clean_days(), int(sys.argv[1]) if len(sys.argv) > 1 else 500).to_string())
