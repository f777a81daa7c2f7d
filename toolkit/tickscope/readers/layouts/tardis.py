"""Tardis.dev's CSV files for crypto exchanges: incremental_book_L2, trades, book_snapshot_N and quotes."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from tickscope.language import StoredMessage
from tickscope.model import DAY, MISSING, Feed, Kind, Unit, flag
from tickscope.readers.assemble.join_snapshots import oldest_first
from tickscope.readers.assemble.level_feed import as_level_feed
from tickscope.readers.decode.cells import Cells
from tickscope.readers.decode.numbers import cast_if_clean
from tickscope.readers.decode.times import stamps
from tickscope.readers.layout import FROM_A_DESCRIPTION, ColumnName, Layout
from tickscope.readers.vocabulary import codes

_IN_CONTRACTS = re.compile(
    r"(bitmex|cryptofacilities|huobi-dm.*|.*-delivery|(okex|gate-io|kucoin)-(swap|futures|options)) .*"
    r"|deribit [A-Z]+-\w+|bybit \w+USD([A-Z]\d\d)?"
)
"""The exchanges and symbols whose amounts are not coins."""
_NO_MONEY = StoredMessage(
    "The files do not say what a contract is worth, so the turnover here, price times contracts, is not money.",
    "文件没有给出合约面值，因此这里的成交额（价格乘以张数）不是金额。",
)

_NOT_AN_ARRIVAL = StoredMessage("not a time of arrival", "不是有效的接收时间")
_NOT_A_BOOLEAN = StoredMessage("not true or false", "不是 true 或 false")


def _adapt(cells: Cells) -> None:
    """A file is cut by arrival, so that gives the date. It also tells the messages apart, and so stands in as `seq`."""
    arrival = stamps(cells, "received").time
    cells.refuse("received", arrival < DAY, _NOT_AN_ARRIVAL())
    cells["date"] = pa.array((arrival // DAY).astype(np.int32)).cast(pa.date32())
    cells["after" if cells.layout.has_snapshots else "seq"] = arrival
    if "raw_snapshot" in cells:
        texts, index = cells.distinct("raw_snapshot")
        meaning = np.array([_BOOLEANS.get(text.lower(), MISSING) for text in texts])[index]
        cells.refuse("raw_snapshot", meaning == MISSING, _NOT_A_BOOLEAN())
        cells["flags"] = meaning * flag.RESTING
    if "raw_id" in cells and (ids := cast_if_clean(cells["raw_id"], pa.int64())) is not None:
        cells["trade_id"] = ids  # some exchanges' ids are not numbers
    if "liquidations" in cells.file:  # they have the trades' header, and are among the trades already
        cells.keep(np.zeros(len(cells), bool))


_BOOLEANS = {"true": 1, "false": 0, "1": 1, "0": 0}


def _finish(feed: Feed) -> Feed:
    rows, shown = oldest_first(feed.events, feed.events.seq), feed.snapshots
    rows, shown = rows.take(np.argsort(rows.seq, kind="stable")), shown.take(np.argsort(shown.after, kind="stable"))
    updates, trades = rows.take(rows.of(Kind.LEVEL)), rows.take(rows.of(Kind.TRADE) & (rows.qty != 0))
    if updates.size:
        # A snapshot shows the book after all that arrived with it, if it is the last of its arrival time.
        shown = shown.take(np.isin(shown.after, updates.seq) & (np.diff(shown.after, append=MISSING) != 0))
        shown = shown.replace(after=np.searchsorted(updates.seq, shown.after, "right"))
    book_starts = np.diff(updates.has(flag.RESTING).astype(np.int8), prepend=0) > 0
    feed = as_level_feed(feed, updates, book_starts, trades, shown)
    instrument = feed.instrument
    unit = Unit.CONTRACTS if _IN_CONTRACTS.fullmatch(f"{instrument.venue} {instrument.symbol}") else Unit.COINS
    notes = (*feed.notes, _NO_MONEY()) if unit is Unit.CONTRACTS else feed.notes
    events = feed.events.replace(seq=MISSING)
    return replace(feed, instrument=replace(instrument, unit=unit), events=events, notes=notes)


_ALL: dict[str, ColumnName] = {"market": "exchange", "symbol": "symbol", "time": "timestamp"}
_ALL |= {"received": "local_timestamp"}
_ROWS = _ALL | {"price": "price", "qty": "amount"}
_tardis = partial(Layout, zone="UTC", size_scale=None, adapt=_adapt, finish=_finish, notes=(FROM_A_DESCRIPTION,))

UPDATES = _tardis(
    "Tardis",
    _ROWS | {"side": "side", "raw_snapshot": "is_snapshot"},
    kind="level",
    only_with=("local_timestamp", "is_snapshot"),
)
TRADES = _tardis(
    "Tardis",
    _ROWS | {"aggressor": "side", "raw_id": "id"},
    kind="hidden",
    codes={"aggressor": codes(buy="buy", sell="sell", none="unknown")},
    only_with=("local_timestamp", "id"),
)
# Each depth is a product of its own, of which one is read.
SNAPSHOTS = _tardis(
    "Tardis",
    _ALL
    | {"bid_price": ("bids[{0}].price", "bid_price"), "bid_qty": ("bids[{0}].amount", "bid_amount")}
    | {"ask_price": ("asks[{0}].price", "ask_price"), "ask_qty": ("asks[{0}].amount", "ask_amount")},
    only_with=("local_timestamp", "exchange"),
    unless=("delta",),  # an options chain
    has_every_trade=True,
)

LAYOUTS = (UPDATES, TRADES, SNAPSHOTS)
