"""China's futures exchanges. A night session belongs to the next business day, so Friday night's is Monday's."""

import datetime as dt
from collections.abc import Iterator, Mapping
from dataclasses import replace

from tickscope.markets.venue import Board, Venue
from tickscope.model import Unit

_COMMODITY_DAY = {
    "09:00": "continuous",
    "10:15": "pause",
    "10:30": "continuous",
    "11:30": "lunch",
    "13:30": "continuous",
    "15:00": "closed",
}
_INDEX_DAY = {"09:30": "continuous", "11:30": "lunch", "13:00": "continuous"}
_FUTURES = Venue("", "Asia/Shanghai", unit=Unit.CONTRACTS, day_starts="18:00", night_skips_weekend=True, red_up=True)
_MONTH = r"(\d\d?(0[1-9]|1[012])|8{2,4}|9{2,4})(?!\d)"
"""What follows a product's letters: the year and month, or the eights or nines of a vendor's continuous contract."""


def _until(night_ends: str) -> Venue:
    return replace(_FUTURES, night={"21:00": "continuous", night_ends: "pause"}, schedule=_COMMODITY_DAY)


def _boards(hours: Venue, products: Mapping[int, str], until: dt.date = dt.date.max) -> Iterator[Board]:
    """`products` lists the products of each multiplier."""
    for multiplier, names in products.items():
        yield Board(f"({names.replace(' ', '|')}){_MONTH}", replace(hours, multiplier=multiplier), until=until)


def _register(name: str, aliases: str, hours: Venue, *boards: Board) -> Venue:
    return replace(hours, name=name, aliases=tuple(aliases.split()), boards=boards).register()


def _shortened_nights(products: Mapping[int, str], since: dt.date) -> Iterator[Board]:
    """Dalian's and Zhengzhou's nights used to last until 23:30."""
    yield from _boards(_until("23:30"), products, until=since)
    yield from _boards(_until("23:00"), products)


SHFE = _register(
    "SHFE",
    "SF SHF XSGE",
    _until("23:00"),
    *_boards(_until("02:30"), {1000: "au", 15: "ag"}),
    *_boards(_until("01:00"), {1: "ni sn", 5: "cu al zn pb ss", 10: "ad", 20: "ao"}),
    *_boards(_until("23:00"), {5: "br", 10: "rb hc wr ru fu bu sp", 40: "op"}),
)
INE = _register(
    "INE",
    "XINE",
    _until("23:00"),
    *_boards(_until("02:30"), {1000: "sc"}),
    *_boards(_until("01:00"), {5: "bc"}),
    *_boards(_until("23:00"), {10: "lu nr", 50: "ec"}),
)
_DALIAN = {5: "l v pp eb", 10: "a b c cs m y p jd rr eg fb", 16: "lh", 20: "pg", 30: "bz", 60: "jm", 90: "lg"}
_DALIAN |= {100: "i j", 500: "bb"}
DCE = _register("DCE", "DF XDCE", _until("23:00"), *_shortened_nights(_DALIAN, dt.date(2019, 4, 1)))
_ZHENGZHOU = {5: "CF CY TA SF SM CJ PF PK PX", 10: "SR OI RM RS MA AP", 15: "PR", 20: "WH RI JR LR FG SA UR PL"}
_ZHENGZHOU |= {30: "SH", 50: "PM", 100: "ZC"}
CZCE = _register("CZCE", "ZF CZC XZCE", _until("23:00"), *_shortened_nights(_ZHENGZHOU, dt.date(2019, 12, 12)))

_DAYS_ONLY = replace(_FUTURES, schedule=_COMMODITY_DAY)
GFEX = _register("GFEX", "GF GFE", _DAYS_ONLY, *_boards(_DAYS_ONLY, {1: "lc", 3: "ps", 5: "si", 1000: "pt pd"}))

_INDICES = replace(_FUTURES, schedule=_INDEX_DAY | {"15:00": "closed"})
_TREASURIES = replace(_FUTURES, schedule=_INDEX_DAY | {"15:15": "closed"})
CFFEX = _register(
    "CFFEX",
    "IF CCFX",
    _INDICES,
    *_boards(_INDICES, {100: "IO HO MO", 200: "IC IM", 300: "IF IH"}),
    *_boards(_TREASURIES, {10_000: "T TF TL", 20_000: "TS"}),
)
