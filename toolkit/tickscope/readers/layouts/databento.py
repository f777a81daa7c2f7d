"""Databento MBO, MBP and trades, as CSV or DBN."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
import pyarrow as pa

from tickscope.language import StoredMessage
from tickscope.model import Array, DataError, Events, Feed, Kind, Ordering, Snapshots, flag
from tickscope.readers.decode.cells import Cells
from tickscope.readers.decode.numbers import first_prices, integers, matching
from tickscope.readers.decode.times import stamps
from tickscope.readers.layout import ColumnName, Layout
from tickscope.readers.vocabulary import OTHER, codes

# The vendor's flags travel in the high byte of the events' own until the day is whole.
_LAST, _TOP_OF_BOOK, _SNAPSHOT, _MAYBE_BAD = 128 << 8, 64 << 8, 32 << 8, 4 << 8
_RAW_PRICE_SCALE = 10**9
_VENUES = codes(XNAS="2 46", XBOS="3", XPSX="4", BATS="5", BATY="6", EDGA="7", EDGX="8", XNYS="9 44", XASE="11")
_VENUES |= codes(XCIS="10 13 40", XCHI="12 39", MEMX="15", EPRL="16 42", IEXG="38 41", ARCX="43", EQUS="95")
_VENUES |= codes(GLBX="1", IFEU="57 84", NDEX="58 85", IFUS="97 98", IFLL="99 100", XEUR="101 103", XEEE="102 104")
_VENUES |= codes(XCBF="105 106", OCEA="107", XTKS="143", XTKT="144", XOSE="145")
"""By publisher id, for the feeds that have a book. A venue's second id is mostly that of its off-market trades."""

_NEEDS_TIME = StoredMessage("but every row needs a time", "但每一行都必须有时间")
_BEST_QUOTE = StoredMessage(
    "which marks a best quote, not an order. Load MBP-1 instead", "表示最优报价而不是委托。请改为加载 MBP-1"
)
_VENDOR_GAP = StoredMessage(
    "The vendor marks a gap that it could not recover, so the book may be wrong from there on.",
    "数据商标记了一处无法补回的缺失，此后的订单簿可能有误。",
)
_NO_MESSAGE = StoredMessage(
    "none of its rows belongs to a message of the MBO file.", "其中没有一行能对应到 MBO 文件的消息。"
)


@cache
def _venue(publisher: str) -> str:
    """The decoder has no list of publishers. The vendor's full library, if it is installed, names the rest."""
    if not publisher or publisher in _VENUES:
        return _VENUES.get(publisher, "")
    try:
        from databento.common.publishers import Publisher

        dataset, *_, venue = Publisher.from_int(int(publisher)).name.split("_")
    except (ImportError, ValueError):
        return f"publisher {publisher}"
    return str(dataset if venue == "XOFF" else venue)


def _adapt(cells: Cells) -> None:
    """Give each row its venue, symbol, time and flags, and the file its price scale."""
    publishers, publisher = cells.distinct("raw_publisher")
    cells["market"] = pa.array(map(_venue, publishers)).take(publisher)
    (symbols, symbol), (ids, instrument) = cells.distinct("symbol"), cells.distinct("raw_instrument")
    if "" in symbols:
        unnamed = symbol == symbols.index("")
        cells["symbol"] = pa.array(symbols + ids).take(np.where(unnamed, len(symbols) + instrument, symbol))
    if "price_scale" not in cells.settled and len(price := first_prices(cells)):
        cells.settled["price_scale"] = _RAW_PRICE_SCALE if _has_raw_prices(cells, price) else 1
    cells.price_scale = cells.settled.get("price_scale", 1)

    flags, time = integers(cells, "raw_flags") << 8, stamps(cells, "time").time
    cells.refuse("time", time < 0, _NEEDS_TIME())
    if "order_id" in cells:
        best_quote = flags & _TOP_OF_BOOK != 0
        cells.refuse("raw_flags", best_quote, _BEST_QUOTE())
    if "received" in cells:
        # A snapshot's orders keep the stamps of their first arrival, hours or days earlier.
        received = stamps(cells, "received").time
        time = np.where((flags & _SNAPSHOT != 0) & (received > 0), received, time)
        cells["received"] = pa.array(received, pa.timestamp("ns", "UTC"), mask=received <= 0)
    cells["flags"], cells["time"] = flags, pa.array(time, pa.timestamp("ns", "UTC"))


def _has_raw_prices(cells: Cells, price: Array) -> bool:
    """Whether prices are in units of 1e-9. The vendor writes them so, or else with decimals.

    A program that saved the file again may have dropped decimals that were all zero. So whole prices below a million
    are raw only beside raw times.
    """
    if (price % 1).any() or matching(cells["price"].cast(pa.string()), r"\.\d\d").any():
        return False
    if price.max() >= 10**6:
        return True
    return _is_whole(cells["time"]) and _is_whole(cells["price"]) and not pa.types.is_floating(cells["price"].type)


