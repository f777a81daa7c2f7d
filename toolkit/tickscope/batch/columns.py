"""A feed as Parquet tables in the units that people use, and back again without loss."""

import hashlib
from collections.abc import Mapping
from dataclasses import astuple
from enum import IntEnum
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tickscope.model import (
    ASK,
    BID,
    MISSING,
    Array,
    DataError,
    Events,
    Feed,
    Gap,
    Instrument,
    Kind,
    Ordering,
    Phase,
    Side,
    Snapshots,
    Source,
)
from tickscope.readers import SymbolDay

TABLES = ("events", "snapshots", "gaps")
"""Each has a file for every symbol-day with such rows."""

_STATED = ("prev_close", "limit_up", "limit_down")
_SWITCHES = ("remainders", "depth_limited", "from_open", "simulated")
_SIDES = {"bid": BID, "ask": ASK}
_TIME = pa.timestamp("ns")
DAYS = pa.schema(
    {
        **dict.fromkeys(("symbol", "venue", "zone", "error"), pa.string()),
        **dict.fromkeys(TABLES, pa.int64()),
        **dict.fromkeys(_STATED, pa.float64()),
        **dict.fromkeys(("name", "layout", "ordering"), pa.string()),
        **dict.fromkeys(_SWITCHES, pa.bool_()),
        **dict.fromkeys(("scale", "depth", "queue_length"), pa.int64()),
        **dict.fromkeys(("files", "file_checksums", "notes"), pa.list_(pa.string())),
        "checksum": pa.string(),
    }
)


def entry_of(day: SymbolDay, feed: Feed) -> dict[str, Any]:
    """The feed's row in the `days` table."""
    instrument, snapshots = feed.instrument, feed.snapshots
    return {
        **{"symbol": day.symbol, "name": instrument.symbol, "venue": instrument.venue, "zone": instrument.zone},
        **{"events": feed.events.size, "snapshots": snapshots.size, "gaps": len(feed.gaps), "error": None},
        **{name: (price := getattr(instrument, name)) and price / instrument.price_scale for name in _STATED},
        **{name: None if (on := getattr(feed, name)) is None else bool(on) for name in _SWITCHES},
        **{"layout": feed.layout, "ordering": feed.ordering.value, "notes": list(feed.notes)},
        **{"scale": instrument.price_scale, "depth": snapshots.depth, "queue_length": snapshots.queue.shape[2]},
        "files": [source.name for source in feed.sources],
        "file_checksums": [source.checksum for source in feed.sources],
        "checksum": _checksum(feed),
    }


def _checksum(feed: Feed) -> str:
    """Of what was published, whichever files and lines it came from."""
    facts = [*astuple(feed.instrument), feed.ordering, *(getattr(feed, name) for name in _SWITCHES)]
    digest = hashlib.sha256(" ".join(map(str, facts)).encode())
    feed = feed.with_times(feed.instrument.wall)
    for rows in (feed.events, feed.snapshots):
        for name, values in rows._asdict().items():
            if name not in ("source", "line") and values.size:
                digest.update(values[:].astype(np.int32) if name == "queue" else values)
    return digest.hexdigest()[:32]


def tables_of(day: SymbolDay, feed: Feed) -> dict[str, pa.Table]:
    """Those of `TABLES` that have rows."""
    feed = feed.with_times(feed.instrument.wall)
    first, last, start, end = np.array(feed.gaps, np.int64).reshape(-1, 4).T
    tables = {
        "events": _event_columns(feed.events, feed.instrument.price_scale),
        "snapshots": _snapshot_columns(feed.snapshots, feed.instrument.price_scale),
        "gaps": {"first": first, "last": last, "start": pa.array(start, _TIME), "end": pa.array(end, _TIME)},
    }
    return {
        name: pa.table({"symbol": pa.DictionaryArray.from_arrays(np.zeros(size, np.int32), [day.symbol]), **columns})
        for name, columns in tables.items()
        if (size := len(next(iter(columns.values()))))
    }


def _event_columns(events: Events, scale: int) -> dict[str, Any]:
    trade, status = events.of(Kind.TRADE), events.of(Kind.STATUS)
    return {
        "time": pa.array(events.time, _TIME),
        "seq": _blanked(events.seq, MISSING),
        "kind": _words(events.kind, Kind),
        "side": _words(events.side, Side),
        "price": _blanked(_currency(events.price, scale), 0),
        "qty": pa.array(events.qty, mask=status),
        "order_id": _blanked(events.id * ~trade, 0),
        "trade_id": _blanked(events.id * trade, 0),
        "buy_order_id": _blanked(events.buy_id, 0),
        "sell_order_id": _blanked(events.sell_id, 0),
        "phase": _words(events.qty * status, Phase),
        "received": pa.array(events.received, _TIME, mask=events.received == 0),
        "flags": events.flags.astype(np.int32),
        **_places(events),
    }


def _snapshot_columns(snapshots: Snapshots, scale: int) -> dict[str, Any]:
    columns = {
        "time": pa.array(snapshots.time, _TIME),
        "phase": _words(snapshots.phase, Phase),
        "last_price": pa.array(_currency(snapshots.last_price, scale), mask=snapshots.last_price == MISSING),
        "cum_volume": _blanked(snapshots.volume, MISSING),
        "trade_count": _blanked(snapshots.trades, MISSING),
        "turnover": pa.array(snapshots.turnover, from_pandas=True),
    }
    for name, side in _SIDES.items():
        columns |= {
            f"{name}_total": _blanked(snapshots.totals[:, side], MISSING),
            f"{name}_price": _levels(_currency(snapshots.price[:, side], scale), 0),
            f"{name}_qty": _levels(snapshots.qty[:, side], 0),
            f"{name}_orders": _levels(snapshots.orders[:, side], MISSING),
            f"{name}_queue": _queues(snapshots.queue[:, side]),
        }
    return columns | {"after_event": _blanked(snapshots.after, MISSING), **_places(snapshots)}


