"""A fingerprint of a day's data. It is stored in case files, so what is hashed here may never change."""

import hashlib

import numpy as np

from tickscope.cases.schema import Fingerprint
from tickscope.engine import Replay, per_day
from tickscope.model import DAY, Array, Kind, flag

STREAMS = ("orders", "trades", "snapshots")


def difference(written: Fingerprint, loaded: Fingerprint) -> str | None:
    """A sentence on how the loaded data differs from what a case was written on; None if it does not."""
    if written.symbol != loaded.symbol or (written.date and loaded.date and written.date != loaded.date):
        then, now = (f"{each.symbol} {each.date}".strip() for each in (written, loaded))
        return f"This case was written on different data: {then}, not {now}."
    parts = []
    for name in STREAMS:
        then, now = getattr(written, name), getattr(loaded, name)
        if then != now:
            rows, rows_now = (int(text.partition(":")[0]) for text in (then, now))
            parts.append(f"other {name}" if rows == rows_now else f"{rows:,} {name}, not {rows_now:,}")
    return f"This case was written on different data: it had {'; '.join(parts)}." if parts else None


@per_day
def fingerprint(replay: Replay) -> Fingerprint:
    """Hash only what every layout carries, in any order of rows, and nothing that the engine worked out."""
    events, snapshots, instrument = replay.events, replay.snapshots, replay.instrument

    def bits(price: Array) -> Array:
        return (price / instrument.price_scale).view(np.int64)

    trade, published = events.of(Kind.TRADE), ~events.has(flag.INFERRED) & ~events.of(Kind.STATUS)
    sized = ~events.of(Kind.CANCEL)
    priced = sized & ~events.has(flag.MARKET | flag.OWN_BEST)
    rows = _mix(
        instrument.wall(events.time) % DAY,
        events.kind,
        events.id * ~trade,
        bits(events.price * priced),
        events.qty * sized,
    )
    best_qty = snapshots.qty[:, :, :1]
    best = [*(snapshots.price[:, :, :1] * (best_qty > 0)).sum(axis=2).T, np.maximum(snapshots.last_price, 0)]
    shown = _mix(
        instrument.wall(snapshots.time) % DAY,
        *map(bits, best),
        *best_qty.sum(axis=2).T,
        np.maximum(snapshots.volume, 0),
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
