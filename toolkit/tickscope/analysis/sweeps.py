"""Trades grouped by the order that caused them."""

from typing import NamedTuple

import numpy as np

from tickscope.engine import Replay
from tickscope.model import Array


class Sweeps(NamedTuple):
    """Each is a run of prints with one aggressor under one stamp; without ids, with one side under one stamp."""

    first: Array
    """Its first print on the tape."""
    last: Array
    side: Array
    order_id: Array
    """0 where the data names none."""
    qty: Array
    average_price: Array
    """In price units, as a float."""
    levels: Array
    """How many prices it traded at."""


def find_sweeps(replay: Replay, among: slice) -> Sweeps:
    """The sweeps among some of the tape's prints. Prints without an aggressor belong to none."""
    tape, events = replay.tape, replay.events
    prints = among.start + np.flatnonzero(tape.side[among])
    side, event, price, qty = tape.side[prints], tape.event[prints], tape.price[prints], tape.qty[prints]
    aggressor = events.aggressor_id(event)
    opens = _changes(aggressor) | _changes(side) | _changes(tape.time[prints])
    first = np.flatnonzero(opens)
    last = np.append(first[1:], len(prints))[: len(first)] - 1
    total = np.add.reduceat(qty, first)
    return Sweeps(
        first=prints[first],
        last=prints[last],
        side=side[first],
        order_id=aggressor[first],
        qty=total,
        average_price=np.add.reduceat(price * qty.astype(float), first) / total,
        levels=np.add.reduceat(opens | _changes(price), first),
    )


def _changes(values: Array) -> Array:
    """Which entries differ from the one before."""
    return np.append(True, values[1:] != values[:-1])[: len(values)]
