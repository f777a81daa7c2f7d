"""Write A-share days in vendors' layouts, for samples, tests and benchmarks."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tickscope.markets import rules_for, venue_named
from tickscope.model import DAY, SECOND, Feed, Instrument, Kind, flag
from tickscope.readers.layout import Layout
from tickscope.readers.layouts import chinese, datayes, exchange, insight, wind
from tickscope.writers import spelling
from tickscope.writers.arrow import ArrowFeed, encode
from tickscope.writers.spelling import Fields, write_csv

__all__ = ["VENDORS", "vendor_tables", "write_csv", "write_vendor"]


class _File(NamedTuple):
    """One of the files that a vendor ships for a venue."""

    name: str
    layout: Layout
    kinds: tuple[Kind, ...] = ()
    sides: tuple[str, ...] = ("ask", "bid")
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
            _File("mdl_6_28_1.csv", datayes.SZSE_QUEUES, sides=("ask",)),
            _File("mdl_6_28_2.csv", datayes.SZSE_QUEUES, sides=("bid",)),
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
    instrument, encoded, tables = feed.instrument, encode(_in_exchange_lots(feed)), {}
    for file in VENDORS[vendor][instrument.venue]:
        layout, rows = file.layout, encoded.tables["snapshots"]
        if layout.has_events:
            published = np.isin(feed.events.kind, file.kinds) & ~feed.events.has(flag.INFERRED)
            rows = encoded.tables["events"].filter(published)
            fields = _event_fields(encoded, rows, layout, vendor)
            fields["channel"] = channel or (1 if instrument.venue == "SSE" else 2011)
        elif layout.has_queues:
            rows, fields = _queue_rows(encoded, file)
        else:
            fields = spelling.snapshot_fields(encoded, layout) | spelling.price_fact_fields(encoded, layout)
        if len(rows):
            tables[file.name] = spelling.as_table(layout, fields | _stamps(instrument, rows["time"], vendor), len(rows))
    return tables


def _in_exchange_lots(feed: Feed) -> Feed:
    if (lot := rules_for(feed.instrument).feed_lot) == 1:
        return feed
    events, shown = feed.events, feed.snapshots
    sizes = {name: getattr(shown, name)[:] // lot for name in ("volume", "totals", "qty", "queue")}  # MISSING stays
    qty = np.where(events.of(Kind.STATUS), events.qty, events.qty // lot)
    return replace(feed, events=events.replace(qty=qty), snapshots=shown.replace(**sizes))


def _event_fields(encoded: ArrowFeed, events: pa.Table, layout: Layout, vendor: str) -> Fields:
    fields = spelling.event_fields(encoded, events, layout)
    if vendor.startswith(("datayes", "exchange")):
        fields["received"] = spelling.clock_column(pc.max_element_wise(events["received"], events["time"]))
    if vendor == "wind":
        # Wind counts orders itself, and in Shanghai passes on no number that they share with trades.
        shanghai, own_count = encoded.facts["venue"] == "SSE", np.arange(1, len(events) + 1)
        if layout is wind.ORDERS:
            fields["seq"] = own_count
            if shanghai:
                fields["order_type"] = pc.if_else(pc.equal(events["kind"].cast(pa.string()), "add"), "A", "D")
        else:
            fields["seq"] = fields["trade_id"] = own_count if shanghai else events["seq"]
    return fields


def _queue_rows(encoded: ArrowFeed, file: _File) -> tuple[pa.Table, Fields]:
    """A row for each snapshot and side that has a queue, in the snapshots' order."""
    snapshots, sides = encoded.tables["snapshots"], []
    for side in file.sides:
        word = pa.repeat("buy" if side == "bid" else "sell", len(snapshots))
        columns = {"row": np.arange(len(snapshots)), "time": snapshots["time"], "queue": snapshots[f"{side}_queue"]}
        sides.append(pa.table(columns | {"side": word}).filter(columns["queue"].is_valid()))
    rows = pa.concat_tables(sides, promote_options="permissive").sort_by("row")
    sizes = spelling.by_level(rows["queue"], encoded.facts["queue_length"])
    return rows, {"side": spelling.spelled(file.layout, "side", rows["side"]), "queue": sizes}


def _stamps(instrument: Instrument, time: pa.ChunkedArray, vendor: str) -> Fields:
    """Symbol, date and time as this vendor spells them."""
    symbol, date = instrument.symbol, instrument.date
    if date is None:
        raise ValueError("A day needs a date to be written in a vendor's layout.")
    suffixed, packed_date = f"{symbol}.{venue_named(instrument.venue).suffix}", int(f"{date:%Y%m%d}")
    seconds, milliseconds = np.divmod(np.asarray(time.cast(pa.int64())) % DAY // (SECOND // 1000), 1000)
    packed_clock = (seconds // 3600 * 10_000 + seconds // 60 % 60 * 100 + seconds % 60) * 1000 + milliseconds
    if vendor == "wind":
        return {"symbol": suffixed, "date": packed_date, "time": packed_clock}
    if vendor.startswith("exchange"):
        return {"symbol": symbol, "time": packed_date * 10**9 + packed_clock}
    if vendor == "insight":
        return {"symbol": suffixed, "date": f"{date:%Y.%m.%d}", "time": spelling.clock_column(time)}
    return {"symbol": symbol, "date": str(date), "time": spelling.clock_column(time)}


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
