"""Trades grouped by the order that caused them."""

from typing import NamedTuple

import numpy as np

from tickscope.engine import Replay
from tickscope.model import MISSING, Array


class Sweeps(NamedTuple):
    """Each is a run of prints with one aggressor under one stamp; without ids, with one side under one stamp."""

    first: Array
    """Its first print on the tape."""
    last: Array
    side: Array
    order_id: Array
    """0 where the data names none."""
    qty: Array
    value: Array
    """In currency."""
    levels: Array


def find_sweeps(replay: Replay, start: int = 0, stop: int | None = None) -> Sweeps:
    """The sweeps among the tape's prints from `start` to `stop`. Prints without an aggressor belong to none."""
    tape, events = replay.tape, replay.events
    prints = start + np.flatnonzero(tape.side[start:stop])
    side, event, price, qty = tape.side[prints], tape.event[prints], tape.price[prints], tape.qty[prints]
    aggressor = np.where(side > 0, events.buy_id[event], events.sell_id[event])
    opens = _changes(aggressor) | _changes(side) | _changes(tape.time[prints])
    first = np.flatnonzero(opens)
    last = np.append(first[1:], len(prints))[: len(first)] - 1
    return Sweeps(
        first=prints[first],
        last=prints[last],
        side=side[first],
        order_id=aggressor[first],
        qty=np.add.reduceat(qty, first),
        value=replay.instrument.to_currency(np.add.reduceat(price * qty.astype(float), first)),
        levels=np.add.reduceat(opens | _changes(price), first),
    )


def has_trades(replay: Replay) -> bool:
    """Whether the tape holds real trades, not only what snapshots imply."""
    return len(replay.tape.event) > 0 and bool(replay.tape.event[-1] != MISSING)


def has_aggressors(replay: Replay) -> bool:
    """Whether the data would say who started a trade. A day of orders in which nothing traded does."""
    return bool(replay.tape.side.any()) or (replay.has_orders and not has_trades(replay))


def _changes(values: Array) -> Array:
    return np.append(True, values[1:] != values[:-1])[: len(values)]
