"""A ladder: the totals of every price level at one moment, and the fold that moves it through effects."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import register_jitable

from tickscope.engine.effects import ANONYMOUS
from tickscope.jit import Int, Record, inline, kernel
from tickscope.model import ASK, BID, Array

LEVEL = np.dtype([("price", "i8"), ("qty", "i8"), ("anonymous", "i8"), ("orders", "i4"), ("side", "i4")], align=True)
OFF_BOOK = 2
"""The `side` of the last level, where market orders and held orders wait unseen."""


class Ladder(NamedTuple):
    """Levels run best first: the bids, an end mark, the asks, an end mark, and the off-book level."""

    levels: Array
    occupied: Array
    """A bit for each level that holds shares. The end marks' bits are always set, so a scan always stops."""

    @classmethod
    def empty(cls, prices: Array) -> "Ladder":
        count = len(prices)
        levels = np.zeros(2 * count + 3, LEVEL)
        levels["price"][:count], levels["price"][count + 1 : -2] = prices[::-1], prices
        levels["side"][: count + 1], levels["side"][count + 1 :], levels["side"][-1] = BID, ASK, OFF_BOOK
        occupied = np.zeros(len(levels) // 64 + 1, np.int64)
        for mark in (count, 2 * count + 1):
            occupied[mark >> 6] |= np.int64(1) << (mark & 63)
        return cls(levels, occupied)

    def copy(self) -> "Ladder":
        return Ladder(self.levels.view(np.uint8).copy().view(LEVEL), self.occupied.copy())

    def numbers(self, side: int) -> Array:
        """The numbers of the occupied levels of BID or ASK, best first."""
        half = len(self.levels) // 2
        return np.flatnonzero(self.levels["qty"][side * half : (side + 1) * half]) + side * half

    def side(self, side: int) -> Array:
        """The occupied levels of BID or ASK, best first."""
        return self.levels.take(self.numbers(side))


@register_jitable(_nrt=False)
def level_number(count: int, side: Int, rank: Int) -> Int:
    """The BID or ASK level at the price of this rank, or array of ranks, among `count` ascending prices."""
    return count + (2 * side - 1) * (rank + 1)


@inline
def first_level(ladder: Ladder, side: Int) -> int:
    return side * (len(ladder.levels) >> 1)


@inline
def end_mark(ladder: Ladder, side: Int) -> int:
    return (side + 1) * (len(ladder.levels) >> 1) - 1


@inline
def scan_from(ladder: Ladder, level: Int) -> tuple[Int, Int]:
    """A level's word of `occupied`, and the bits in it from that level on."""
    return level >> 6, ladder.occupied[np.uint64(level >> 6)] & (-1 << (level & 63))


@inline
def scan(ladder: Ladder, word: Int, bits: Int) -> tuple[Int, Int, Int]:
    """The level of the first bit from these on, its word, and the bits that follow it there."""
    while bits == 0:
        word += 1
        bits = ladder.occupied[np.uint64(word)]
    return (word << 6) + trailing_zeros(bits), word, bits & (bits - 1)  # type: ignore[call-arg]


@inline
def next_occupied(ladder: Ladder, level: Int) -> Int:
    """The first occupied level from this one on, or its side's end mark."""
    word, bits = scan_from(ladder, level)
    return scan(ladder, word, bits)[0]


@inline
def best_level(ladder: Ladder, side: Int) -> int:
    """The best occupied level of a side; its end mark, whose price and size are 0, if the side is empty."""
    return next_occupied(ladder, first_level(ladder, side))


@inline
def change_level(ladder: Ladder, level: np.uint32, anonymous: bool, change: Int, count: Int) -> None:
    """The level is unsigned, which spares Numba's test for a negative index."""
    row = ladder.levels[level]
    row["qty"] += change
    row["orders"] += count
    if anonymous:
        row["anonymous"] += change
    word, shift = np.uint32(level >> 6), level & 63
    ladder.occupied[word] = (ladder.occupied[word] & ~(1 << shift)) | (np.int64(row["qty"] != 0) << shift)


@inline
def apply(ladder: Ladder, effect: Record, sign: int) -> None:
    """Apply an effect, or with a sign of -1 take it back."""
    level, anonymous = np.uint32(effect["level"]), effect["order"] == ANONYMOUS
    change_level(ladder, level, anonymous, sign * effect["change"], sign * effect["count"])


@kernel
def fold(ladder: Ladder, effects: Array, start: Int, stop: Int) -> None:
    """Move a ladder that holds the first `start` effects to one that holds the first `stop`, in either direction."""
    sign = 1 if stop >= start else -1
    for i in range(np.uint64(min(start, stop)), np.uint64(max(start, stop))):
        apply(ladder, effects[i], sign)
