"""The Shanghai Stock Exchange."""

import datetime as dt
from dataclasses import replace

from tickscope.markets.venue import Board
from tickscope.markets.venues import a_shares
from tickscope.markets.venues.a_shares import A_SHARES, NO_CLOSING_CALL, REFORM_OF_2026
from tickscope.model import SECOND

_VENUE = replace(
    A_SHARES,
    name="SSE",
    aliases=("SH", "SS", "SHSE", "XSHG", "SHA", "101", "上海", "沪", "上交所"),
    suffix="SH",
    window=(-SECOND, SECOND),
    call_lead=3 * SECOND,
    midpoint=True,
    conventions=replace(A_SHARES.conventions, remainders=True),
)
_UNTIL_THE_CLOSE = replace(_VENUE, schedule=NO_CLOSING_CALL, no_cancels=A_SHARES.no_cancels[:1])
_STAR = replace(
    _VENUE,
    board="STAR",
    tick=0.01,
    lot=200,
    lot_step=1,
    largest_order=100_000,
    largest_market_order=50_000,
    limits=(20,),
    cage=2,
)
_STAR_FUNDS = "58[89]"
_BONDS = replace(_UNTIL_THE_CLOSE, feed_lot=10)
"""The feed counts bonds in 手 of ten."""

SHANGHAI = replace(
    _VENUE,
    boards=(
        Board("60", replace(a_shares.main_board(_UNTIL_THE_CLOSE), cage=0), until=dt.date(2018, 8, 20)),
        *a_shares.main_boards("60", _VENUE),
        Board("68[89]", _STAR),
        Board(_STAR_FUNDS, replace(a_shares.fund(_UNTIL_THE_CLOSE), limits=(20,)), until=REFORM_OF_2026),
        Board(_STAR_FUNDS, replace(a_shares.fund(_VENUE), limits=(20,))),
        Board("5", a_shares.fund(_UNTIL_THE_CLOSE), until=REFORM_OF_2026),
        Board("5", a_shares.fund(_VENUE)),
        *a_shares.convertible_boards("11", _BONDS),
        # Other bonds have no price limit. Their codes overlap Shenzhen's, so the data has to name the venue.
        Board("0[12]|1[0-9]|2[3-7]", replace(_BONDS, board="bond", tick=0.001, lot=10, lot_step=10), by_code=False),
        Board("900", replace(_VENUE, board="B share", tick=0.001, limits=(10, 5))),
    ),
).register()
