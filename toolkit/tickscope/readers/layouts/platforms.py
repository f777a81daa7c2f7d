"""Snapshots of stocks and futures from the research platforms RiceQuant (米筐) and JoinQuant (聚宽)."""

from functools import partial

from tickscope.language import StoredMessage
from tickscope.readers.assemble.snapshot_feed import settle_snapshots
from tickscope.readers.layout import FROM_A_DESCRIPTION, Layout

_ONLY_WITH_TRADES = StoredMessage(
    "JoinQuant leaves out the snapshots in which nothing traded, unless they were fetched with skip=False.",
    "除非获取时指定 skip=False，聚宽会略去没有成交的快照。",
)
_platform = partial(Layout, finish=settle_snapshots, exchange_lots=False)

RICEQUANT = _platform(
    "RiceQuant",
    {"symbol": "order_book_id", "date": "trading_date", "time": "datetime", "last_price": "last"}
    | {"cum_volume": "volume", "turnover": "total_turnover", "trade_count": "num_trades", "prev_close": "prev_close"}
    | {"limit_up": "limit_up", "limit_down": "limit_down"}
    | {"bid_price": "b{}", "bid_qty": "b{}_v", "ask_price": "a{}", "ask_qty": "a{}_v"},
    only_with=("last", "b1", "b1_v"),
    notes=(FROM_A_DESCRIPTION,),
)
JOINQUANT = _platform(
    "JoinQuant",
    {"symbol": "code", "time": "time", "last_price": "current", "cum_volume": "volume", "turnover": "money"}
    | {"bid_price": "b{}_p", "bid_qty": "b{}_v", "ask_price": "a{}_p", "ask_qty": "a{}_v"},
    only_with=("current", "b1_p"),
    notes=(FROM_A_DESCRIPTION, _ONLY_WITH_TRADES()),
)

LAYOUTS = (RICEQUANT, JOINQUANT)
