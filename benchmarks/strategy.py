"""One quoting strategy through a whole day, in `day.rerun` and on the peers' backtest engines: CPU seconds.

    python -m benchmarks.strategy [REPEATS]

Each second of continuous trading it keeps 100 shares at the best bid and at the best ask, with a latency of 20 ms.
Ours is timed from a newly loaded day to the finished rerun and its account. The peers leave history as it was, so
their orders and fills are near ours and not equal.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import tickscope
from benchmarks.common import ROOT, real_folder, show
from benchmarks.rebuild import PYTHON, install_peers, peer_input
from benchmarks.strategy_peers import SIZE, TRADE
from tickscope.engine import OFF_BOOK
from tickscope.model import Phase


class Quoter:
    every = "1s"

    def __init__(self):
        self.quotes = {}

    def on_timer(self, market):
        if market.phase != "continuous":
            return
        for side, send, best in (("buy", market.buy, market.best_bid), ("sell", market.sell, market.best_ask)):
            order = self.quotes.get(side)
            live = order is not None and order.live
            if best is None or (live and order.price == best):
                continue
            if live:
                market.cancel(order)
            self.quotes[side] = send(best, SIZE)


def timed_input(replay):
    """The changes to single orders with their times, and each trade just ahead of the changes that it makes."""
    changes, log, tape, timeline = peer_input(replay), replay.log, replay.tape, replay.timeline
    position = timeline.position_of_effect(np.flatnonzero(log.levels["side"][log.effects["level"]] != OFF_BOOK))
    trades = {
        "action": np.full(len(tape.qty), TRADE),
        "buy": tape.side > 0,
        "tick": tape.price // replay.market.tick,
        "left": tape.qty,
        "order": replay.events.passive_id(tape.event),
    }
    position = np.append(tape.position, position)
    order = np.argsort(position, kind="stable")
    columns = {name: np.append(values, changes[name])[order] for name, values in trades.items()}
    return {**columns, "time": timeline.time_at(position[order]), "hours": replay.market.phases.spans(Phase.CONTINUOUS)}


def ours(feed, repeats):
    seconds = []
    for _ in range(repeats + 1):
        day, start = tickscope.Day(feed), time.process_time()
        account = day.rerun(strategy=Quoter(), latency="20ms", holding=10**7).account
        seconds.append(time.process_time() - start)
    return seconds[1:], len(account.orders), len(account.fills)


def main(repeats=3):
    install_peers()
    day = tickscope.load(real_folder()) if real_folder() else tickscope.sample("calm")
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "events.npz", **timed_input(day.replay))
        command = [PYTHON, ROOT / "benchmarks" / "strategy_peers.py", str(repeats), path]
        results = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    results["tickscope"] = ours(day.replay.feed, repeats)
    rows = {name: (np.median(seconds), orders, fills) for name, (seconds, orders, fills) in results.items()}
    table = pd.DataFrame.from_dict(rows, "index", columns=["seconds", "orders", "fills"])
    table["time / ours"] = table["seconds"] / table["seconds"]["tickscope"]
    show(f"A quoting strategy on {day.symbol}, {day.replay.events.size:,} events", table.round(3))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
