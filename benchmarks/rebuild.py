"""Rebuilding, against the peers: one thread, the same events, and the same book at the end.

python -m benchmarks.rebuild [--quick]
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import tickscope
from benchmarks.common import ROOT, median, real_folder, show, simulated_feed, timings
from tickscope.day import Day
from tickscope.engine import OFF_BOOK, Ladder, fold_depth, rebuild
from tickscope.engine.resolve.resolver import Resolver
from tickscope.model import ASK, BID, Kind, Snapshots, flag

PEERS = ROOT / ".venv-peers"
PYTHON = PEERS / ("Scripts" if os.name == "nt" else "bin") / "python"


def install_peers():
    if not (PEERS / "installed").exists():
        venv.create(PEERS, with_pip=True)
        pip = [PYTHON, "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, "nautilus_trader", "hftbacktest", "sortedcontainers"], check=True)
        # Its pin on an old pyarrow conflicts with the others, and its compiled replay does not use it.
        subprocess.run([*pip, "--no-deps", "dq-orderbook"], check=True)
        (PEERS / "installed").touch()


def peer_input(replay):
    """The exchange's rows, and the same day as changes to single orders."""
    events = replay.events.take(~replay.events.of(Kind.STATUS))
    effects = replay.log.effects[replay.log.levels["side"][replay.log.effects["level"]] != OFF_BOOK]
    levels = replay.log.levels.take(effects["level"])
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
        "order": replay.events.id[replay.log.order_event][effects["order"]],
    }


def resolved(feed, phases):
    """From events with raw prices and ids to every effect written, and the final book."""
    resolver = Resolver(feed, phases)
    resolver.run_to(feed.events.size)
    return resolver


def with_ten_levels(feed, phases):
    resolver = resolved(feed, phases)
    ladder, stops = Ladder.empty(resolver.grid.prices), resolver.effect_end[1:]
    return fold_depth(ladder, resolver.live.effects, 0, stops, 10, feed.instrument.price_scale, False)


def compare(feed):
    """Each contender's seconds for each repeat."""
    replay = rebuild(feed)
    size = replay.events.size
    repeats, ten_levels = (15 if size < 1e6 else 5 if size < 1e7 else 3), size < 3e6
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "events.npz", **peer_input(replay))
        command = [PYTHON, ROOT / "benchmarks" / "peers.py", path, str(repeats), str(int(ten_levels))]
        peers = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    ticks = replace(replay.feed, snapshots=Snapshots.build()), replay.market.phases  # the peers get no snapshots either
    ladder = resolved(*ticks).live.ladder
    ours = [
        [[price // replay.market.tick, qty] for price, qty, *_ in ladder.side(side)[:10].tolist()]
        for side in (BID, ASK)
    ]
    for name, (_, book) in peers.items():
        assert book == ours, f"{name} ends on {book}, and tickscope on {ours}"
    seconds = {name: times for name, (times, _) in peers.items()}
    seconds["tickscope"] = timings(lambda: resolved(*ticks), repeats)
    seconds["tickscope, with ordering and snapshots"] = timings(lambda: rebuild(feed), repeats)
    if ten_levels:
        seconds["tickscope, ten levels"] = timings(lambda: with_ten_levels(*ticks), repeats)
    return size, seconds


def seek_time(feed):
    day = Day(feed)
    times = iter(day.replay.instrument.timestamps(np.random.default_rng(0).choice(day.replay.timeline.clock, 301)))
    return median(lambda: day.book(next(times)).bids, 300)


def main(quick=False):
    install_peers()
    days = {"600519": lambda: tickscope.load(real_folder()).replay.feed} if real_folder() else {}
    days["Shenzhen 2 M"] = lambda: simulated_feed(2_000_000, "shenzhen")
    for size in (200_000, 2_000_000, 20_000_000)[: 2 if quick else 3]:
        days[f"Shanghai {size / 1e6:g} M"] = lambda size=size: simulated_feed(size)
    rates, ratios, fastest = {}, {}, {}
    for name, make in days.items():
        feed = make()
        size, seconds = compare(feed)
        rate = {who: size / 1e6 / np.percentile(times, [50, 75, 25]) for who, times in seconds.items()}
        rates[name] = {who: "{:.1f} ({:.1f}-{:.1f})".format(*values) for who, values in rate.items()}
        best = max(values[0] for who, values in rate.items() if "tickscope" not in who)
        fastest[name] = size / 1e6 / best
        ten = [rate.get(f"{who}, ten levels", [np.nan])[0] for who in ("tickscope", "dq_orderbook")]
        ratios[name] = {
            "rebuild / fastest peer (target 4)": rate["tickscope"][0] / best,
            "ten levels / dq-orderbook (target 5)": ten[0] / ten[1],
            "day.book(t).bids, microseconds": seek_time(feed) * 1e6,
        }
    table = pd.DataFrame(ratios)
    table.loc["fastest peer on 2 M / that (target 500)"] = fastest["Shanghai 2 M"] * 1e6 / table.iloc[2]
    show("Million events a second: median (quartiles)", pd.DataFrame(rates).fillna("-"))
    show("Ratios", table.round(1))


if __name__ == "__main__":
    main("--quick" in sys.argv)
