"""Why the exchange turns an instruction away. Each function gives the reason, or "" to let it in."""

import datetime as dt

from tickscope.exchange.book import BUY
from tickscope.exchange.session import Session
from tickscope.model import SECOND, Phase

LARGEST_ORDER = 1_000_000
_NO_CANCELS_FROM = (9 * 60 + 20) * 60 * SECOND
_CAGE_FROM = {"STAR": dt.date(2019, 7, 22), "main": dt.date(2023, 4, 10), "ChiNext": dt.date(2023, 4, 10)}
"""When each board began to reject orders outside the price cage."""
_CLOSED = {
    Phase.PRE_OPEN: "the market opens at 09:15",
    Phase.PAUSE: "the market pauses from 09:25 to 09:30",
    Phase.LUNCH: "the market is at lunch from 11:30 to 13:00",
    Phase.CLOSED: "the market closed at 15:00",
}


def refuse_limit(session: Session, side: int, price: float, qty: int) -> str:
    """`price` is in currency, since it may lie between two ticks."""
    instrument, tick = session.instrument, session.matcher.tick
    units, money = instrument.to_units(price), session.price_text
    if reason := _CLOSED.get(session.phase) or _refuse_size(session, side, qty):
        return reason
    if units <= 0 or units % tick or abs(instrument.to_currency(units) - price) > 1e-9:
        return f"the price must be a positive multiple of the tick, {money(tick)}"
    if instrument.limit_up and instrument.limit_down and not instrument.limit_down <= units <= instrument.limit_up:
        return f"today's price limits are {money(instrument.limit_down)} and {money(instrument.limit_up)}"
    if outside_cage(session, side, units):
        way = "above" if side == BUY else "below"
        return f"the price cage allows no more than 2% {way} {money(_cage_reference(session, side))}"
    return ""


def refuse_unpriced(session: Session, side: int, qty: int) -> str:
    if session.phase.is_call:
        return "a call auction takes only limit orders"
    return _CLOSED.get(session.phase) or _refuse_size(session, side, qty)


def refuse_cancel(session: Session, order: int) -> str:
    if reason := _CLOSED.get(session.phase):
        return reason
    if session.scheduled.is_call and session.matcher.now - session.instrument.midnight >= _NO_CANCELS_FROM:
        return "no cancels are taken from 09:20 to 09:25, or in the closing auction"
    if order not in session.matcher.resting and order not in session.matcher.held:
        return "no such order is waiting; it may have been filled or cancelled"
    return ""


def outside_cage(session: Session, side: int, price: int) -> bool:
    """Whether the price cage rejects an order. Except on STAR, it always allows ten ticks."""
    matcher, board = session.matcher, session.rules.board
    if matcher.calling or (session.instrument.date or dt.date.min) < _CAGE_FROM.get(board, dt.date.max):
        return False
    within_ten_ticks = board != "STAR" and side * (price - _cage_reference(session, side)) <= 10 * matcher.tick
    return not (within_ten_ticks or matcher.in_cage(side, price))


def _cage_reference(session: Session, side: int) -> int:
    matcher = session.matcher
    return matcher.sides[-side].best or matcher.sides[side].best or matcher.reference_price


def _refuse_size(session: Session, side: int, qty: int) -> str:
    """Sellers may be left with odd lots, so only buyers are held to the lot."""
    lot = session.rules.lot
    if not 0 < qty <= LARGEST_ORDER:
        return f"the size must be from 1 to {LARGEST_ORDER:,}"
    if side == BUY and session.rules.board == "STAR":
        return f"a buy must be for at least {lot} shares" if qty < lot else ""
    return f"a buy must be in lots of {lot}" if side == BUY and qty % lot else ""
