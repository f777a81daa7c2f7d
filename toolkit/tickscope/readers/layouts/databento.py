"""Databento MBO and MBP-10, as CSV or DBN."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from tickscope.model import DAY, Array, DataError, Events, Feed, Kind, Ordering, Snapshots, flag
from tickscope.readers.cells import Cells
from tickscope.readers.layout import Column, Layout
from tickscope.readers.numbers import floats, integers
from tickscope.readers.times import times, wall_clock
from tickscope.readers.vocabulary import OTHER, codes

# The vendor's flags travel in the high byte of the events' own until the day is whole.
_LAST, _TOP_OF_BOOK, _SNAPSHOT, _MAYBE_BAD = 128 << 8, 64 << 8, 32 << 8, 4 << 8
_NEW_YORK = "America/New_York"
_STOCKS = codes(XNAS="2 46", XBOS="3", XPSX="4", BATS="5", BATY="6", EDGA="7", EDGX="8", XNYS="9 44", XASE="11")
_STOCKS |= codes(XCIS="10 13 40", XCHI="12 39", MEMX="15", EPRL="16 42", IEXG="38 41", ARCX="43", EQUS="95")
_VENUES = _STOCKS | codes(GLBX="1", IFEU="57", NDEX="58", IFUS="97", IFLL="99", XEUR="101", XEEE="102")
"""By publisher id. The clocks of a venue without a zone below are shown in UTC."""
_ZONES = {"GLBX": "America/Chicago"} | dict.fromkeys(_STOCKS.values(), _NEW_YORK)


def _adapt(cells: Cells) -> None:
    """Give each row its venue, symbol, date and time, and tell fixed-point prices from decimal ones."""
    publishers, publisher = cells.distinct("raw_publisher")
    venues = [_VENUES.get(name, name and f"publisher {name}") for name in publishers]
    cells["market"] = pa.array(venues).take(publisher)
    (symbols, symbol), (ids, instrument) = cells.distinct("symbol"), cells.distinct("raw_instrument")
    if "" in symbols:
        cells["symbol"] = pa.array(symbols + ids).take(
            np.where(symbol == symbols.index(""), len(symbols) + instrument, symbol)
        )
    flags, time = integers(cells, "raw_flags") << 8, times(cells, "time")
    cells.refuse("time", time < 0, "but every row needs a time")
    received = np.maximum(times(cells, "received"), 0) if "received" in cells else time
    received = np.where(received > 0, received, time)
    if "order_id" in cells:
        cells.refuse(
            "raw_flags", flags & _TOP_OF_BOOK != 0, "which marks a best quote, not an order. Load MBP-1 instead"
        )
    # A snapshot's orders keep the stamps of their first arrival, hours or days earlier.
    time = np.where(flags & _SNAPSHOT, received, time)
    cells["flags"], cells["time"] = flags, pa.array(time, pa.timestamp("ns"))
    # Futures trade through midnight, and the vendor starts each of their days with a snapshot at midnight UTC.
    stocks = np.array([_ZONES.get(venue) == _NEW_YORK for venue in venues])[publisher]
    cells["date"] = pa.array(
        (np.where(stocks, wall_clock(time, _NEW_YORK), received) // DAY).astype(np.int32), pa.date32()
    )
    price = np.nan_to_num(floats(cells, "price"))
    if np.abs(price).max() >= 1e7 and not (price % 1).any():
        cells.layout = replace(cells.layout, price_scale=10**9)


def _localised(feed: Feed) -> Feed:
    zone = _ZONES.get(feed.instrument.venue, "UTC")
    events, snapshots = feed.events, feed.snapshots
    received = wall_clock(events.received, zone) * (events.received != 0)
    return replace(
        feed,
        instrument=replace(feed.instrument, zone=zone),
        events=events.replace(time=wall_clock(events.time, zone), received=received, flags=events.flags & 0xFF),
        snapshots=snapshots.replace(time=wall_clock(snapshots.time, zone)),
        ordering=Ordering.FILE,
    )


def _finish_levels(feed: Feed) -> Feed:
    """Each row is a book, and some are trades too."""
    events, books = feed.events, feed.snapshots
    row = [table.source.astype(np.int64) << 32 | table.line for table in (events, books)]
    return _localised(replace(feed, snapshots=books.replace(after=np.searchsorted(row[0], row[1], "right"))))


def _finish_orders(feed: Feed) -> Feed:
    events, notes = _with_clears(feed.events), feed.notes
    if events.has(_MAYBE_BAD).any():
        notes += ("The vendor marks a gap that it could not recover, so the book may be wrong from there on.",)
    trade, other = events.of(Kind.TRADE), events.kind == OTHER
    fill, same_message = other & (events.id != 0), (np.diff(events.seq) == 0) & (np.diff(events.time) == 0)
    ends = events.has(_LAST)[:-1] & ~((trade | fill)[:-1] & same_message)
    ends |= np.diff(events.has(_SNAPSHOT)) | (not events.has(_LAST).any() and ~same_message)
    step = np.append(0, np.cumsum(ends))

    changes = np.flatnonzero(events.of(Kind.CANCEL) | events.of(Kind.MODIFY))
    filled = pd.MultiIndex.from_arrays([step[fill], events.id[fill]])
    flags = events.flags | (events.has(_SNAPSHOT) & events.of(Kind.ADD)) * np.uint16(flag.RESTING)
    flags[changes[pd.MultiIndex.from_arrays([step[changes], events.id[changes]]).isin(filled)]] |= flag.EXECUTED
    # A trade names its resting order where a single fill of the same size follows it.
    whole = np.append(fill[1:] & (events.qty[1:] == events.qty[:-1]) & (events.side[1:] == -events.side[:-1]), False)
    passive = np.roll(events.id, -1) * (trade & whole)
    buy_id = np.select([events.side > 0, events.side < 0], [events.buy_id, passive])
    sell_id = np.select([events.side < 0, events.side > 0], [events.sell_id, passive])

    kept = np.flatnonzero(~other)
    flags[kept[:-1][np.diff(step[kept]) == 0]] |= flag.CONTINUES
    books = _tied(feed, events, np.cumsum(~other))
    events = events.replace(flags=flags, buy_id=buy_id, sell_id=sell_id).take(kept)
    return _localised(replace(feed, events=events, snapshots=books, notes=notes))


def _with_clears(events: Events) -> Events:
    """A snapshot replaces the book, though older files do not begin one with a clear."""
    snapshot, clear = events.has(_SNAPSHOT), events.of(Kind.CLEAR)
    goes_on = np.append(False, (clear | (snapshot & ~events.has(_LAST)))[:-1])
    starts = np.flatnonzero(snapshot & ~clear & ~goes_on)
    if not len(starts):
        return events
    flags = np.uint16(_SNAPSHOT)
    clears = Events.build(events.time[starts], kind=Kind.CLEAR, flags=flags, source=events.source[starts])
    order = np.insert(np.arange(events.size), starts, events.size + np.arange(len(starts)))
    return Events.concat([events, clears]).take(order)


def _tied(feed: Feed, events: Events, count: Array) -> Snapshots:
    """The last book of each message, tied to that message's last event. `after` holds its number until now."""
    books = feed.snapshots
    if not books.size:
        return books
    messages = pd.MultiIndex.from_arrays([events.time, events.seq])
    shown = pd.MultiIndex.from_arrays([books.time, books.after])
    last = ~messages.duplicated(keep="last")
    row = messages[last].get_indexer(shown)
    if (row < 0).all():
        raise DataError("none of its rows belongs to a message of the MBO file.", feed.locate(books.source[0], 0)[0])
    # A book whose message is missing goes by its time, so that the loss shows.
    after = np.where(
        row < 0, count[np.searchsorted(np.maximum.accumulate(events.time), books.time, "right") - 1], count[last][row]
    )
    kept = ~shown.duplicated(keep="last") & (books.time >= events.time.min()) & (books.time <= events.time.max())
    return books.replace(after=after).take(np.flatnonzero(kept)[np.argsort(after[kept], kind="stable")])


