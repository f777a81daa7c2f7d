"""The fields that a layout may name, the meanings that its codes may have, and the codes that need no telling."""

import unicodedata

from tickscope.model import Kind, Phase, Side, flag

PART_SCALE = 10**9
"""Price units in one unit of currency until a symbol-day is whole and its own scale can be chosen."""

LEVEL_FIELDS = (*(f"{side}_{what}" for what in ("price", "qty", "orders", "queue") for side in ("bid", "ask")), "queue")
PRICE_FACTS = ("prev_close", "limit_up", "limit_down")
SAVED_FACTS = (
    *("simulated", "ordering", "remainders", "depth_limited", "from_open", "zone", "scale", "gaps"),
    *("size_scale", "unit", "multiplier", "no_limit", "rerun"),
)
"""What a saved day states about itself, so that nothing has to be judged again."""
FIELDS = (
    *("symbol", "market", "date", "time", "received", "channel", "seq", "kind", "order_type", "trade_type", "status"),
    *("side", "aggressor", "price", "qty", "order_id", "trade_id", "buy_order_id", "sell_order_id", "flags"),
    *("last_price", "cum_volume", "trade_count", "turnover", "bid_total", "ask_total", "after"),
    *LEVEL_FIELDS,
    *PRICE_FACTS,
    *SAVED_FACTS,
)
TIME_UNITS = {"seconds": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
"""Formats that count since midnight, or since 1970 in UTC."""
TIME_FORMATS = ("auto", "HHMMSS", "HHMMSScc", "HHMMSSmmm", "YYYYMMDDHHMMSScc", "YYYYMMDDHHMMSSmmm", *TIME_UNITS)

BLANK_WORDS = ("", "NaN", "nan", "NA", "NULL", "null", "None", "\\N", "<NA>", "NaT")
"""How programs write a missing value."""
DEFAULT_ZONE = "Asia/Shanghai"
"""For files whose layout and venue name no time zone."""

SKIP = 127
"""In place of a kind or a side: the row is of no use to a replay."""
OTHER = 126
"""In place of a kind: the layout's `finish` deals with the row."""
KINDS = {
    "add": Kind.ADD,
    "limit": Kind.ADD,
    "market": Kind.ADD | flag.MARKET << 8,
    "own_best": Kind.ADD | flag.OWN_BEST << 8,
    "resting": Kind.ADD | flag.RESTING << 8,
    "trade": Kind.TRADE,
    "hidden": Kind.TRADE | flag.TAPE_ONLY << 8,
    "cancel": Kind.CANCEL,
    "delete": Kind.CANCEL | flag.WHOLE << 8,
    "status": Kind.STATUS,
    "modify": Kind.MODIFY,
    "clear": Kind.CLEAR,
    "level": Kind.LEVEL,
    "skip": SKIP,
    "other": OTHER,
}
"""The kind is in the low byte and its flags are above it."""
SIDES = {"buy": Side.BUY, "sell": Side.SELL, "none": Side.NONE, "skip": SKIP}
PHASES = {phase.label: phase for phase in Phase}
MEANINGS: dict[str, dict[str, int]] = {
    **{name: {**KINDS} for name in ("kind", "order_type", "trade_type")},
    **{name: {**SIDES} for name in ("side", "aggressor")},
    "status": {**PHASES},
}


def plain(cell: object) -> str:
    """A cell's text without padding, full-width forms or the marks that keep it text in a spreadsheet."""
    text = unicodedata.normalize("NFKC", "" if cell is None else str(cell)).replace("\0", "").replace("−", "-").strip()
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text.removeprefix("'")


def codes(**spellings: str) -> dict[str, str]:
    """`codes(buy="B 1", sell="S 2")` as a layout wants it. The first spelling is the one that gets written."""
    return {code: meaning for meaning, listed in spellings.items() for code in listed.split(" ")}


_SIDES = codes(
    buy="B 1 49 BID 买 买入 买盘", sell="S 2 50 -1 ASK OFFER 卖 卖出 卖盘", none="N 0 - 中性", skip="G F 70 71"
)
SSE_STATUS = codes(
    pre_open="START",
    opening_auction="OCALL",
    continuous="TRADE",
    halt="SUSP",
    closing_auction="CCALL",
    closed="CLOSE ENDTR",
)
SZSE_STATUS = codes(
    pre_open="S0",
    opening_auction="O0",
    pause="B0",
    continuous="T0",
    closing_auction="C0",
    closed="E0",
    halt="H0 V0 S1 O1 B1 T1 C1 E1 H1 V1",
)
USUAL_CODES = {
    "side": _SIDES,
    "aggressor": _SIDES,
    "kind": codes(add="A ORDER", cancel="D C 4 52", trade="T F 70", status="S"),
    "order_type": codes(limit="2 50", market="1 49", own_best="U 85"),
    "trade_type": codes(trade="F 70", cancel="4 52 C"),
    "status": SSE_STATUS | SZSE_STATUS,
}
"""What a cell means where a layout gives no codes for its field."""

USUAL_NAMES = {
    field: tuple(names.split())
    for field, names in {
        "symbol": "symbol code ticker security_id instrument instrument_id stock_code ts_code 代码 证券代码 股票代码",
        "market": "market exchange venue",
        "date": "date trade_date trading_date trading_day 日期 交易日期 交易日",
        "time": "ex_time exchange_time timestamp time datetime ts trade_time update_time quote_time stamp 时间 时间戳",
        "last_price": "last_price last last_px price current close 最新价 现价 成交价 最新",
        "cum_volume": "cum_volume total_volume acc_volume total_volume_trade 累计成交量 总量 volume vol 成交量",
        "turnover": "total_turnover cum_amount total_amount 累计成交额 总额 turnover amount money 成交额 成交金额",
        "trade_count": "trade_count num_trades 成交笔数",
        "prev_close": "prev_close pre_close previous_close last_close 昨收 昨收价 前收盘",
        "limit_up": "limit_up upper_limit high_limit high_limited 涨停价",
        "limit_down": "limit_down lower_limit low_limit low_limited 跌停价",
        "seq": "seq sequence appl_seq_num seq_no msg_no",
        "kind": "kind type action event event_type msg msg_type",
        "side": "side direction dir bs_flag aggressor 方向 买卖方向",
        "price": "price px trade_price 价格 成交价 成交价格",
        "qty": "qty volume size quantity vol amount 数量 成交量",
        "order_id": "order_id order_no order_ref ref",
        "trade_id": "trade_id trade_no",
        "buy_order_id": "buy_order_id buy_no bid_order bid_ref bid_appl_seq_num",
        "sell_order_id": "sell_order_id sell_no ask_order ask_ref offer_appl_seq_num",
    }.items()
}
"""What people call each field in tables of their own, the likeliest first."""
