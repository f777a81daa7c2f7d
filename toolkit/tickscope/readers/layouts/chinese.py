"""Snapshots under Chinese headers, as several resellers export them: prices in yuan, quantities in shares."""

from tickscope.readers.layout import Layout

SNAPSHOTS = Layout(
    "Chinese-header snapshots",
    {
        "symbol": ("代码", "证券代码", "股票代码"),
        "date": ("日期", "交易日期"),
        "time": "时间",
        "last_price": ("现价", "最新价"),
        "trade_count": "成交笔数",
        "cum_volume": "当日累计成交量",
        "turnover": "当日成交额（元）",
        "prev_close": ("昨收", "昨收价", "前收盘"),
        "ask_total": "叫卖总量（上海L2）",
        "bid_total": "叫买总量（上海L2）",
        "bid_price": ("买{一}价", "买{}价"),
        "bid_qty": ("买{一}量", "买{}量"),
        "ask_price": ("卖{一}价", "卖{}价"),
        "ask_qty": ("卖{一}量", "卖{}量"),
    },
    encoding="gb18030",
)

LAYOUTS = (SNAPSHOTS,)
