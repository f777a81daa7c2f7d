"""The native layout, for people who export from their own database. `day.save` writes it."""

from tickscope.readers.layout import ColumnName, Layout
from tickscope.readers.vocabulary import PRICE_FACTS, SAVED_FACTS, codes

_DAY: dict[str, ColumnName] = {name: name for name in ("date", *PRICE_FACTS, *SAVED_FACTS)}
_LEVELS: dict[str, ColumnName] = {
    f"{side}_{field}": names
    for side in ("bid", "ask")
    for field, names in (
        ("price", f"{side}_price_{{}}"),
        ("qty", (f"{side}_volume_{{}}", f"{side}_qty_{{}}")),
        ("orders", f"{side}_orders_{{}}"),
    )
}

EVENTS = Layout(
    "native",
    {"symbol": "symbol", "market": "market", "seq": "seq", "time": "ex_time", "received": "local_time"}
    | {"kind": "type", "price": "price", "qty": "volume", "side": "side", "order_id": "order_id"}
    | {"trade_id": "trade_id", "aggressor": "bs_flag", "buy_order_id": "buy_order_id", "sell_order_id": "sell_order_id"}
    | {"status": "status", "flags": "replay_flags"}
    | _DAY,
    codes={"kind": codes(add="1 order", trade="2", cancel="3", status="4", modify="5", clear="6", level="7")},
    cancel_qty="went",
    remainders=False,
    exchange_lots=False,
)
SNAPSHOTS = Layout(
    "native",
    {"symbol": "symbol", "market": "market", "time": "ex_time", "last_price": "last_price", "cum_volume": "cum_volume"}
    | {"trade_count": "trade_count", "turnover": "turnover", "status": "status"}
    | _LEVELS
    | {"bid_total": "bid_total", "ask_total": "ask_total", "bid_queue": "bid_queue", "ask_queue": "ask_queue"}
    | {"after": "after_event"}
    | _DAY,
    exchange_lots=False,
)
RESTING = Layout(
    "native",
    {"symbol": "symbol", "market": "market", "time": "ex_time", "side": "side", "price": "price", "qty": "volume"}
    | {"order_id": "order_id"},
    kind="resting",
    unless=("type", "trade_id", "bs_flag", "time", "timestamp", "datetime"),
)

LAYOUTS = (EVENTS, SNAPSHOTS, RESTING)
