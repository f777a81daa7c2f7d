"""Small made-up feeds, written as one would on paper: times of day as text and prices in currency."""

import datetime as dt

import numpy as np
import pandas as pd

from tickscope.day import Day
from tickscope.model import MISSING, Events, Feed, Instrument, Kind, Side, Snapshots

DATE = dt.date(2024, 3, 1)
BUY, SELL, NONE = Side.BUY, Side.SELL, Side.NONE


def add(time, side, price, qty, id=0, **more):
    return {"time": time, "kind": Kind.ADD, "side": side, "price": price, "qty": qty, "id": id, **more}


def cancel(time, side, price, qty, id=0, **more):
    return {**add(time, side, price, qty, id, **more), "kind": Kind.CANCEL}


def modify(time, side, price, qty, id=0, **more):
    return {**add(time, side, price, qty, id, **more), "kind": Kind.MODIFY}


def trade(time, aggressor, price, qty, buy=0, sell=0, **more):
    return {**add(time, aggressor, price, qty, **more), "kind": Kind.TRADE, "buy_id": buy, "sell_id": sell}


def status(time, phase):
    return {"time": time, "kind": Kind.STATUS, "qty": phase}


def snapshot(time, bids=(), asks=(), last=0, volume=0, trades=MISSING):
    """Levels are (price, qty), best first."""
    return {"time": time, "levels": (bids, asks), "last_price": last, "volume": volume, "trades": trades}


def feed(events=(), snapshots=(), symbol="DEMO", venue="", date=DATE, prev_close=None, depth=5, **options):
    """Events are numbered in the order given, unless they say otherwise."""
    instrument = Instrument(symbol, venue, date, prev_close=prev_close and round(prev_close * 10_000))

    def times(rows):
        return [instrument.midnight + pd.Timedelta(row["time"]).value for row in rows]

    rows = [{"seq": number, "line": number + 1, **row} for number, row in enumerate(events, 1)]
    columns = {name: [row.get(name, 0) for row in rows] for name in Events._fields}
    columns.update(time=times(rows), price=[instrument.to_units(price) for price in columns["price"]])
    levels = np.zeros((len(snapshots), 2, depth, 2))
    for k, row in enumerate(snapshots):
        for side, shown in enumerate(row["levels"]):
            levels[k, side, : len(shown)] = np.reshape(shown, (-1, 2))
    shown = Snapshots.build(
        times(snapshots),
        last_price=[instrument.to_units(row["last_price"]) for row in snapshots],
        volume=[row["volume"] for row in snapshots],
        trades=[row["trades"] for row in snapshots],
        price=np.rint(levels[..., 0] * instrument.price_scale),
        qty=levels[..., 1],
    )
    return Feed(instrument, Events.build(**columns), shown, **options)


def day(*args, on_fault="repair", **options):
    return Day(feed(*args, **options), on_fault)


def levels(side):
    """`book.bids` or `book.asks` as (price, qty) pairs."""
    return list(zip(side["price"].tolist(), side["qty"].tolist(), strict=True))


def queue(book, price, side=None):
    """A queue as (order id, qty) pairs, with None for anonymous volume."""
    return [(None if pd.isna(id) else id, qty) for id, qty in book.queue(price, side).itertuples(index=False)]
