"""Orders that do not simply rest at their price: market and own-side-best orders, and those that the cage holds."""

import numpy as np

from tickscope.engine.effects import Cause
from tickscope.engine.hashing import NONE
from tickscope.engine.ladder import best_level, end_mark
from tickscope.engine.queues import next_order
from tickscope.engine.resolve.event_columns import EventColumns, level_of
from tickscope.engine.resolve.live_book import LiveBook, head, off_book, place, reduce
from tickscope.jit import Int, helper
from tickscope.markets.cage import inside_cage
from tickscope.model import Kind, flag

UNPRICED = flag.MARKET | flag.OWN_BEST


@helper
def entry_level(book: LiveBook, events: EventColumns, i: Int, level: Int) -> Int:
    """Where the order that event `i` adds goes, given the level of its price."""
    if events.flags[i] & flag.OWN_BEST:
        side = book.ladder.levels[level]["side"]
        best = best_level(book.ladder, side)
        return off_book(book) if best == end_mark(book.ladder, side) else best
    if events.flags[i] & flag.MARKET or (events.caged[i] and not _inside_cage(book, events, level)):
        return off_book(book)
    return level


@helper
def release(book: LiveBook, events: EventColumns, i: Int) -> None:
    """At the end of a step, put on the book those orders that no longer have to wait off it.

    What is left of a market order rests at the price of its last fill. A held order that would cross waits for its own
    trades, so that no step ends on a crossed book. One that has traded was let in, wherever the cage has moved since.
    """
    order = head(book, off_book(book))
    while order != NONE:
        order_id, event, qty = book.order_ids[order], np.uint64(book.orders[order]["event"]), book.orders[order]["qty"]
        if events.flags[event] & UNPRICED:
            level = level_of(events, i, events.side[event])
            free = events.kind[i] == Kind.TRADE and (order_id == events.buy_id[i] or order_id == events.sell_id[i])
        else:
            level = level_of(events, event, events.side[event])
            admitted = qty < events.qty[event] or _inside_cage(book, events, level)
            free = not events.caged[i] or (admitted and not crosses(book, level))
        if free:
            reduce(book, order, qty, Cause.RELEASE.value)
            place(book, order_id, event, level, qty, Cause.RELEASE.value)
            order = head(book, off_book(book))  # the cage may have moved, so start again
        else:
            order = next_order(book.waiting, order)


@helper
def crosses(book: LiveBook, level: Int) -> bool:
    """Whether an order at this level could trade with the other side."""
    row = book.ladder.levels[level]
    opposite = book.ladder.levels[best_level(book.ladder, 1 - row["side"])]
    return opposite["qty"] > 0 and (1 - 2 * row["side"]) * (row["price"] - opposite["price"]) >= 0


@helper
def _inside_cage(book: LiveBook, events: EventColumns, level: Int) -> bool:
    levels = book.ladder.levels
    side, price, last = levels[level]["side"], levels[level]["price"], book.progress["last_price"]
    own, opposite = levels[best_level(book.ladder, side)]["price"], levels[best_level(book.ladder, 1 - side)]["price"]
    return inside_cage(1 - 2 * side, price, opposite, own, last, events.tick, events.cage_percent)
