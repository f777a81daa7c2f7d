"""One side of an order book: price levels, best first, each a first-in, first-out queue."""

from collections import OrderedDict
from collections.abc import Iterator

from sortedcontainers import SortedDict

BUY, SELL = 1, -1
"""Sides are signs, so `side * (a - b) > 0` reads "a is the better price" on either, and `-side` is the opposite."""


class Level:
    """The orders waiting at one price."""

    __slots__ = ("price", "qty", "queue", "side")

    def __init__(self, side: int, price: int) -> None:
        self.side, self.price, self.qty = side, price, 0
        self.queue: OrderedDict[int, int] = OrderedDict()
        """The shares left of each order, by id, head first."""


class BookSide:
    """All bids, or all offers. Iterating gives the levels, best first."""

    def __init__(self, side: int) -> None:
        self.side = side
        self.best = 0
        """The best price, or 0 while this side is empty."""
        self.levels: dict[int, Level] = SortedDict(lambda price: -side * price)

    def __iter__(self) -> Iterator[Level]:
        return map(self.levels.__getitem__, self.levels)

    def copy(self) -> "BookSide":
        """The same orders in the same places, to change without changing these."""
        twin, levels = BookSide(self.side), {}
        for price, level in dict.items(self.levels):
            same = levels[price] = Level(self.side, price)
            same.qty, same.queue = level.qty, level.queue.copy()
        twin.best = self.best
        twin.levels.update(levels)
        return twin

    def add(self, order: int, price: int, qty: int) -> Level:
        """Put an order at the back of its price's queue."""
        level = self.levels.get(price)
        if level is None:
            level = self.levels[price] = Level(self.side, price)
            self.best = next(iter(self.levels))
        level.queue[order] = qty
        level.qty += qty
        return level

    def reduce(self, level: Level, order: int, qty: int) -> int:
        """Take shares from an order, which keeps its place, and return how many it has left."""
        level.qty -= qty
        left = level.queue[order] - qty
        if left:
            level.queue[order] = left
        elif level.qty:
            del level.queue[order]
        else:
            del self.levels[level.price]
            self.best = next(iter(self.levels), 0)
        return left
