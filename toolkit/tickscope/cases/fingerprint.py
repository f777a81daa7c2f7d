"""A fingerprint of a day's data. It is stored in case files, so what is hashed here may never change."""

import hashlib
from dataclasses import replace

import numpy as np

from tickscope.cases.schema import Fingerprint
from tickscope.engine import Replay, per_day
from tickscope.language import SEMICOLON, Message, Terms, joined
from tickscope.model import DAY, Array, Kind, flag

STREAMS = ("orders", "trades", "snapshots")
_NAMES = Terms(orders="委托", trades="成交", snapshots="快照")
_OTHER_DAY = Message(
    "This case was written on different data: {then}, not {now}.", "该案例基于另一份数据：当时是 {then}，而不是 {now}。"
)
_OTHER_STREAMS = Message("This case was written on different data: it had {parts}.", "该案例基于另一份数据：{parts}。")
_OTHER_ROWS = Message("other {stream}", "{stream}内容不同")
_OTHER_COUNT = Message("{then:,} {stream}, not {now:,}", "当时有 {then:,} 条{stream}，现在是 {now:,} 条")


def difference(written: Fingerprint, replay: Replay) -> str | None:
    """A sentence on how the loaded data differs from what a case was written on; None if it does not."""
    loaded = fingerprint(replay)
    if written == loaded or _same_data_otherwise_counted(written, replay):
        return None
    if written.symbol != loaded.symbol or (written.date and loaded.date and written.date != loaded.date):
        then, now = (f"{each.symbol} {each.date}".strip() for each in (written, loaded))
        return _OTHER_DAY(then=then, now=now)
    parts = []
    for name in STREAMS:
        then, now = getattr(written, name), getattr(loaded, name)
        if then != now:
            rows, rows_now = (int(text.partition(":")[0]) for text in (then, now))
            parts.append(
                (_OTHER_ROWS if rows == rows_now else _OTHER_COUNT)(stream=_NAMES(name), then=rows, now=rows_now)
            )
    return _OTHER_STREAMS(parts=joined(parts, SEMICOLON)) if parts else None


def _same_data_otherwise_counted(written: Fingerprint, replay: Replay) -> bool:
    """Case files of version 1 may date a session by the calendar, and count bonds in the feed's lots."""
    stamps = [replay.instrument.timestamp(time) for time in replay.span]
    dates = {str(stamp.date()) for each in stamps for stamp in (each, each.tz_convert("UTC"))}
    in_lots = _hashed(replay, replay.instrument.size_scale * replay.market.rules.feed_lot)
    return written.date in {in_lots.date, *dates} and written == replace(in_lots, date=written.date)


@per_day
def fingerprint(replay: Replay) -> Fingerprint:
    """A hash of only what every layout carries, in any order of rows, and of nothing that the engine worked out."""
    return _hashed(replay, replay.instrument.size_scale)


def _hashed(replay: Replay, size_scale: int) -> Fingerprint:
    events, snapshots, instrument = replay.events, replay.snapshots, replay.instrument

    # Each value is hashed as users see it, so that the model's units make no difference.
    def times(instants: Array) -> Array:
        return instrument.wall(instants) % DAY

    def prices(units: Array) -> Array:
        return instrument.to_currency(units).view(np.int64)

    def sizes(units: Array) -> Array:
        return units if size_scale == 1 else units // size_scale + (units % size_scale / size_scale).view(np.int64)

    # Layouts differ on a trade's own id, a cancel's price and size, and a market order's price, so those count as 0.
    trade, sized = events.of(Kind.TRADE), ~events.of(Kind.CANCEL)
    priced = sized & ~events.has(flag.MARKET | flag.OWN_BEST)
    order_id, price, qty = events.id * ~trade, events.price * priced, events.qty * sized
    rows = _mix(times(events.time), events.kind, order_id, prices(price), sizes(qty))
    published = ~events.has(flag.INFERRED) & ~events.of(Kind.STATUS)

    # Layouts differ in depth too, so only a snapshot's best bid and offer count, if it has any levels.
    best_qty = snapshots.qty[:, :, :1]
    best_price = (snapshots.price[:, :, :1] * (best_qty > 0)).sum(axis=2)
    shown = _mix(
        times(snapshots.time),
        *map(prices, [*best_price.T, np.maximum(snapshots.last_price, 0)]),
        *map(sizes, [*best_qty.sum(axis=2).T, np.maximum(snapshots.volume, 0)]),
    )
    streams = map(_summary, (rows[published & ~trade], rows[published & trade], shown))
    return Fingerprint(instrument.symbol, str(instrument.date or ""), *streams)


def _mix(*columns: Array) -> Array:
    """A 64-bit hash of each row."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for values in columns:
        mixed += values.astype(np.int64, copy=False).view(np.uint64)
        mixed ^= mixed >> np.uint64(32)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ (mixed >> np.uint64(32))


def _summary(rows: Array) -> str:
    return f"{len(rows)}:{hashlib.sha256(str(rows.sum()).encode('ascii')).hexdigest()[:16]}"
