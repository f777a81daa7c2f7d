"""Days that several test files share."""

from dataclasses import replace
from functools import cache

import numpy as np

import tickscope
from tests import made
from tickscope.day import Day
from tickscope.model import Events, Kind, Snapshots

PRECISIONS = (
    "shanghai",
    "shenzhen",
    "level totals",
    "damaged",
    "late start",
    "trades and snapshots",
    "snapshots",
    "trades",
)


@cache
def simulated(precision="shenzhen", scenario="dive"):
    """One simulated day, as data of different kinds would show it."""
    if precision in ("shanghai", "shenzhen"):
        return tickscope.simulate(scenario, 30_000, seed=3, style=precision, symbol="609999")
    feed = simulated("shanghai", scenario).replay.feed
    events = feed.events
    trades = events.take(events.of(Kind.TRADE))
    late = feed.instrument.midnight + 10 * 3600 * 10**9
    changes = {
        "level totals": {"events": events.replace(id=0, buy_id=0, sell_id=0, flags=0)},
        "damaged": {"events": events.take(~events.of(Kind.ADD) | (np.arange(events.size) % 97 != 0))},
        "late start": {"events": events.take(events.time > late), "from_open": None},
        "trades and snapshots": {"events": trades},
        "snapshots": {"events": Events.build()},
        "trades": {"events": trades, "snapshots": Snapshots.build()},
    }
    return Day(replace(feed, **changes[precision]))


def tape(*prints, **options):
    """A day of trades alone, from (time, price) pairs. Each is a sale of 100 shares."""
    return made.day([made.trade(time, made.SELL, price, 100) for time, price in prints], **options)


def clock(times):
    return [time.strftime("%H:%M:%S") for time in times]
