"""A ghost order: how the exchange lets it in, what it sweeps, and how matches become its fills."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tickscope.analysis.arguments import positive_number
from tickscope.analysis.coverage import has_book
from tickscope.analysis.flow import ids_of
from tickscope.analysis.steps import stamp_of, step_end
from tickscope.engine import Moment, Replay, When, moment_of
from tickscope.language import Message, translated
from tickscope.markets.admission import Admission
from tickscope.model import ASK, BID, Array, Kind, Phase
from tickscope.model.columns import count_up_to

_BEYOND_ANY_PRICE = 2**62

_NEEDS_A_PRICE = Message(
    "A market order needs continuous trading and a book to sweep. Give it a price.",
    "市价委托需要处于连续竞价阶段，且有订单簿可供成交。请指定价格。",
)
_PRICE_TOO_HIGH = Message(
    "{price} is beyond the prices that this data can hold.", "{price} 超出了该数据能表示的价格范围。"
)
_REFUSED = Message("The exchange would refuse this order: {reason}.", "交易所会拒绝这笔委托：{reason}。")


class Ghost(NamedTuple):
    """A limit order that the market never saw."""

    sign: int
    """1 to buy, -1 to sell."""
    price: int
    start: Moment
    """When it enters the book."""
    stop: Moment
    """The last moment at which it can trade."""

    @property
    def side(self) -> int:
        return BID if self.sign > 0 else ASK

    @property
    def opposite(self) -> int:
        return ASK if self.sign > 0 else BID

    def accepts(self, price: Array) -> Array:
        """Which prices are its limit or better."""
        return self.sign * (self.price - price) >= 0


class Match(NamedTuple):
    """Shares of an opposite order that would have traded with the ghost."""

    position: int
    time: int
    price: int
    qty: int
    against: int = 0
    """The id of the recorded resting order: the opposite one, or else the one whose place the ghost takes."""
    opposite: int = 0
    """The id of the opposite order; 0 where it is not known."""
    rests: bool = False
    """Whether the record leaves these shares on the book, where the ghost could come across them again."""


def total_size(matches: list[Match]) -> int:
    return int(sum(match.qty for match in matches))


def arrival_at(replay: Replay, at: When) -> Moment:
    """A ghost cannot come between an order and its fills, though it can come just ahead of an add."""
    timeline, moment = replay.timeline, moment_of(replay, at)
    time, stop = stamp_of(replay, moment), int(step_end(replay, moment.position))
    first, last = timeline.events_at(np.array([moment.position, stop]))
    adds = np.flatnonzero(replay.events.kind[first:last] == Kind.ADD)
    position = int(timeline.position_after(first + adds[0])) - 1 if len(adds) else stop
    return Moment(max(time, int(timeline.time_at(position))) if position else time, position)


def _end(replay: Replay, arrival: Moment, until: When | None) -> Moment:
    """When the ghost is cancelled, or else the end of the data."""
    if until is None:
        return Moment(max(replay.span[1], arrival.time), replay.timeline.size)
    end = moment_of(replay, until)
    time = stamp_of(replay, end)
    if time < arrival.time or step_end(replay, end.position) < arrival.position:
        raise ValueError("`until` comes before `at`.")
    return Moment(time, max(end.position, arrival.position))


def admit(replay: Replay, sign: int, price: float | None, qty: int, arrival: Moment, until: When | None) -> Ghost:
    """The ghost as the exchange lets it in. A market order becomes one with a limit beyond every price."""
    market = admission_at(replay, arrival)
    if price is None:
        if market.phase != Phase.CONTINUOUS or not has_book(replay):
            raise ValueError(_NEEDS_A_PRICE())
        reason, limit = market.refuse_market(sign, qty), sign * _BEYOND_ANY_PRICE
    else:
        limit = replay.instrument.to_units(positive_number(price, "price"))
        if limit >= _BEYOND_ANY_PRICE:
            raise ValueError(_PRICE_TOO_HIGH(price=price))
        reason = market.refuse_limit(sign, price, _size_as_sent(replay, qty, arrival.position))
    if reason:
        raise ValueError(_REFUSED(reason=translated(reason)))
    ghost = Ghost(sign, limit, arrival, _end(replay, arrival, until))
    return ghost._replace(start=_release(replay, ghost)) if price and market.outside_cage(sign, limit) else ghost


def _size_as_sent(replay: Replay, qty: int, position: int) -> int:
    """Just ahead of a real order's remainder, and of its size, a ghost counts as that whole order.

    The remainder may be an odd lot, but the lot rule applied to the order before its fills.
    """
    step_began = replay.steps[count_up_to(replay.steps, position) - 1]
    if step_began == position or replay.events.qty[replay.timeline.events_at(position)] != qty:
        return qty
    return qty + int(replay.tape.qty[replay.tape.count_at(step_began) : replay.tape.count_at(position)].sum())


def _release(replay: Replay, ghost: Ghost) -> Moment:
    """When a ghost that is held outside the price cage enters the book: as the market nears it, or a call begins."""
    calls = replay.market.phases.spans(*(phase for phase in Phase if phase.is_call))
    call = min((start for start, _ in calls if start > ghost.start.time), default=ghost.stop.time + 1)
    latest = Moment(call, int(replay.position_at(call - 1)))
    steps = replay.steps[(replay.steps > ghost.start.position) & (replay.steps <= latest.position)]
    quotes, market = _quotes(replay, steps), admission_at(replay, ghost.start)
    for row in np.flatnonzero(np.diff(quotes, axis=0, prepend=-1).any(axis=1)):
        bid, ask, last = quotes[row].tolist()
        if not market._replace(best_bid=bid, best_ask=ask, last_price=last).outside_cage(ghost.sign, ghost.price):
            return Moment(int(replay.timeline.time_at(steps[row])), int(steps[row]))
    return latest


def admission_at(replay: Replay, moment: Moment) -> Admission:
    phase, quotes = Phase(replay.market.phases.at(moment.time)), _quotes(replay, np.array([moment.position]))[0]
    return Admission(replay.instrument, replay.market.rules, replay.market.limits, moment.time, phase, *quotes.tolist())


def _quotes(replay: Replay, position: Array) -> Array:
    """The best bid, the best ask and the last price at each position, in price units; 0 for none."""
    best = np.rint(np.nan_to_num(replay.depth(position, 1).price[:, :, 0]) * replay.instrument.price_scale)
    return np.column_stack([best.astype(np.int64), replay.auctions.reference_price(position)])


def sweep(replay: Replay, ghost: Ghost, moment: Moment) -> Iterator[Match]:
    """The opposite orders within the ghost's limit at a moment, in their priority and at their own prices."""
    prices = replay.ladder(moment.position).side(ghost.opposite)["price"]
    for price in prices[ghost.accepts(prices)].tolist():
        level = replay.log.level_at(ghost.opposite, price)
        orders, sizes = replay.log.queues.queue(level, replay.timeline.effect_end[moment.position])
        for order_id, qty in zip(ids_of(replay, orders).tolist(), sizes.tolist(), strict=True):
            yield Match(moment.position, moment.time, price, qty, order_id, order_id, rests=True)


def fill(matches: Iterable[Match], size: int) -> list[Match]:
    """The first `size` shares of these matches, with each opposite share counted once."""
    fills: list[Match] = []
    taken: Counter[int] = Counter()  # by order id: shares that the ghost has had, and that the record still shows
    for match in matches:
        again = min(match.qty, taken[match.opposite]) if match.opposite else 0
        taken[match.opposite] += match.qty - again if match.rests else -again
        if qty := min(match.qty - again, size):
            fills.append(match._replace(qty=qty))
            size -= qty
        if not size:
            break
    return fills