def _places(rows: Events | Snapshots) -> dict[str, Array]:
    return {"file": rows.source.astype(np.int32), "line": rows.line.astype(np.int64)}


def _blanked(values: Array, none: int) -> pa.Array:
    return pa.array(values, mask=values == none)


def _currency(prices: Array, scale: int) -> Array:
    value = prices / scale
    if np.abs(prices).max(initial=0) >= 2**50 and (wrong := np.rint(value * scale).astype(np.int64) != prices).any():
        raise DataError(f"the price {value[wrong][0]:g} has more digits than the store can hold.")
    return value


def _words(codes: Array, meanings: type[IntEnum]) -> pa.Array:
    """Codes as their names; 0 is none."""
    known = sorted(meanings)
    places = pa.array((codes - int(known[0])).astype(np.int8), mask=codes == 0)
    return pa.DictionaryArray.from_arrays(places, [meaning.name.lower() for meaning in known])


def _levels(values: Array, none: int) -> pa.Array:
    rows, depth = values.shape
    return pa.ListArray.from_arrays(np.arange(rows + 1, dtype=np.int32) * depth, _blanked(values.ravel(), none))


def _queues(sizes: Array) -> pa.Array:
    """Without their padding; null where the data gives none."""
    given = (sizes[:, :1] != MISSING).any(axis=1)
    kept = np.logical_or.accumulate(sizes[:, ::-1] != 0, axis=1)[:, ::-1] & given[:, None]
    offsets = np.append(0, np.cumsum(kept.sum(axis=1))).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, sizes[kept].astype(np.int32), mask=pa.array(~given))


def feed_of(day: SymbolDay, entry: Mapping[str, Any], tables: Mapping[str, pa.Table]) -> Feed:
    """The feed that gave this row of `days` and these tables."""
    scale = entry["scale"]
    stated = {name: entry[name] and round(entry[name] * scale) for name in _STATED}
    gaps = [_numbers(tables["gaps"][name]).tolist() for name in Gap._fields] if "gaps" in tables else []
    instrument = Instrument(entry["name"], entry["venue"], day.date, entry["zone"], scale, **stated)
    return Feed(
        instrument,
        _events(tables["events"], scale) if "events" in tables else Events.build(),
        _snapshots(tables["snapshots"], entry) if "snapshots" in tables else Snapshots.build(),
        Ordering(entry["ordering"]),
        layout=entry["layout"],
        sources=tuple(map(Source, entry["files"], entry["file_checksums"])),
        gaps=tuple(map(Gap._make, zip(*gaps, strict=True))),
        notes=tuple(entry["notes"]),
        **{name: entry[name] for name in _SWITCHES},
    ).with_times(instrument.instant)


def _events(table: pa.Table, scale: int) -> Events:
    return Events.build(
        **{name: _numbers(table[name]) for name in ("time", "received", "flags", "line")},
        seq=_numbers(table["seq"], MISSING),
        kind=_codes(table["kind"], Kind),
        side=_codes(table["side"], Side),
        price=np.rint(_numbers(table["price"]) * scale),
        qty=_numbers(table["qty"]) + _codes(table["phase"], Phase),
        id=_numbers(table["order_id"]) + _numbers(table["trade_id"]),
        buy_id=_numbers(table["buy_order_id"]),
        sell_id=_numbers(table["sell_order_id"]),
        source=_numbers(table["file"]),
    )


def _snapshots(table: pa.Table, entry: Mapping[str, Any]) -> Snapshots:
    rows, scale = len(table), entry["scale"]

    def levels(name: str, none: int = 0) -> Array:
        sides = [_numbers(pc.list_flatten(table[f"{side}_{name}"]), none) for side in _SIDES]
        return np.stack([values.reshape(rows, entry["depth"]) for values in sides], axis=1)

    queue = np.zeros((rows, 2, entry["queue_length"]), np.int32)
    for name, side in _SIDES.items():
        lists, sizes = table[f"{name}_queue"], queue[:, side]
        lengths = _numbers(pc.list_value_length(lists), MISSING)
        sizes[np.arange(sizes.shape[1]) < lengths[:, None]] = _numbers(pc.list_flatten(lists))
        sizes[lengths == MISSING, :1] = MISSING
    return Snapshots.build(
        _numbers(table["time"]),
        phase=_codes(table["phase"], Phase),
        last_price=np.rint(_numbers(table["last_price"], MISSING / scale) * scale),
        volume=_numbers(table["cum_volume"], MISSING),
        trades=_numbers(table["trade_count"], MISSING),
        turnover=_numbers(table["turnover"], np.nan),
        totals=np.column_stack([_numbers(table[f"{side}_total"], MISSING) for side in _SIDES]),
        price=np.rint(levels("price") * scale),
        qty=levels("qty"),
        orders=levels("orders", MISSING),
        queue=queue,
        after=_numbers(table["after_event"], MISSING),
        source=_numbers(table["file"]),
        line=_numbers(table["line"]),
    )


def _numbers(column: pa.ChunkedArray, none: float = 0) -> Array:
    column = column.cast(pa.int64()) if column.type == _TIME else column
    return np.asarray(column.fill_null(none) if column.null_count else column)


def _codes(column: pa.ChunkedArray, meanings: type[IntEnum]) -> Array:
    words = column.combine_chunks()
    codes = np.array([*(meanings[word.upper()] for word in words.dictionary.to_pylist()), 0], np.int8)
    return codes[_numbers(words.indices, -1)]
