"""The rebuilt state that is being tried against a snapshot. It moves through what the resolver has made so far."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.ladder import Ladder, apply
from tickscope.jit import Int, Record, inline
from tickscope.model import Array, Events

_COUNTS = np.dtype(
    [
        ("events", "i8"),  # how many events the state follows
        ("effects", "i8"),  # how many effects its ladder holds
        ("trades", "i8"),  # how many trades there have been
        ("mended", "i8"),  # where the effects of the last repair end; it never goes back beyond them
    ],
    align=True,
)


class Trades(NamedTuple):
    """The trades among a day's events."""

    event: Array
    volume: Array
    """The volume after each number of trades, from none on."""
    last_price: Array
    """The last price after each number of trades; 0 after none."""

    @classmethod
    def of(cls, events: Events) -> "Trades":
        rows = events.trade_rows()
        volume, last_price = np.zeros((2, len(rows) + 1), np.int64)
        np.cumsum(events.qty.take(rows), out=volume[1:])
        last_price[1:] = events.price.take(rows)
        return cls(rows, volume, last_price)


class Candidate(NamedTuple):
    after: Record
    ladder: Ladder
    totals: Array
    """The size of the bids, of the asks, and of what waits off the book."""
    trades: Trades
    effect_end: Array
    """The resolver's: how many effects there are after each number of events."""

    @classmethod
    def at_start(cls, prices: Array, trades: Trades, effect_end: Array) -> "Candidate":
        return cls(np.zeros(1, _COUNTS)[0], Ladder.empty(prices), np.zeros(3, np.int64), trades, effect_end)


@inline
def move(state: Candidate, effects: Array, events: Int) -> None:
    """Go forward or back to the state after this many events."""
    after, trade_event = state.after, state.trades.event
    target = max(state.effect_end[events], after["mended"])
    sign = 1 if target >= after["effects"] else -1
    for i in range(np.uint64(min(target, after["effects"])), np.uint64(max(target, after["effects"]))):
        effect = effects[i]
        apply(state.ladder, effect, sign)
        state.totals[np.uint32(state.ladder.levels[np.uint32(effect["level"])]["side"])] += sign * effect["change"]
    trades = after["trades"]
    while trades < len(trade_event) and trade_event[trades] < events:
        trades += 1
    while trades > 0 and trade_event[trades - 1] >= events:
        trades -= 1
    after["events"], after["effects"], after["trades"] = events, target, trades
