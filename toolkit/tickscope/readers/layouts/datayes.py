"""DataYes (通联): one file for each stream and day, with no date inside."""

from functools import partial

from tickscope.readers.layout import ColumnName, Layout
from tickscope.readers.layouts.exchange import shenzhen_layout
from tickscope.readers.vocabulary import SSE_STATUS, SZSE_STATUS, codes

_TICKS: dict[str, ColumnName] = {"symbol": "SecurityID", "received": "LocalTime"}
_SNAPSHOTS: dict[str, ColumnName] = {
    "time": "UpdateTime",
    "symbol": "SecurityID",
    "prev_close": "PreCloPrice",
    "last_price": "LastPrice",
    "turnover": "Turnover",
    "ask_price": "AskPrice{}",
    "ask_qty": "AskVolume{}",
    "bid_price": "BidPrice{}",
    "bid_qty": "BidVolume{}",
    "bid_orders": "NumOrdersB{}",
    "ask_orders": "NumOrdersS{}",
}
_shanghai = partial(Layout, venue="SSE", ordering="shared", subsecond=True)
_shenzhen = partial(shenzhen_layout, "DataYes Shenzhen")

SSE_ORDERS = _shanghai(
    "DataYes Shanghai",
    _TICKS
    | {"channel": "OrderChannel", "time": "OrderTime", "kind": "OrderType", "order_id": "OrderNO"}
    | {"price": "OrderPrice", "qty": "Balance", "side": "OrderBSFlag", "seq": "BizIndex"},
    codes={"kind": codes(add="A", cancel="D")},
)
SSE_TRADES = _shanghai(
    "DataYes Shanghai",
    _TICKS
    | {"trade_id": "TradeIndex", "channel": "TradeChan", "time": "TradTime", "price": "TradPrice", "qty": "TradVolume"}
    | {"buy_order_id": "TradeBuyNo", "sell_order_id": "TradeSellNo", "aggressor": "TradeBSFlag", "seq": "BizIndex"},
    kind="trade",
)
SSE_MERGED = _shanghai(
    "DataYes Shanghai merged",
    _TICKS
    | {"seq": "BizIndex", "channel": "Channel", "time": "TickTime", "kind": "Type", "price": "Price", "qty": "Qty"}
    | {"buy_order_id": "BuyOrderNO", "sell_order_id": "SellOrderNO", "side": "TickBSFlag", "status": "TickBSFlag"},
    codes={"kind": codes(add="A", cancel="D", trade="T", status="S"), "status": SSE_STATUS},
)
SSE_SNAPSHOTS = _shanghai(
    "DataYes Shanghai",
    _SNAPSHOTS
    | {"status": "InstruStatus", "trade_count": "TradNumber", "cum_volume": "TradVolume"}
    | {"bid_total": "TotalBidVol", "ask_total": "TotalAskVol"},
    codes={"status": SSE_STATUS},
)
SSE_QUEUES = _shanghai(
    "DataYes Shanghai", {"time": "UpdateTime", "symbol": "SecurityID", "side": "Side", "queue": "OrderQty{}"}
)
SZSE_ORDERS = _shenzhen(
    _TICKS
    | {"channel": "ChannelNo", "seq": "ApplSeqNum", "price": "Price", "qty": "OrderQty", "side": "Side"}
    | {"time": "TransactTime", "order_type": "OrdType"},
    kind="add",
    codes={
        "side": codes(buy="49 1", sell="50 2", skip="70 71 F G"),
        "order_type": codes(limit="50 2", market="49 1", own_best="85 U"),
    },
)
SZSE_TRADES = _shenzhen(
    _TICKS
    | {"channel": "ChannelNo", "seq": "ApplSeqNum", "buy_order_id": "BidApplSeqNum", "sell_order_id": "OfferApplSeqNum"}
    | {"price": "LastPx", "qty": "LastQty", "kind": "ExecType", "time": "TransactTime"},
    codes={"kind": codes(trade="70 F", cancel="52 4")},
)
SZSE_SNAPSHOTS = _shenzhen(
    _SNAPSHOTS
    | {"status": "TradingPhaseCode", "trade_count": "TurnNum", "cum_volume": "Volume", "bid_total": "TotalBidQty"}
    | {"ask_total": "TotalOfferQty", "limit_up": "HighLimitPrice", "limit_down": "LowLimitPrice"},
    codes={"status": SZSE_STATUS},
    unless=("LastIndex", "StockNum"),  # the files of indices and of market totals
)
SZSE_QUEUES = _shenzhen({"time": "DataTimeStamp", "symbol": "SecurityID", "side": "Side", "queue": "OrderQty{}"})

LAYOUTS = (
    *(SSE_ORDERS, SSE_TRADES, SSE_MERGED, SSE_SNAPSHOTS, SSE_QUEUES),
    *(SZSE_ORDERS, SZSE_TRADES, SZSE_SNAPSHOTS, SZSE_QUEUES),
)
