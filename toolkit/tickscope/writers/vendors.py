"""Write A-share days in vendors' layouts, for samples, tests and benchmarks."""

from collections.abc import Iterable
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa

from tickscope.model import ASK, BID, MISSING, Array, Events, Feed, Kind, flag
from tickscope.readers import encode
from tickscope.readers.encode import write_csv
from tickscope.readers.layout import Layout
from tickscope.readers.layouts import chinese, datayes, exchange, insight, wind

__all__ = ["VENDORS", "vendor_tables", "write_csv", "write_vendor"]


class _File(NamedTuple):
    name: str
    layout: Layout
    kinds: tuple[Kind, ...] = ()
    sides: tuple[int, ...] = (ASK, BID)
    """Whose queues it holds."""


_ADD, _TRADE = (Kind.ADD,), (Kind.TRADE,)
_SSE_ORDERS, _SZSE_TRADES = (Kind.ADD, Kind.CANCEL), (Kind.TRADE, Kind.CANCEL)
_MERGED = (Kind.ADD, Kind.CANCEL, Kind.TRADE, Kind.STATUS)


def _both_venues(orders: _File, trades: _File, snapshots: _File) -> dict[str, list[_File]]:
    return {
        "SSE": [orders._replace(kinds=_SSE_ORDERS), trades._replace(kinds=_TRADE), snapshots],
        "SZSE": [orders._replace(kinds=_ADD), trades._replace(kinds=_SZSE_TRADES), snapshots],
    }


_DATAYES_SSE = [_File("MarketData.csv", datayes.SSE_SNAPSHOTS), _File("OrderQueue.csv", datayes.SSE_QUEUES)]
VENDORS: dict[str, dict[str, list[_File]]] = {
    "datayes": {
        "SSE": [
            _File("mdl_4_19_0.csv", datayes.SSE_ORDERS, _SSE_ORDERS),
            _File("Transaction.csv", datayes.SSE_TRADES, _TRADE),
            *_DATAYES_SSE,
        ],
        "SZSE": [
            _File("mdl_6_33_0.csv", datayes.SZSE_ORDERS, _ADD),
            _File("mdl_6_36_0.csv", datayes.SZSE_TRADES, _SZSE_TRADES),
            _File("mdl_6_28_0.csv", datayes.SZSE_SNAPSHOTS),
            _File("mdl_6_28_1.csv", datayes.SZSE_QUEUES, sides=(ASK,)),
            _File("mdl_6_28_2.csv", datayes.SZSE_QUEUES, sides=(BID,)),
        ],
    },
    "datayes-merged": {"SSE": [_File("mdl_4_24_0.csv", datayes.SSE_MERGED, _MERGED), *_DATAYES_SSE]},
    "exchange": {
        "SSE": [
            _File("Entrust.csv", exchange.SSE_ORDERS, _SSE_ORDERS),
            _File("Tick.csv", exchange.SSE_TRADES, _TRADE),
            _File("Snapshot.csv", exchange.SSE_SNAPSHOTS),
        ],
        "SZSE": [
            _File("order.csv", exchange.SZSE_ORDERS, _ADD),
            _File("trade.csv", exchange.SZSE_TRADES, _SZSE_TRADES),
            _File("snap.csv", exchange.SZSE_SNAPSHOTS),
        ],
    },
    "exchange-merged": {
        "SSE": [_File("StockTick.csv", exchange.SSE_MERGED, _MERGED), _File("Snapshot.csv", exchange.SSE_SNAPSHOTS)]
    },
    "insight": _both_venues(
        _File("orders.csv", insight.ORDERS), _File("trans.csv", insight.TRADES), _File("tick.csv", insight.SNAPSHOTS)
    ),
    "wind": _both_venues(
        _File("逐笔委托.csv", wind.ORDERS), _File("逐笔成交.csv", wind.TRADES), _File("行情.csv", wind.SNAPSHOTS)
    ),
    "chinese": {venue: [_File("快照.csv", chinese.SNAPSHOTS)] for venue in ("SSE", "SZSE")},
}


