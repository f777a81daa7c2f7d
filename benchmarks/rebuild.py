"""`Day(feed)`, which is all that `load` runs after reading, against the peers: CPU time, and the same book at the end.

python -m benchmarks.rebuild [--quick]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import ROOT, median, real_days, show, simulated_feed
from tickscope.day import Day
from tickscope.engine import OFF_BOOK
from tickscope.model import ASK, BID, Kind, Snapshots, flag
from tickscope.readers import read_feed

PEERS = ROOT / ".venv-peers"
PYTHON = PEERS / ("Scripts" if os.name == "nt" else "bin") / "python"
BARE, PROVED = "Day(feed), no snapshots", "Day(feed)"


def install_peers():
    if not (PEERS / "installed").exists():
        venv.create(PEERS, with_pip=True)
        pip = [PYTHON, "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, "nautilus_trader==1.221.0", "hftbacktest==2.4.4", "sortedcontainers==2.4.0"], check=True)
        # Its pin on an old pyarrow conflicts with the others, and its compiled replay does not use it.
        subprocess.run([*pip, "--no-deps", "dq-orderbook==1.0.1"], check=True)
        (PEERS / "installed").touch()


def peer_input(replay):
    """The exchange's rows in replay order, and the same day as changes to single orders."""
    events, log = replay.events.take(~replay.events.of(Kind.STATUS)), replay.log
    effects = log.effects[log.levels["side"][log.effects["level"]] != OFF_BOOK]
    levels = log.levels.take(effects["level"])
    return {
        "kind": np.select([events.of(Kind.ADD), events.of(Kind.CANCEL)], [0, 1], 2).astype(np.int8),
        "side": np.array([2, 0, 1], np.int8)[events.side],
        "price": events.price // replay.market.tick,
        "order_type": (events.has(flag.MARKET) + 2 * events.has(flag.OWN_BEST)).astype(np.int8),
        **{name: getattr(events, name) for name in ("qty", "id", "buy_id", "sell_id")},
        "shanghai": replay.feed.remainders,
        "action": (1 - effects["count"]).astype(np.int8),
        "buy": levels["side"] == BID,
        "tick": levels["price"] // replay.market.tick,
        "left": pd.Series(effects["change"]).groupby(effects["order"]).cumsum().to_numpy(),
        "order": replay.events.id[log.order_event][effects["order"]],
    }


def compare(feed, peers):
    """Million events a second for each contender, the ratios to the fastest peer, and the time of a seek."""
    day = Day(feed)
    replay, bare = day.replay, replace(feed, snapshots=Snapshots.build())
    repeats = 15 if replay.events.size < 1e6 else 3
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "events.npz", **peer_input(replay))
        print(repeats, path, file=peers.stdin, flush=True)
        theirs = json.loads(peers.stdout.readline())
    ladder, tick = replay.ladder(replay.timeline.size), replay.market.tick
    ours = [[[price // tick, qty] for price, qty, *_ in ladder.side(side)[:10].tolist()] for side in (BID, ASK)]
    for name, (_, book) in theirs.items():
        assert book == ours, f"{name} ends on {book}, and tickscope on {ours}"
    seconds = {name: np.median(times) for name, (times, _) in theirs.items()}
    fastest = min(seconds.values())
    seconds[BARE] = median(lambda: Day(bare), repeats, time.process_time)
    seconds[PROVED] = median(lambda: Day(feed), repeats, time.process_time)
    times = iter(replay.instrument.timestamps(np.random.default_rng(0).choice(replay.timeline.clock, 101)))
    return {
        **{name: replay.events.size / 1e6 / taken for name, taken in seconds.items()},
        **{f"{name} / fastest peer": fastest / seconds[name] for name in (BARE, PROVED)},
        "day.book(t).bids, ms": median(lambda: day.book(next(times)).bids, 100, time.process_time) * 1e3,
    }


def scattered(feed):
    """The same day with order ids that no longer rise."""
    ids = {name: getattr(feed.events, name) * 0x5DEECE66D % 2**48 for name in ("id", "buy_id", "sell_id")}
    return replace(feed, events=feed.events.replace(**ids))


def main(quick=False):
    install_peers()
    simulated = {
        "Shenzhen 2 M": lambda: simulated_feed(2_000_000, "shenzhen"),
        "Shanghai 2 M": lambda: simulated_feed(2_000_000),
        "2 M, scattered ids": lambda: scattered(simulated_feed(2_000_000)),
    } | ({} if quick else {"Shanghai 20 M": lambda: simulated_feed(20_000_000)})
    command = [PYTHON, ROOT / "benchmarks" / "peers.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peers:
        real = pd.DataFrame({path.name: compare(read_feed(path, progress=False), peers) for path in real_days()})
        columns = {}
        if len(real.columns):
            show("Real days: million events a second, and ratios", real.T.round(2))
            columns[f"Median of {len(real.columns)} real days"] = real.median(axis=1)
        columns |= {name: compare(make(), peers) for name, make in simulated.items()}
    show("Million events a second, and ratios", pd.DataFrame(columns).round(2))


if __name__ == "__main__":
    main("--quick" in sys.argv)
