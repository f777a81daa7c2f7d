"""The Beijing Stock Exchange. Its rules come from a description; no real day of it has been replayed."""

from dataclasses import replace

from tickscope.markets.venue import Board
from tickscope.markets.venues.a_shares import A_SHARES
from tickscope.model import SECOND

# How far its snapshots lie from their stamps is not known, so the window spans those of Shanghai and Shenzhen.
_VENUE = replace(
    A_SHARES,
    name="BSE",
    aliases=("BJ", "BJSE", "北京", "京", "北交所"),
    suffix="BJ",
    window=(-SECOND, 3 * SECOND),
    call_lead=3 * SECOND,
)
_STOCKS = replace(_VENUE, board="main", tick=0.01, lot_step=1, limits=(30,), cage=5, cage_ticks=10)

BEIJING = replace(_VENUE, boards=(Board("920|43|8[37]", _STOCKS),)).register()