def vendor_tables(feed: Feed, vendor: str, channel: int | None = None) -> dict[str, pa.Table]:
    """A dated A-share feed, in its own venue's style, as one of `VENDORS` would ship it: a table for each file name.

    The tables have the columns that a replay uses. `channel` is 1 in Shanghai and 2011 in Shenzhen unless given.
    """
    feed = feed.with_times(feed.instrument.wall)
    instrument, tables = feed.instrument, {}
    for file in VENDORS[vendor][instrument.venue]:
        layout = file.layout
        if layout.has_events:
            events = feed.events.take(np.isin(feed.events.kind, file.kinds) & ~feed.events.has(flag.INFERRED))
            time, fields = events.time, _event_fields(feed, events, layout, vendor)
            fields["channel"] = channel or (1 if instrument.venue == "SSE" else 2011)
        elif layout.has_queues:
            time, fields = _queue_fields(feed, file)
        else:
            time = feed.snapshots.time
            fields = encode.snapshot_fields(feed, feed.snapshots, layout) | encode.fact_fields(feed, layout)
        if len(time):
            tables[file.name] = encode.as_table(layout, fields | _stamps(feed, time, vendor), len(time))
    return tables


def _event_fields(feed: Feed, events: Events, layout: Layout, vendor: str) -> encode.Fields:
    fields = encode.event_fields(feed, events, layout)
    if vendor.startswith(("datayes", "exchange")):
        fields["received"] = encode.clock_column(np.maximum(events.received, events.time))
    if vendor == "wind":
        # Wind counts orders itself, and in Shanghai passes on no number that they share with trades.
        shanghai, own_count = feed.instrument.venue == "SSE", np.arange(1, events.size + 1)
        if layout is wind.ORDERS:
            fields["seq"] = own_count
            if shanghai:
                fields["order_type"] = np.where(events.of(Kind.ADD), "A", "D")
        else:
            fields["seq"] = fields["trade_id"] = own_count if shanghai else events.seq
    return fields


def _queue_fields(feed: Feed, file: _File) -> tuple[Array, encode.Fields]:
    queue = feed.snapshots.queue[:, file.sides]
    rows, sides = np.nonzero((queue[:, :, :1] != MISSING).any(axis=2))
    sizes = queue[rows, sides].T
    side = encode.spelled(file.layout, "side", np.where(np.array(file.sides)[sides] == BID, 1, -1))
    return feed.snapshots.time[rows], {"side": side, "queue": list(map(encode.blanked, sizes, sizes == 0))}


def _stamps(feed: Feed, time: Array, vendor: str) -> dict[str, Any]:
    """Symbol, date and time as this vendor spells them."""
    symbol, date = feed.instrument.symbol, feed.instrument.date
    if date is None:
        raise ValueError("A day needs a date to be written in a vendor's layout.")
    suffixed, digits = f"{symbol}.{'SH' if feed.instrument.venue == 'SSE' else 'SZ'}", int(f"{date:%Y%m%d}")
    if vendor == "wind":
        return {"symbol": suffixed, "date": digits, "time": encode.packed_clock(time)}
    if vendor.startswith("exchange"):
        return {"symbol": symbol, "time": digits * 10**9 + encode.packed_clock(time)}
    if vendor == "insight":
        return {"symbol": suffixed, "date": f"{date:%Y.%m.%d}", "time": encode.clock_column(time)}
    return {"symbol": symbol, "date": str(date), "time": encode.clock_column(time)}


def write_vendor(feeds: Feed | Iterable[Feed], folder: str | PathLike[str], vendor: str, prefix: str = "") -> Path:
    """Write feeds of one date, symbol after symbol, to new files in `folder`. For DataYes, name it by the date."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        files: dict[str, tuple[IO[bytes], list[str]]] = {}
        for feed in [feeds] if isinstance(feeds, Feed) else feeds:
            encoding = VENDORS[vendor][feed.instrument.venue][0].layout.encoding
            for name, table in vendor_tables(feed, vendor).items():
                if first := name not in files:
                    files[name] = stack.enter_context((folder / (prefix + name)).open("xb")), table.column_names
                file, columns = files[name]
                cells = {c: table[c] if c in table.column_names else pa.nulls(len(table)) for c in columns}
                write_csv(pa.table(cells), file, first, encoding)
    return folder
