"""Made-up days that would show any part of the product going quadratic."""

import datetime as dt
from dataclasses import replace

import numpy as np

from benchmarks.common import simulated_feed
from tickscope.model import SECOND, Events, Feed, Instrument, Kind, Side

STOCK = Instrument("609999", "SSE", dt.date(2024, 3, 1), prev_close=100_000)


def _orders_then_cancels(prices, ids, gone, instrument=STOCK):
    """Bids over the morning; then some are cancelled, and a few of the first are filled."""
    count = len(ids)
    hit = np.setdiff1d(np.argsort(-prices, kind="stable")[:200], gone, assume_unique=True)
    rows = np.concatenate([np.arange(count), gone, hit])
    kind = np.repeat([Kind.ADD, Kind.CANCEL, Kind.TRADE], [count, len(gone), len(hit)])
    trade = kind == Kind.TRADE
    time = instrument.midnight + 34_200 * SECOND + np.arange(len(rows)) * (7000 * SECOND // len(rows))
    events = Events.build(
        time,
        seq=np.arange(len(rows)),
        kind=kind,
        side=np.where(trade, Side.SELL, Side.BUY),
        price=prices[rows],
        qty=100,
        id=ids[rows] * ~trade,
        buy_id=ids[rows] * trade,
    )
    return Feed(instrument, events, remainders=True, from_open=True, simulated=True)


def long_queue(count=100_000):
    """Orders queued at the limit price, and cancelled from the middle outwards."""
    middle = np.argsort(np.abs(np.arange(count) - count // 2))[: count * 4 // 5]
    return _orders_then_cancels(np.full(count, 110_000), np.arange(count) + 1, middle)


def many_prices(count=50_000):
    random = np.random.default_rng(0)
    prices = np.tile(random.permutation(count) + 1, 2) * 100
    return _orders_then_cancels(
        prices, np.arange(2 * count) + 1, random.permutation(2 * count)[:count], Instrument("WIDE", date=STOCK.date)
    )


def sparse_ids():
    feed = simulated_feed(200_000, seed=7)
    scattered = {
        name: (getattr(feed.events, name) * 0x5851F42D4C957F2D) & (2**63 - 1) for name in ("id", "buy_id", "sell_id")
    }
    return replace(feed, events=feed.events.replace(**scattered))


def every_snapshot_wrong():
    feed = simulated_feed(200_000, seed=7)
    qty = feed.snapshots.qty
    return replace(
        feed,
        snapshots=feed.snapshots.replace(qty=qty + np.random.default_rng(0).integers(1, 99, qty.shape) * (qty > 0)),
    )


def no_trades_for_hours():
    """Without trades the counters agree everywhere, so every state in a window has to be compared level by level."""
    feed = simulated_feed(200_000, seed=7)
    events = feed.events
    kept = events.take(~events.of(Kind.TRADE) | (np.arange(events.size) < 20_000))
    last = int(np.searchsorted(feed.snapshots.time, events.time[20_000]))
    frozen = {
        name: np.minimum(getattr(feed.snapshots, name), getattr(feed.snapshots, name)[last])
        for name in ("volume", "trades")
    }
    return replace(feed, events=kept, snapshots=feed.snapshots.replace(last_price=-1, **frozen))


AWKWARD = {
    "long queue": long_queue,
    "50k prices": many_prices,
    "sparse ids": sparse_ids,
    "all wrong": every_snapshot_wrong,
    "no trades": no_trades_for_hours,
}
