"""The Shenzhen Stock Exchange."""

import datetime as dt
from dataclasses import replace

from tickscope.markets.venue import Board
from tickscope.markets.venues import a_shares
from tickscope.markets.venues.a_shares import A_SHARES, REGISTRATION_REFORM
from tickscope.model import SECOND

_VENUE = replace(
    A_SHARES,
    name="SZSE",
    aliases=("SZ", "SZE", "XSHE", "SHE", "102", "深圳", "深", "深交所"),
    suffix="SZ",
    window=(0, SECOND),
    conventions=replace(A_SHARES.conventions, remainders=False, id_is_seq=True, unpriced_is_market=True),
)
_CHINEXT_REFORM = dt.date(2020, 8, 24)
_OLD_CHINEXT = replace(_VENUE, board="ChiNext", tick=0.01, limits=(10, 5), window=(0, 3 * SECOND))
_CHINEXT = replace(_OLD_CHINEXT, limits=(20,), cage=2, largest_order=300_000, largest_market_order=150_000)

SHENZHEN = replace(
    _VENUE,
    boards=(
        *a_shares.main_boards("00", _VENUE),
        Board("30", _OLD_CHINEXT, until=_CHINEXT_REFORM),
        Board("30", replace(_CHINEXT, holds_orders=True), since=_CHINEXT_REFORM, until=REGISTRATION_REFORM),
        Board("30", replace(_CHINEXT, cage_ticks=10)),
        Board("1[568]", replace(a_shares.fund(_VENUE), window=(0, 11 * SECOND // 10))),
        *a_shares.convertible_boards("12", _VENUE),
        Board("20", replace(_VENUE, board="B share", tick=0.01, limits=(10, 5))),
    ),
).register()
