"""Drive the resolving loop: own its arrays, grow them, and turn it back for a repair."""

import numpy as np

from tickscope.engine.effects import EFFECT, Outcome
from tickscope.engine.ladder import Ladder
from tickscope.engine.resolve import live_book as book
from tickscope.engine.resolve.event_columns import Rows
from tickscope.engine.resolve.price_levels import number_prices
from tickscope.engine.resolve.rules import resolve
from tickscope.markets import Phases, rules_for
from tickscope.model import Array, Feed, Phase

_MOST_EFFECTS, _MOST_ORDERS = 6, 2
"""What one event can write, or cause later events to write: a modify ends one order and starts another, which a sweep
ends; an order that waits off the book is added, moved and ended."""


class Resolver:
    """Turns an arranged feed's events into effects, as far as it is asked to."""

    def __init__(self, feed: Feed, phases: Phases) -> None:
        events, rules = feed.events, rules_for(feed.instrument)
        self.grid = grid = number_prices(events.price, feed.snapshots.price)
        self.done = 0
        self.effect_end = np.zeros(events.size + 1, np.int32)
        self.outcome = np.zeros(events.size, np.uint8)
        self._rows = Rows(
            events.kind,
            events.side,
            events.flags,
            events.qty,
            events.id,
            events.buy_id,
            events.sell_id,
            grid.code,
            grid.level_of.reshape(-1),
            _caged(events.time, phases) if rules.holds_orders else np.empty(0, bool),
            rules.tick_units(feed.instrument),
            feed.remainders,
        )
        ladder, bits = Ladder.empty(grid.prices), max(book.CACHED_BITS, (events.size // 8).bit_length())
        batch = min(events.size, 1 << bits)
        counts = np.zeros(1, book.COUNTS)[0]
        counts["bits"], counts["last"] = bits, feed.instrument.prev_close or 0
        # Pages that are never written cost nothing, so these start at a size that ordinary days do not outgrow.
        self.live = book.Live(
            counts,
            ladder,
            effects=np.empty(2 * events.size + len(ladder.levels) + _MOST_EFFECTS * batch, EFFECT),
            orders=np.empty(events.size + _MOST_ORDERS * batch, book.ORDER),
            order_event=np.empty(events.size + _MOST_ORDERS * batch, np.int32),
            buckets=np.full(1 << bits, book.NONE, np.int32),
            links=np.empty(events.size + _MOST_ORDERS * batch, book.LINK),
            queues=np.full(2 * len(ladder.levels), book.NONE, np.int32).view(book.QUEUE),
        )

    @property
    def written(self) -> int:
        """How many effects there are so far."""
        return int(self.live.counts["effects"])

    def run_to(self, stop: int) -> None:
        while self.done < stop:
            count = min(stop - self.done, len(self.live.buckets))
            self.make_room(_MOST_EFFECTS * count, _MOST_ORDERS * count)
            resolve(self.live, self._rows, self.done, self.done + count, self.effect_end, self.outcome)
            self.done += count

    def mend(self, after: int, keep: int, last_price: int, differences: Array) -> None:
        """Go back to the state after `after` events and `keep` effects, and make it agree with a snapshot."""
        book.undo(self.live, keep)
        self.outcome[after : self.done] = Outcome.OK
        self.done, self.live.counts["last"] = after, last_price
        self.make_room()
        book.mend(self.live, differences)

    def make_room(self, effects: int = 0, orders: int = 0) -> None:
        """Ensure room for this many, and for each order now in the book to move and end, and each level to change."""
        live, findable, placed = self.live, int(self.live.counts["findable"]), int(self.live.counts["orders"])
        effects += self.written + 3 * findable + len(live.ladder.levels)
        if effects > len(live.effects):
            live = live._replace(effects=_grown(live.effects, self.written, effects))
        orders += placed + findable
        if orders > len(live.orders):
            rows, events, links = (_grown(each, placed, orders) for each in (live.orders, live.order_event, live.links))
            live = live._replace(orders=rows, order_event=events, links=links)
        if findable > len(live.buckets):
            live.counts["bits"] += 2
            old, live = live.buckets, live._replace(buckets=np.full(4 * len(live.buckets), book.NONE, np.int32))
            book.rehash(live, old)
        self.live = live


def _grown(array: Array, used: int, needed: int) -> Array:
    larger = np.empty(2 * needed, array.dtype)
    larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)
    return larger


def _caged(time: Array, phases: Phases) -> Array:
    """The cage stays shut over lunch, and opens for every call."""
    return np.isin(phases.at(time), (Phase.CONTINUOUS, Phase.LUNCH))
