"""Venues, boards and zones as A-share people name them."""

from tickscope.language import Terms

PLACES = Terms(
    {"main board": "主板", "A-share": " A 股", "B share": "B 股", "Asia/Shanghai": "北京时间"},
    SHFE="上期所",
    INE="上期能源",
    DCE="大商所",
    CZCE="郑商所",
    CFFEX="中金所",
    GFEX="广期所",
    SSE="上交所",
    SZSE="深交所",
    BSE="北交所",
    STAR="科创板",
    China="沪深",
    ChiNext="创业板",
    fund="基金",
    bond="债券",
    convertible="可转债",
)