def _is_whole(column: pa.Array) -> bool:
    return bool(matching(column.cast(pa.string()).fill_null("0"), r"^\s*-?\d+\s*$").all())


def _in_file_order(feed: Feed) -> Feed:
    """The last step for every schema. It drops the vendor's flags."""
    return replace(feed, events=feed.events.replace(flags=feed.events.flags & 0xFF), ordering=Ordering.FILE)


def _finish_levels(feed: Feed) -> Feed:
    """Each row is a book, and some are trades too."""
    events, books = feed.events, feed.snapshots
    row = [table.source.astype(np.int64) << 32 | table.line for table in (events, books)]
    return _in_file_order(replace(feed, snapshots=books.replace(after=np.searchsorted(row[0], row[1], "right"))))


def _finish_orders(feed: Feed) -> Feed:
    """Mark the steps, and the cancels and modifies that carry a fill's effect. The fill rows themselves are dropped."""
    events, notes = _with_clears(feed.events), feed.notes
    if events.has(_MAYBE_BAD).any():
        notes += (_VENDOR_GAP(),)
    trade, other = events.of(Kind.TRADE), events.kind == OTHER
    fill, same_message = other & (events.id != 0), (np.diff(events.seq) == 0) & (np.diff(events.time) == 0)
    ends = events.has(_LAST)[:-1] & ~((trade | fill)[:-1] & same_message)
    ends |= np.diff(events.has(_SNAPSHOT)) | (not events.has(_LAST).any() and ~same_message)
    step = np.append(0, np.cumsum(ends))

    changes = np.flatnonzero(events.of(Kind.CANCEL) | events.of(Kind.MODIFY))
    filled = pd.MultiIndex.from_arrays([step[fill], events.id[fill]])
    flags = events.flags.copy()
    flags[events.has(_SNAPSHOT) & events.of(Kind.ADD)] |= flag.RESTING
    flags[changes[pd.MultiIndex.from_arrays([step[changes], events.id[changes]]).isin(filled)]] |= flag.EXECUTED
    # A trade names its resting order where a single fill of the same size follows it.
    whole = np.append(fill[1:] & (events.qty[1:] == events.qty[:-1]) & (events.side[1:] == -events.side[:-1]), False)
    passive = np.where(trade & whole, np.roll(events.id, -1), 0)
    buy_id = np.select([events.side > 0, events.side < 0], [events.buy_id, passive])
    sell_id = np.select([events.side < 0, events.side > 0], [events.sell_id, passive])

    kept = np.flatnonzero(~other)
    flags[kept[:-1][np.diff(step[kept]) == 0]] |= flag.CONTINUES
    books = _tied(feed, events, np.cumsum(~other))
    events = events.replace(flags=flags, buy_id=buy_id, sell_id=sell_id).take(kept)
    return _in_file_order(replace(feed, events=events, snapshots=books, notes=notes))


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
        raise DataError(_NO_MESSAGE(), feed.locate(books.source[0], 0)[0])
    # A book whose message is missing goes by its time, so that the loss shows.
    after = np.where(
        row < 0, count[np.searchsorted(np.maximum.accumulate(events.time), books.time, "right") - 1], count[last][row]
    )
    kept = ~shown.duplicated(keep="last") & (books.time >= events.time.min()) & (books.time <= events.time.max())
    return books.replace(after=after).take(np.flatnonzero(kept)[np.argsort(after[kept], kind="stable")])


_ROWS: dict[str, ColumnName] = {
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
_databento = partial(Layout, zone="UTC", adapt=_adapt, has_every_trade=True)

MBO = _databento(
    "Databento MBO",
    _ROWS | {"order_id": "order_id"},
    codes={"kind": codes(add="A", cancel="C", modify="M", clear="R", hidden="T", other="F N"), "side": _SIDES},
    finish=_finish_orders,
    unless=("bid_px_00", "depth"),
)
MBP = _databento(
    "Databento MBP",
    _ROWS
    | {"after": "sequence", "bid_price": "bid_px_{00}", "bid_qty": "bid_sz_{00}", "bid_orders": "bid_ct_{00}"}
    | {"ask_price": "ask_px_{00}", "ask_qty": "ask_sz_{00}", "ask_orders": "ask_ct_{00}"},
    codes={"kind": codes(hidden="T", skip="A C M R F N"), "side": _SIDES},
    finish=_finish_levels,
)
TRADES = _databento(
    "Databento trades",
    _ROWS | {"raw_depth": "depth"},
    codes={"kind": codes(hidden="T", skip="A C M R F N"), "side": _SIDES},
    finish=_in_file_order,
    unless=("bid_px_00", "order_id"),
)

LAYOUTS = (MBO, MBP, TRADES)
