"""Small days that the tests of panels, plots and the browser share."""

import datetime as dt
from dataclasses import replace

import numpy as np
import pandas as pd

import tickscope
from tests import made
from tests.made import BUY, SELL, add, cancel, snapshot, trade
from tickscope.day import Day
from tickscope.model import Events, Kind, Snapshots, Unit, flag


def lesson(**options):
    """Two bids queue at 10.01; a sell sweeps them and part of 10.00; then a cancel, and an offer that improves."""
    events = [
        add("10:00:01", BUY, 10.01, 500, 1),
        add("10:00:02", BUY, 10.01, 300, 2),
        add("10:00:03", BUY, 10.00, 400, 3),
        add("10:00:04", BUY, 9.99, 700, 4),
        add("10:00:05", SELL, 10.03, 900, 5),
        add("10:00:06", SELL, 10.00, 1200, 6),
        trade("10:00:06", SELL, 10.01, 500, buy=1, sell=6),
        trade("10:00:06", SELL, 10.01, 300, buy=2, sell=6),
        trade("10:00:06", SELL, 10.00, 400, buy=3, sell=6),
        cancel("10:00:08", BUY, 9.99, 200, 4),
        add("10:00:09", SELL, 10.02, 100, 7),
    ]
    return made.day(events, prev_close=10.05, **options)


def damaged():
    """A bid of 300 at 9.99 was lost, so the second of three snapshots disagrees."""
    events = [
        add("10:00:01", BUY, 10.00, 500, 1),
        add("10:00:02", SELL, 10.02, 400, 2),
        add("10:00:11", SELL, 10.03, 100, 4),
    ]
    bids, asks = [(10.00, 500), (9.99, 300)], [(10.02, 400)]
    shown = [
        snapshot("10:00:03", bids[:1], asks),
        snapshot("10:00:09", bids, asks),
        snapshot("10:00:12", bids, [*asks, (10.03, 100)]),
    ]
    return made.day(events, shown)


def overnight():
    events = [
        add("23:59:50", BUY, 10.00, 5, 1),
        add("23:59:55", SELL, 10.25, 7, 2),
        trade("24:00:05", BUY, 10.25, 2, sell=2),
    ]
    return made.day([*events, add("24:00:20", BUY, 9.75, 3, 3)], symbol="NIGHT")


def changed(day, instrument, **events):
    """The same day with other fields in its instrument and other columns in its events."""
    feed = day.replay.feed
    return Day(replace(feed, instrument=replace(feed.instrument, **instrument), events=feed.events._replace(**events)))


def coins():
    """The lesson in hundred-thousandths of a coin, so that its 500 is 0.005."""
    return changed(lesson(), {"size_scale": 100_000, "unit": Unit.COINS})


def level_updates():
    """A feed without orders: the bid at 10.00 holds 500, then 200."""
    rows = [add("10:00:01", BUY, 10.00, 500), add("10:00:02", SELL, 10.02, 400), add("10:00:03", BUY, 10.00, 200)]
    return made.day([{**row, "kind": Kind.LEVEL} for row in rows])


def clocks_go_back():
    """New York's 01:50, and twenty minutes later, 01:10."""
    times = pd.DatetimeIndex(["2023-11-05 05:50", "2023-11-05 06:10"], tz="UTC").as_unit("ns").asi8
    day = made.day([add("10:00:00", BUY, 10, 100, 1), trade("10:00:01", SELL, 10, 40, buy=1)])
    return changed(day, {"zone": "America/New_York", "date": dt.date(2023, 11, 5)}, time=times)


def evening_session():
    """A futures file that opens with the book as it was a day before the session of 26 December."""
    rows = [add("-06:00:00", BUY, 4800, 1, 1, flags=flag.RESTING)]
    rows += [add("16:10:00", SELL, 4801, 9, id) for id in range(600, 1200)]
    rows += [trade("17:00:00", BUY, 4801, 2, sell=600)]
    rows += [add("17:30:00", SELL, 4802, 5, 2)]
    times = (
        pd.Timestamp("2023-12-25", tz="America/Chicago").value
        + pd.to_timedelta([row["time"] for row in rows]).as_unit("ns").asi8
    )
    future = {"venue": "GLBX", "zone": "America/Chicago", "date": dt.date(2023, 12, 26), "unit": Unit.CONTRACTS}
    return changed(made.day(rows, symbol="ESH4"), future, time=times)


def every_kind():
    """Name -> a function that makes a day: each precision, and the awkward shapes."""

    def cut(events, snapshots):
        feed = tickscope.simulate("dive", 3000, style="shanghai").replay.feed
        kept = {
            "all": feed.events,
            "none": Events.build(),
            "trades": feed.events.take(np.flatnonzero(feed.events.of(Kind.TRADE))),
        }
        return Day(replace(feed, events=kept[events], snapshots=feed.snapshots if snapshots else Snapshots.build()))

    return {
        "whole": lambda: cut("all", True),
        "no snapshots": lambda: cut("all", False),
        "snapshots only": lambda: cut("none", True),
        "trades only": lambda: cut("trades", False),
        "trades and snapshots": lambda: cut("trades", True),
        "limit down": lambda: tickscope.simulate("limit-down", 3000),
        "undated": lambda: lesson(date=None),
        "damaged": damaged,
        "overnight": overnight,
        "coins": coins,
        "level updates": level_updates,
        "clocks go back": clocks_go_back,
        "evening session": evening_session,
        "one event": lambda: made.day([add("10:00:00", BUY, 10, 100, 1)]),
        "one snapshot": lambda: made.day([], [snapshot("10:00:00", [(10, 100)], [(10.01, 200)], last=10, volume=500)]),
        "absurd price": lambda: made.day([add("10:00:00", BUY, 10, 1, 1), add("10:00:01", SELL, 9e9, 1, 2)]),
    }
