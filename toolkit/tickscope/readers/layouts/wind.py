"""Wind-style (万得) 逐笔委托, 逐笔成交 and 行情: a folder for each symbol, both venues in one layout."""

from dataclasses import replace
from functools import partial

import numpy as np

from tickscope.markets import venue_named
from tickscope.model import MISSING, Feed, Kind
from tickscope.readers.layout import ColumnName, Layout
from tickscope.readers.vocabulary import codes


def _number_events(feed: Feed) -> Feed:
    """In Shenzhen an order's place among the trades is its id; 委托编号 is the vendor's own count."""
    events = feed.events
    seq = np.where(
        events.of(Kind.ADD) & venue_named(feed.instrument.venue).conventions.id_is_seq, events.id, events.seq
    )
    return replace(feed, events=events.replace(seq=np.where(seq > 0, seq, MISSING)))


_ALL: dict[str, ColumnName] = {"symbol": ("万得代码", "交易所代码"), "date": "自然日", "time": "时间"}
_wind = partial(Layout, "Wind", price_scale=10_000, encoding="gb18030", subsecond=True, finish=_number_events)

ORDERS = _wind(
    _ALL
    | {"seq": "委托编号", "order_id": "交易所委托号", "order_type": "委托类型", "side": "委托代码"}
    | {"price": "委托价格", "qty": "委托数量"},
    kind="add",
    codes={
        "order_type": codes(limit="0 A 2", market="1", own_best="U", cancel="D", skip="S"),
        "side": codes(buy="B", sell="S", skip="C I J O") | {"": "skip"},
    },
)
TRADES = _wind(
    _ALL
    | {"seq": "成交编号", "trade_id": "成交编号", "trade_type": "成交代码", "aggressor": "BS标志", "price": "成交价格"}
    | {"qty": "成交数量", "sell_order_id": "叫卖序号", "buy_order_id": "叫买序号"},
    kind="trade",
    codes={"trade_type": codes(trade="0", cancel="C"), "aggressor": codes(buy="B", sell="S", none="N")},
)
SNAPSHOTS = _wind(
    _ALL
    | {"last_price": "成交价", "trade_count": "成交笔数", "cum_volume": "当日累计成交量", "turnover": "当日成交额"}
    | {"prev_close": "前收盘", "ask_price": "申卖价{}", "ask_qty": "申卖量{}", "bid_price": "申买价{}"}
    | {"bid_qty": "申买量{}", "ask_total": "叫卖总量", "bid_total": "叫买总量"}
)

LAYOUTS = (ORDERS, TRADES, SNAPSHOTS)
