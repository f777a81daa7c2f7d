"""Group events into steps. A step is one arrival with all that it caused, or all the trades of an auction."""

import numpy as np

from tickscope.jit import Int, inline, kernel
from tickscope.model import Array, Events, Kind, flag


def mark_steps(events: Events, remainders: bool) -> Events:
    """Flag each event whose step goes on with the next."""
    flags = events.flags & ~np.uint16(flag.CONTINUES)
    _mark(events, remainders, flags)
    return events.replace(flags=flags)


@kernel
def _mark(events: Events, remainders: bool, flags: Array) -> None:
    for i in range(np.uint64(1), np.uint64(len(flags))):
        before = i - np.uint64(1)
        flags[before] |= flag.CONTINUES * _same_step(events, before, i, remainders)


@inline
def _same_step(events: Events, before: Int, after: Int, remainders: bool) -> bool:
    """Written with & and |, since the processor cannot guess what kind of event comes next."""
    first, second = events.kind[before], events.kind[after]
    same_stamp = events.time[before] == events.time[after]
    actor, next_actor = _actor(events, before), _actor(events, after)
    same_order = (actor == next_actor) & (actor != 0)
    same_actor = same_order | (same_stamp & (events.side[before] == events.side[after]) & (next_actor == 0))

    joined = same_stamp & (first == Kind.TRADE) & (second == Kind.TRADE) & same_actor  # a sweep, or an auction
    if remainders:
        joined |= same_stamp & (first == Kind.TRADE) & (second == Kind.ADD) & same_order  # fills, then what is left
    else:
        unsided = same_stamp & (events.side[after] == 0)
        joined |= (first == Kind.ADD) & (second == Kind.TRADE) & (same_actor | unsided)  # an order, then its fills
        # What is left of a market order is cancelled at once. Its stamp tells that from a later cancel.
        unpriced = events.flags[before] & (flag.MARKET | flag.OWN_BEST) != 0
        joined |= same_stamp & ((first == Kind.TRADE) | unpriced) & (second == Kind.CANCEL) & same_order
    joined |= same_stamp & ((first == Kind.LEVEL) | (first == Kind.CLEAR)) & (second == Kind.LEVEL)  # one message
    return joined | (events.flags[before] & events.flags[after] & flag.RESTING != 0)


@inline
def _actor(events: Events, i: Int) -> Int:
    """The order that caused an event, which for a trade is its aggressor; 0 if it is not named."""
    is_trade = events.kind[i] == Kind.TRADE
    return aggressor_of(events, i) * is_trade + events.id[i] * (not is_trade)


@inline
def aggressor_of(events: Events, i: Int) -> Int:
    """`Events.aggressor_id` of one row, for compiled code."""
    return events.buy_id[i] * (events.side[i] > 0) + events.sell_id[i] * (events.side[i] < 0)
