"""Drive the resolving loop: own its arrays, grow them, and turn it back for a repair."""

import numpy as np

from tickscope.engine import live as book
from tickscope.engine.effects import EFFECT
from tickscope.engine.ladder import Ladder
from tickscope.engine.prices import number_prices
from tickscope.engine.resolve import Rows, resolve
from tickscope.markets import Phases, rules_for
from tickscope.model import Array, Feed, Phase


class Resolver:
    """Turns an arranged feed's events into effects, as far as it is asked to."""

    def __init__(self, feed: Feed, phases: Phases) -> None:
        events, rules = feed.events, rules_for(feed.instrument)
        self.grid = grid = number_prices(events.price, feed.snapshots.price)
        self.done = 0
        self.effect_end = np.zeros(events.size + 1, np.int32)
        self.outcome = np.zeros(events.size, np.uint8)
        self._rows = Rows(
            *(getattr(events, name) for name in ("kind", "side", "flags", "qty", "id", "buy_id", "sell_id")),
            grid.code,
            grid.level_of,
            _caged(events.time, phases) if rules.holds_orders else np.empty(0, bool),
            rules.tick_units(feed.instrument),
            feed.remainders,
        )
        ladder = Ladder.empty(grid.prices)
        counts = np.zeros(1, book.COUNTS)[0]
        counts["bits"], counts["last"] = 15, feed.instrument.prev_close or 0
        # Pages that are never written cost nothing, so these start at a size that ordinary days do not outgrow.
        self.live = book.Live(
            counts,
            ladder,
            effects=np.empty(2 * events.size + len(ladder.levels) + 64, EFFECT),
            orders=np.empty(events.size + 1, book.ORDER),
            buckets=np.full(1 << counts["bits"], book.NONE, np.int32),
            links=np.empty(events.size + 1, book.LINK),
            queues=np.full(2 * len(ladder.levels), book.NONE, np.int32).view(book.QUEUE),
        )

    @property
    def written(self) -> int:
        """How many effects there are so far."""
        return int(self.live.counts["effects"])

    def run_to(self, stop: int) -> None:
        while self.done < stop:
            self.done = resolve(self.live, self._rows, self.done, stop, self.effect_end, self.outcome)
            if self.done < stop:
                self.make_room()

    def mend(self, after: int, keep: int, last_price: int, differences: Array) -> None:
        """Go back to the state after `after` events and `keep` effects, and make it agree with a snapshot."""
        book.undo(self.live, keep)
        self.done, self.live.counts["last"] = after, last_price
        self.make_room()
        book.mend(self.live, differences)

    def make_room(self, extra: int = 0) -> None:
        """Ensure room for any one event or repair, which can move each order and change each level once."""
        live, findable = self.live, int(self.live.counts["findable"])
        effects = self.written + 2 * findable + len(live.ladder.levels) + 8 + extra
        if effects > len(live.effects):
            live = live._replace(effects=_grown(live.effects, self.written, effects))
        orders = int(live.counts["orders"])
        if orders + findable >= len(live.orders):
            size = orders + findable
            live = live._replace(orders=_grown(live.orders, orders, size), links=_grown(live.links, orders, size))
        if findable * 8 > len(live.buckets):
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
