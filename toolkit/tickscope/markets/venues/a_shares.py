"""What the stock exchanges of Shanghai, Shenzhen and Beijing have in common."""

import datetime as dt
from dataclasses import replace

from tickscope.markets.conventions import Conventions
from tickscope.markets.rules import Rules
from tickscope.markets.venue import Board, Venue

NO_CLOSING_CALL = {
    "09:15": "opening_auction",
    "09:25": "pause",
    "09:30": "continuous",
    "11:30": "lunch",
    "13:00": "continuous",
    "15:00": "closed",
}
REGISTRATION_REFORM = dt.date(2023, 4, 10)
"""From this day the main boards and ChiNext reject orders outside the price cage."""
REFORM_OF_2026 = dt.date(2026, 7, 6)
"""From this day stocks under special treatment have the usual limit, and Shanghai's funds have a closing call."""
CONVERTIBLE_LIMITS = dt.date(2022, 8, 1)

A_SHARES = Venue(
    "",
    "Asia/Shanghai",
    code_digits=6,
    schedule=NO_CLOSING_CALL | {"14:57": "closing_auction"},
    no_cancels=(("09:20", "09:25"), ("14:57", "15:00")),
    lot=100,
    lot_step=100,
    largest_order=1_000_000,
    largest_market_order=1_000_000,
    red_up=True,
    conventions=Conventions(ids_rise=True, whole_cancels=True, blank_in_halts=True, price_scale=10_000),
)

UNNAMED = replace(A_SHARES, name="China", board="A-share").register()
"""For data that is evidently of an A-share, and does not say which. It has the hours that all the boards share."""


def main_board(venue: Rules) -> Rules:
    return replace(venue, board="main", tick=0.01, limits=(10, 5), cage=2, cage_ticks=10)


def main_boards(codes: str, venue: Rules) -> tuple[Board, ...]:
    main = main_board(venue)
    return (
        Board(codes, replace(main, cage=0), until=REGISTRATION_REFORM),
        Board(codes, replace(main, limits=(10,)), since=REFORM_OF_2026),
        Board(codes, main),
    )


def fund(venue: Rules) -> Rules:
    """A fund that tracks only stocks with limits of 20% has those too. Most codes do not say which it is."""
    return replace(venue, board="fund", tick=0.001, limits=(10, 20))


def convertible_boards(codes: str, venue: Rules) -> tuple[Board, ...]:
    bonds = replace(venue, board="convertible", tick=0.001, lot=10, lot_step=10)
    return Board(codes, bonds, until=CONVERTIBLE_LIMITS), Board(codes, replace(bonds, limits=(20,)))
