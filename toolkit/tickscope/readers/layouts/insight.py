"""Huatai Insight (华泰): both venues in one layout. Prices are in yuan, or whole numbers with their power of ten."""

from functools import partial

import numpy as np

from tickscope.language import StoredMessage
from tickscope.readers.decode.cells import Cells
from tickscope.readers.decode.numbers import first_prices, floats, integers
from tickscope.readers.layout import ColumnName, Layout
from tickscope.readers.vocabulary import codes

_NOT_A_POWER = StoredMessage("not a power from 0 to 9", "不是 0 到 9 之间的指数")


def _adapt(cells: Cells) -> None:
    """Undo the power of ten, and number the rows of files from before ApplSeqNum."""
    power = integers(cells, "raw_power")
    cells.refuse("raw_power", (power < 0) | (power > 9), _NOT_A_POWER())
    if power.any():
        if "price_scale" not in cells.settled and len(price := first_prices(cells)):
            # Some exports have divided the prices already, and kept the column.
            is_raw = not (price % 1).any() and price.max() >= 10 ** (power.max() - 1)
            cells.settled["price_scale"] = 10 ** int(power.max()) if is_raw else 1
        if cells.settled.get("price_scale", 1) != 1:
            cells.price_scale = 10.0**power
            if "turnover" in cells:
                cells["turnover"] = floats(cells, "turnover") / 10.0**power
    index = "raw_index" if "raw_index" in cells else "trade_id"
    if index in cells and not (seq := integers(cells, "seq")).all():
        # A Shenzhen order has no OrderNO, and its index is its sequence number. Shanghai's index is a count of its own.
        cells["seq"] = np.where((seq == 0) & (integers(cells, "order_id") == 0), integers(cells, index), seq)


_ALL: dict[str, ColumnName] = {"date": "MDDate", "time": "MDTime", "symbol": ("SecurityID", "HTSCSecurityID")}
_ALL |= {"raw_power": "DataMultiplePowerOf10"}
_TICKS = _ALL | {"received": "ReceiveDateTime", "channel": "ChannelNo", "seq": "ApplSeqNum"}
_SIDES = codes(buy="1", sell="2", none="0")
_insight = partial(Layout, "Huatai Insight", subsecond=True, adapt=_adapt)

ORDERS = _insight(
    _TICKS
    | {"kind": "OrderType", "price": "OrderPrice", "qty": "OrderQty", "side": "OrderBSFlag", "order_id": "OrderNO"}
    | {"raw_index": "OrderIndex"},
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
