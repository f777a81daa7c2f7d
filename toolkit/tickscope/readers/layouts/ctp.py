"""Futures snapshots as CTP sends them, and as vn.py's TickData holds them."""

import datetime as dt
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tickscope.language import StoredMessage
from tickscope.markets import time_of_day, venue_named, venue_of
from tickscope.markets.venues.china_futures import CZCE, SHFE
from tickscope.model import DAY, MISSING, SECOND, Array
from tickscope.model.clock import EPOCH
from tickscope.readers.assemble.snapshot_feed import settle_snapshots
from tickscope.readers.dates import day_number
from tickscope.readers.decode.cells import Cells
from tickscope.readers.decode.numbers import integers, matching
from tickscope.readers.decode.times import stamps
from tickscope.readers.decode.trading_dates import DAWN, dates_in
from tickscope.readers.layout import FROM_A_DESCRIPTION, Layout
from tickscope.readers.vocabulary import PRICE_FACTS

_PRICES = ("last_price", "bid_price", "ask_price", "turnover", *PRICE_FACTS)
_LARGEST_DOUBLE = r"^\s*(1[.,]79\d*[eE]\+?308|1797693\d{302}|inf)"
"""CTP's way to say that there is no such price. A recorder that rounds it makes it infinite."""

_NEEDS_TIME = StoredMessage("but every row needs a time", "但每一行都必须有时间")
_NEEDS_DAY = StoredMessage("but every row needs its trading day", "但每一行都必须有交易日")


def _blank_absent_prices(cells: Cells) -> None:
    for place in {str(place) for field in _PRICES for place in cells.places.get(field, ())}:
        column = cells.table[place]
        if pa.types.is_string(column.type):
            absent = matching(column, rf"{_LARGEST_DOUBLE}|^\s*N/A\s*$")
        else:
            absent = np.asarray(column.cast(pa.float64(), False)) > 1e308
        if absent.any():
            blanked = pc.if_else(absent, pa.scalar(None, column.type), column)
            cells.table = cells.table.set_column(cells.table.column_names.index(place), place, blanked)


def _adapt(cells: Cells) -> None:
    """Give each row its full stamp and its trading date."""
    _blank_absent_prices(cells)
    clock, milliseconds = stamps(cells, "time").time, integers(cells, "raw_milliseconds")
    cells.refuse("time", clock == MISSING, _NEEDS_TIME())
    cells.refuse("raw_milliseconds", (milliseconds < 0) | (milliseconds > 999), "not from 0 to 999")
    clock = clock % DAY
    clock = np.where(clock % SECOND == 0, clock + milliseconds * 1_000_000, clock)
    trading, action = dates_in(cells, "date"), dates_in(cells, "raw_calendar_day")
    cells.refuse("date", trading <= 0, _NEEDS_DAY())

    evening = clock >= time_of_day(SHFE.day_starts or "")
    states_both = (action > 0) & (action < trading)
    by_calendar = evening & ~states_both & _evenings_have_calendar_dates(cells, trading, ~evening & (clock >= DAWN))
    trading = np.busday_offset((trading + by_calendar).astype("datetime64[D]"), 0, "forward").astype(np.int64)
    index, dates = pd.factorize(trading)
    opens = np.array([day_number(SHFE.evening_before(EPOCH + dt.timedelta(day))) for day in dates.tolist()])[index]
    calendar = np.select([states_both, evening, clock < DAWN], [action, opens, opens + 1], trading)
    cells["time"] = pa.array(calendar * DAY + clock, pa.timestamp("ns"))
    cells["date"] = pa.array(trading.astype(np.int32)).cast(pa.date32())


def _evenings_have_calendar_dates(cells: Cells, date: Array, daytime: Array) -> Array:
    """Whether a row's date, if it is of the evening, is that of the calendar and not of the trading day that it opens.

    The daytime rows around it tell. Without any, Zhengzhou is the exchange that gives calendar dates.
    """
    (symbols, symbol), (markets, market) = cells.distinct("symbol"), cells.distinct("market")
    in_zhengzhou = np.array([venue_of(code) == CZCE.name for code in symbols])[symbol]
    in_zhengzhou |= np.array([venue_named(name).name == CZCE.name for name in markets])[market]
    by_day = pd.Series(np.where(daytime, date, np.nan)).groupby(symbol)
    earlier = cells.settled.setdefault("last daytime dates", {})
    in_earlier_batches = np.array([earlier.get(code, np.nan) for code in symbols])[symbol]
    before, after = by_day.ffill().fillna(pd.Series(in_earlier_batches)), by_day.bfill()
    earlier |= {symbols[index]: day for index, day in by_day.last().dropna().items()}
    told = [after == date, before == date, before < date, after > date]
    return np.select([each.to_numpy() for each in told], [False, True, False, True], in_zhengzhou)


def _adapt_vnpy(cells: Cells) -> None:
    """A table made of TickData objects spells its exchange as Exchange.SHFE."""
    markets, market = cells.distinct("market")
    cells["market"] = pa.array([name.removeprefix("Exchange.") for name in markets]).take(market)


_snapshots = partial(Layout, finish=settle_snapshots, exchange_lots=False)

CTP = _snapshots(
    "CTP",
    {"symbol": "InstrumentID", "market": "ExchangeID", "date": "TradingDay", "raw_calendar_day": "ActionDay"}
    | {"time": "UpdateTime", "raw_milliseconds": "UpdateMillisec", "last_price": "LastPrice", "cum_volume": "Volume"}
    | {"turnover": "Turnover", "prev_close": "PreClosePrice", "limit_up": "UpperLimitPrice"}
    | {"limit_down": "LowerLimitPrice", "bid_price": "BidPrice{}", "bid_qty": "BidVolume{}"}
    | {"ask_price": "AskPrice{}", "ask_qty": "AskVolume{}"},
    only_with=("TradingDay",),
    adapt=_adapt,
)
VNPY = _snapshots(
    "vn.py",
    {"symbol": "symbol", "market": "exchange", "time": "datetime", "last_price": "last_price", "cum_volume": "volume"}
    | {"turnover": "turnover", "prev_close": "pre_close", "limit_up": "limit_up", "limit_down": "limit_down"}
    | {"bid_price": "bid_price_{}", "bid_qty": "bid_volume_{}", "ask_price": "ask_price_{}"}
    | {"ask_qty": "ask_volume_{}"},
    only_with=("datetime", "exchange", "last_price", "bid_volume_1"),
    unless=("bid_price_0",),
    size_scale=None,
    adapt=_adapt_vnpy,
    notes=(FROM_A_DESCRIPTION,),
)

LAYOUTS = (CTP, VNPY)
