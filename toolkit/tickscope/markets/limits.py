"""The daily price limits."""

from enum import StrEnum

from tickscope.markets.rules import percent_of
from tickscope.markets.venue import rules_for
from tickscope.model import Instrument

Band = tuple[int, int]
"""A lowest and a highest price."""


class LimitSource(StrEnum):
    """How a day's limits are known."""

    STATED = "stated"
    """The data gives them, or says that there are none."""
    BOARD = "board"
    """The board has only one limit."""
    PRICES = "prices"
    """The board has several, and the day's prices touch this one or rule the others out."""
    USUAL = "usual"
    """The board has several, and nothing speaks against the usual one."""


def possible_limits(instrument: Instrument) -> list[Band]:
    """The limits that the board's rules could give from the previous close, the usual one first."""
    rules, close = rules_for(instrument), instrument.prev_close
    if not close or instrument.no_limit:
        return []
    tick = rules.tick_units(instrument)
    return [(percent_of(close, 100 - limit, tick), percent_of(close, 100 + limit, tick)) for limit in rules.limits]


def find_limits(instrument: Instrument, seen: Band | None = None) -> tuple[Band | None, LimitSource]:
    """The day's limits, or None where there are none or they cannot be known; and how that is known.

    A code does not say whether a stock is under special treatment or newly listed. So unless the data states the
    limits, `seen`, the range of the day's prices, chooses: the limit that it touches, else the first that holds it.
    """
    if instrument.no_limit:
        return None, LimitSource.STATED
    if instrument.limit_down and instrument.limit_up:
        return (instrument.limit_down, instrument.limit_up), LimitSource.STATED
    possible = possible_limits(instrument)
    fitting = [band for band in possible if not seen or band[0] <= seen[0] <= seen[1] <= band[1]]
    touched = [band for band in fitting if seen and (band[0] == seen[0] or band[1] == seen[1])]
    if len(fitting) == len(possible) <= 1:
        return next(iter(fitting), None), LimitSource.BOARD
    if touched or len(fitting) <= 1:
        return next(iter(touched or fitting), None), LimitSource.PRICES
    return fitting[0], LimitSource.USUAL


def price_limits(instrument: Instrument, seen: Band | None = None) -> Band | None:
    """The lowest and highest price allowed, as `find_limits` has them."""
    return find_limits(instrument, seen)[0]
