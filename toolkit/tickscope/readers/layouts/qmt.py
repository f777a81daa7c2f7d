"""QMT (xtquant): tick and l2quote, l2order and l2transaction. The symbol is a dict's key or in a file's name."""

from dataclasses import replace
from functools import partial

import numpy as np

from tickscope.language import StoredMessage
from tickscope.markets import venue_named
from tickscope.markets.venues.a_shares import UNNAMED
from tickscope.model import MISSING, Feed, Kind, Unit
from tickscope.readers.assemble.snapshot_feed import (
    LEVELS_IN_LOTS,
    board_lot,
    levels_are_in_shares,
    money_per_unit,
    settle_snapshots,
    without_unused_levels,
)
from tickscope.readers.decode.cells import Cells
from tickscope.readers.decode.numbers import floats, integers
from tickscope.readers.layout import FROM_A_DESCRIPTION, ColumnName, Layout
from tickscope.readers.vocabulary import codes

_ROUNDED_LEVELS = StoredMessage(
    "The quotes' sizes are rounded to lots and the orders' are not, so the quotes check only the trades.",
    "行情中的数量取整到手，而逐笔委托没有，因此行情只用于核对成交。",
)
_PHASES = codes(unknown="0 10", pre_open="11", opening_auction="12", continuous="13", pause="14", closed="15 19 22 23")
_PHASES |= codes(halt="1 16 17 20", closing_auction="18")

_TELLS_UNIT = StoredMessage("which alone tells whether the volume is in lots", "只有它能判断成交量是否以手计")
_IN_LOTS = StoredMessage(
    "which by its amount is in lots. Level-2 sizes must be shares", "从成交额看是以手计的，而 Level-2 的数量必须以股计"
)


def _adapt_quotes(cells: Cells) -> None:
    """`volume` is in lots and `pvolume` is exact. A stock's phase may be in `openInt`."""
    if integers(cells, "raw_exact_volume").any():
        cells.places["cum_volume"] = cells.places["raw_exact_volume"]
    elif "cum_volume" in cells and "turnover" not in cells:
        cells.fail("turnover", 0, _TELLS_UNIT())
    phases = {"", *(code for code in _PHASES if int(code) > 10)}
    if not phases & set(cells.distinct("status")[0]) - {""}:
        cells.places.pop("status", None)
        if "raw_open_interest" in cells and set(cells.distinct("raw_open_interest")[0]) <= {"", *_PHASES}:
            cells.places["status"] = cells.places["raw_open_interest"]


def _refuse_lots(cells: Cells) -> None:
    amount, value = floats(cells, "raw_amount"), floats(cells, "price") * integers(cells, "qty")
    cells.refuse("qty", (value > 0) & (amount > 50 * value), _IN_LOTS())


def _finish(feed: Feed) -> Feed:
    events, shown = feed.events, feed.snapshots
    if not shown.trades.any():  # a five-level feed leaves the count at 0
        shown = shown.replace(trades=MISSING)
    if feed.instrument.unit is Unit.CONTRACTS:
        return settle_snapshots(replace(feed, snapshots=shown.replace(phase=0)))
    feed = _with_venue(replace(feed, snapshots=without_unused_levels(shown)))
    if venue_named(feed.instrument.venue).conventions.id_is_seq:
        feed = replace(feed, events=events.replace(seq=np.where(events.of(Kind.ADD), events.id, events.seq)))
    return _quotes_in_shares(feed) if shown.size else feed


def _with_venue(feed: Feed) -> Feed:
    """Without a symbol, cancels tell the exchange: Shanghai's come with the orders, and Shenzhen's with the trades."""
    if feed.instrument.venue:
        return feed
    events, venue = feed.events, UNNAMED.name
    if (cancel := events.of(Kind.CANCEL)).any():
        venue = "SSE" if np.isin(events.source[cancel], events.source[events.of(Kind.ADD)]).any() else "SZSE"
    return replace(feed, instrument=replace(feed.instrument, venue=venue))


def _quotes_in_shares(feed: Feed) -> Feed:
    """Sizes that were rounded to lots cannot be held against orders and trades that are exact."""
    events, shown, lot = feed.events, feed.snapshots, board_lot(feed) if feed.instrument.symbol != "unnamed" else 100
    whole_lot, notes = lot * feed.instrument.size_scale, feed.notes
    has_odd_lots = (events.qty % whole_lot != 0).any()
    if lot == 1:
        return feed
    if money_per_unit(feed) > lot / 2:
        volume = shown.volume * lot
        is_rounded = has_odd_lots and not (volume % whole_lot).any()
        shown = shown.replace(volume=MISSING if is_rounded else np.maximum(volume, MISSING))
    if not levels_are_in_shares(feed, lot):
        shown, notes = shown.replace(qty=shown.qty * lot), (*notes, LEVELS_IN_LOTS(lot=lot))
        if events.of(Kind.ADD).any() and has_odd_lots and not (shown.qty % whole_lot).any():
            none = {name: getattr(shown, name)[:, :, :0] for name in ("price", "qty", "orders")}
            shown, notes = shown.replace(**none), (*feed.notes, _ROUNDED_LEVELS())
    return replace(feed, snapshots=shown, notes=notes)


_TYPES = codes(limit="1 0 3", market="7 2 4 5", own_best="6")
_qmt = partial(Layout, "QMT", finish=_finish, exchange_lots=False, notes=(FROM_A_DESCRIPTION,))
_ALL: dict[str, ColumnName] = {"symbol": ("stock_code", "code", "symbol"), "time": "time"}

QUOTES = _qmt(
    _ALL
    | {"last_price": "lastPrice", "prev_close": "lastClose", "turnover": "amount"}
    | {"cum_volume": "volume", "raw_exact_volume": "pvolume", "trade_count": "transactionNum"}
    | {"status": "stockStatus", "raw_open_interest": "openInt"}
    | {"bid_price": ("bidPrice", "bidPrice{}"), "bid_qty": ("bidVol", "bidVol{}")}
    | {"ask_price": ("askPrice", "askPrice{}"), "ask_qty": ("askVol", "askVol{}")},
    codes={"status": _PHASES},
    only_with=("lastClose",),
    size_scale=None,
    adapt=_adapt_quotes,
)
ORDERS = _qmt(
    _ALL
    | {"price": "price", "qty": "volume", "order_id": "entrustNo"}
    | {"order_type": "entrustType", "kind": "entrustDirection", "side": "entrustDirection"},
    codes={"kind": codes(add="1 2", cancel="3 4"), "side": codes(buy="1 3", sell="2 4"), "order_type": _TYPES},
    only_with=("entrustNo",),
    subsecond=True,
)
TRADES = _qmt(
    _ALL
    | {"price": "price", "qty": "volume", "raw_amount": "amount"}
    | {"seq": "tradeIndex", "trade_id": "tradeIndex", "buy_order_id": "buyNo", "sell_order_id": "sellNo"}
    | {"kind": "tradeFlag", "aggressor": "tradeFlag"},
    codes={"kind": codes(trade="0 1 2", cancel="3"), "aggressor": codes(buy="1", sell="2", none="0 3")},
    only_with=("tradeIndex", "buyNo"),
    subsecond=True,
    adapt=_refuse_lots,
)

LAYOUTS = (QUOTES, ORDERS, TRADES)