_ROWS: dict[str, Column] = {
    "received": "ts_recv",
    "time": "ts_event",
    "raw_publisher": "publisher_id",
    "raw_instrument": "instrument_id",
    "kind": "action",
    "side": "side",
    "aggressor": "side",
    "price": "price",
    "qty": "size",
    "raw_flags": "flags",
    "seq": "sequence",
    "symbol": "symbol",
}
_SIDES = codes(buy="B", sell="A", none="N")
_databento = partial(Layout, zone="UTC", adapt=_adapt)

MBO = _databento(
    "Databento MBO",
    _ROWS | {"order_id": "order_id"},
    codes={"kind": codes(add="A", cancel="C", modify="M", clear="R", hidden="T", other="F N"), "side": _SIDES},
    finish=_finish_orders,
    unless=("bid_px_00",),
)
MBP = _databento(
    "Databento MBP",
    _ROWS
    | {"after": "sequence", "bid_price": "bid_px_{00}", "bid_qty": "bid_sz_{00}", "bid_orders": "bid_ct_{00}"}
    | {"ask_price": "ask_px_{00}", "ask_qty": "ask_sz_{00}", "ask_orders": "ask_ct_{00}"},
    codes={"kind": codes(hidden="T", skip="A C M R F N"), "side": _SIDES},
    finish=_finish_levels,
)

LAYOUTS = (MBO, MBP)
