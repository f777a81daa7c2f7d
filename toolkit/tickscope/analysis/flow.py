"""What each effect meant for the resting book, in terms that are the same in both feed styles."""

from enum import IntEnum

import numpy as np

from tickscope.engine import ANONYMOUS, Cause, Replay, per_day
from tickscope.jit import kernel
from tickscope.model import MISSING, Array, flag


class Term(IntEnum):
    ADDED = 0
    """Joined the book. What an order trades or withdraws on arrival never rested, and is taken off again here."""
    EXECUTED = 1
    CANCELLED = 2
    REPAIRED = 3
    UNEXPLAINED = 4
    """A snapshot, a restated book or a clear changed the size, and no event says why."""


@per_day
def terms(replay: Replay) -> Array:
    """The `Term` of each effect. Without orders, a level's change is the net of all that happened to it."""
    if not replay.has_orders:
        repairs = replay.log.effects["cause"] == Cause.REPAIR
        return np.where(repairs, Term.REPAIRED, Term.UNEXPLAINED).astype(np.int8)
    found, timeline = np.empty(len(replay.log.effects), np.int8), replay.timeline
    _classify(replay.log.effects, timeline.effect_end[replay.steps], len(replay.log.levels) - 1, found)
    # Orders that only describe the book at the start of the data are no order flow.
    after = timeline.position_after(np.flatnonzero(replay.events.has(flag.RESTING)))
    written = timeline.effect_end[after] > timeline.effect_end[after - 1]
    found[timeline.effect_end[after[written] - 1]] = Term.UNEXPLAINED
    return found


@kernel
def _classify(effects: Array, step_ends: Array, off_book: int, found: Array) -> None:
    for step in range(1, len(step_ends)):
        # Orders are numbered as they join, so all from the step's first on arrived in it.
        first_new, anonymous_level = 1 << 40, -1
        for i in range(step_ends[step - 1], step_ends[step]):
            effect = effects[i]
            order, cause = effect["order"], effect["cause"]
            if cause >= Cause.CLEAR:
                term = Term.REPAIRED if cause == Cause.REPAIR else Term.UNEXPLAINED
            elif effect["change"] > 0:
                term = Term.ADDED
                if order == ANONYMOUS:
                    anonymous_level = effect["level"]
                else:
                    first_new = min(first_new, order)
            elif order >= first_new or effect["level"] == (anonymous_level if order == ANONYMOUS else off_book):
                term = Term.ADDED  # it leaves in the step in which it came, so it never rested
            else:
                term = Term.EXECUTED if cause == Cause.FILL else Term.CANCELLED
            found[i] = term.value


def effects_on(replay: Replay, side: int, price: int) -> Array:
    """The numbers of all effects on the BID or ASK level at a price, ascending."""
    level = replay.log.level_at(side, price)
    return np.empty(0, np.int32) if level == MISSING else replay.log.queues.of_level(level)


def ids_of(replay: Replay, orders: Array) -> Array:
    """The exchange's id for each order number; 0 for anonymous volume."""
    ids, named = np.zeros(len(orders), np.int64), orders != ANONYMOUS
    ids[named] = replay.events.id[replay.log.order_event[orders[named]]]
    return ids
