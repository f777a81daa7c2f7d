"""Market rules as data, by venue, board and date."""

import datetime as dt
from dataclasses import dataclass, replace
from typing import Any

from tickscope.model import SECOND, Instrument, Phase


def _at(hour: int, minute: int) -> int:
    return (hour * 60 + minute) * 60 * SECOND


_UNTIL_AFTERNOON = (
    (0, Phase.PRE_OPEN),
    (_at(9, 15), Phase.OPENING_AUCTION),
    (_at(9, 25), Phase.PAUSE),
    (_at(9, 30), Phase.CONTINUOUS),
    (_at(11, 30), Phase.LUNCH),
    (_at(13, 0), Phase.CONTINUOUS),
)
_WITH_CLOSING_CALL = (*_UNTIL_AFTERNOON, (_at(14, 57), Phase.CLOSING_AUCTION), (_at(15, 0), Phase.CLOSED))
_WITHOUT_CLOSING_CALL = (*_UNTIL_AFTERNOON, (_at(15, 0), Phase.CLOSED))


@dataclass(frozen=True)
class Rules:
    """The rules in force for one instrument on one day. The defaults are those of an unknown venue."""

    board: str = ""
    schedule: tuple[tuple[int, Phase], ...] = ((0, Phase.CONTINUOUS),)
    """The time of day at which each phase starts."""
    tick: float | None = None
    """In currency."""
    lot: int = 1
    limits: tuple[int, ...] = ()
    """The daily limits, in percent, that this board's instruments may have; the usual one first."""
    window: tuple[int, int] | None = None
    """A snapshot stamped T shows a state in force during [T + window[0], T + window[1])."""
    call_lead: int = 0
    """How much earlier the window opens in an auction."""
    midpoint: bool = False
    """Whether tied auction prices give their midpoint (Shanghai), not the one nearest the last price (Shenzhen)."""
    holds_orders: bool = False
    """Whether an order outside the price cage is published and held off the book, not rejected."""
    red_up: bool = False

    def tick_units(self, instrument: Instrument) -> int:
        return instrument.to_units(self.tick) if self.tick else 1


_A_SHARE = Rules(schedule=_WITH_CLOSING_CALL, tick=0.01, lot=100, limits=(10, 5), red_up=True)
_VENUES = {
    "SSE": replace(_A_SHARE, window=(-SECOND, SECOND), call_lead=3 * SECOND, midpoint=True),
    "SZSE": replace(_A_SHARE, window=(0, SECOND)),
}

_FUND: dict[str, Any] = {"tick": 0.001, "limits": (10, 20)}
_CONVERTIBLE: dict[str, Any] = {"tick": 0.001, "lot": 10, "limits": (20,)}
_BOARDS: tuple[tuple[str, str, tuple[str, ...], dict[str, Any]], ...] = (
    ("SSE", "main", ("60",), {}),
    ("SSE", "STAR", ("688", "689"), {"lot": 200, "limits": (20,)}),
    ("SSE", "fund", ("5",), _FUND),
    ("SSE", "convertible", ("11",), {**_CONVERTIBLE, "schedule": _WITHOUT_CLOSING_CALL}),
    ("SSE", "B share", ("900",), {"tick": 0.001}),
    ("SZSE", "main", ("00",), {}),
    ("SZSE", "ChiNext", ("30",), {"limits": (20,), "window": (0, 3 * SECOND)}),
    ("SZSE", "fund", ("15", "16", "18"), {**_FUND, "window": (0, 11 * SECOND // 10)}),
    ("SZSE", "convertible", ("12",), _CONVERTIBLE),
    ("SZSE", "B share", ("20",), {}),
)

_EVER = dt.date.min
_PERIODS: tuple[tuple[str, str, dt.date, dt.date, dict[str, Any]], ...] = (
    # Venue, board, first day, the day after the last, and what differed from the rules above.
    ("SSE", "main", _EVER, dt.date(2018, 8, 20), {"schedule": _WITHOUT_CLOSING_CALL}),
    ("SSE", "fund", _EVER, dt.date(2026, 7, 6), {"schedule": _WITHOUT_CLOSING_CALL}),
    ("SSE", "main", dt.date(2026, 7, 6), dt.date.max, {"limits": (10,)}),
    ("SZSE", "main", dt.date(2026, 7, 6), dt.date.max, {"limits": (10,)}),
    ("SSE", "convertible", _EVER, dt.date(2022, 8, 1), {"limits": ()}),
    ("SZSE", "convertible", _EVER, dt.date(2022, 8, 1), {"limits": ()}),
    ("SZSE", "ChiNext", _EVER, dt.date(2020, 8, 24), {"limits": (10, 5)}),
    ("SZSE", "ChiNext", dt.date(2020, 8, 24), dt.date(2023, 4, 10), {"holds_orders": True}),
)


def venue_of(symbol: str) -> str:
    """The A-share venue that lists a six-digit code, or "" for any other symbol."""
    if len(symbol) != 6 or not symbol.isdigit():
        return ""
    return next((venue for venue, _, prefixes, _ in _BOARDS if symbol.startswith(prefixes)), "")


def rules_for(instrument: Instrument) -> Rules:
    """The rules for this symbol, venue and date. A day without a date gets those that no period overrides."""
    rules = _VENUES.get(instrument.venue, Rules())
    for venue, board, prefixes, changes in _BOARDS:
        if venue == instrument.venue and instrument.symbol.startswith(prefixes):
            rules = replace(rules, board=board, **changes)
    if not rules.board:
        return replace(rules, tick=None, limits=())
    for venue, board, first, end, changes in _PERIODS:
        if (venue, board) == (instrument.venue, rules.board) and instrument.date and first <= instrument.date < end:
            rules = replace(rules, **changes)
    return rules


def price_limits(instrument: Instrument, seen: tuple[int, int] | None = None) -> tuple[int, int] | None:
    """The lowest and highest price allowed, or None where there is no limit or it cannot be known.

    Limits stated in the data decide. Otherwise they follow from the previous close, but a code does not say whether
    a stock is under special treatment or newly listed. So `seen`, the range of prices in the exchange's own
    snapshots, chooses: the limit that it touches, else the first that holds it, else none.
    """
    if instrument.limit_down and instrument.limit_up:
        return instrument.limit_down, instrument.limit_up
    if not (close := instrument.prev_close):
        return None
    rules = rules_for(instrument)
    tick = rules.tick_units(instrument)
    bands = [(percent_of(close, 100 - limit, tick), percent_of(close, 100 + limit, tick)) for limit in rules.limits]
    if seen:
        bands = [band for band in bands if band[0] <= seen[0] and seen[1] <= band[1]]
        bands.sort(key=lambda band: band[0] != seen[0] and band[1] != seen[1])
    return bands[0] if bands else None


def percent_of(price: int, percent: int, tick: int) -> int:
    """That share of a price, rounded half-up to a tick."""
    return (price * percent + 50 * tick) // (100 * tick) * tick
