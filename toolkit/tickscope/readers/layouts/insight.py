"""Huatai Insight (华泰): both venues in one layout, with prices in yuan."""

from functools import partial

from tickscope.readers.layout import Column, Layout
from tickscope.readers.vocabulary import codes

_ALL: dict[str, Column] = {"date": "MDDate", "time": "MDTime", "symbol": ("SecurityID", "HTSCSecurityID")}
_TICKS = _ALL | {"received": "ReceiveDateTime", "channel": "ChannelNo", "seq": "ApplSeqNum"}
_SIDES = codes(buy="1", sell="2", none="0")
_insight = partial(Layout, "Huatai Insight", subsecond=True)

ORDERS = _insight(
    _TICKS
    | {"kind": "OrderType", "price": "OrderPrice", "qty": "OrderQty", "side": "OrderBSFlag", "order_id": "OrderNO"},
    codes={"kind": codes(add="2", market="1", own_best="3", cancel="10", skip="11"), "side": _SIDES},
)
TRADES = _insight(
    _TICKS
    | {"trade_id": "TradeIndex", "buy_order_id": "TradeBuyNo", "sell_order_id": "TradeSellNo"}
    | {"trade_type": "TradeType", "aggressor": "TradeBSFlag", "price": "TradePrice", "qty": "TradeQty"},
    kind="trade",
    codes={"trade_type": codes(trade="0", cancel="1"), "aggressor": _SIDES},
)
SNAPSHOTS = _insight(
    _ALL
    | {"prev_close": "PreClosePx", "cum_volume": "TotalVolumeTrade", "turnover": "TotalValueTrade"}
    | {"trade_count": "NumTrades", "last_price": "LastPx", "bid_total": "TotalBidQty", "ask_total": "TotalOfferQty"}
    | {"bid_price": ("BuyPrice{}", "BuyPriceQueue"), "bid_qty": ("BuyOrderQty{}", "BuyOrderQtyQueue")}
    | {"ask_price": ("SellPrice{}", "SellPriceQueue"), "ask_qty": ("SellOrderQty{}", "SellOrderQtyQueue")}
    | {"bid_orders": ("BuyNumOrders{}", "BuyNumOrdersQueue"), "ask_orders": ("SellNumOrders{}", "SellNumOrdersQueue")}
    | {"status": "TradingPhaseCode", "limit_up": "MaxPx", "limit_down": "MinPx"},
    codes={
        "status": codes(
            pre_open="0", opening_auction="1", pause="2", continuous="3", lunch="4", closing_auction="5", closed="6 7"
        )
        | codes(halt="8 9")
    },
)

LAYOUTS = (ORDERS, TRADES, SNAPSHOTS)
