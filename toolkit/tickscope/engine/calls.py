"""Call auctions in a replay: what a ladder would clear at, and where the exchange's indications fit."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.ladder import Ladder, best_level, fold
from tickscope.jit import kernel
from tickscope.markets import Indication, indication
from tickscope.model import ASK, BID, Array, Snapshots


class Call(NamedTuple):
    """A venue's tie-break, and room to gather a ladder's crossed levels."""

    midpoint: bool
    tick: int
    prices: Array
    buys: Array
    sells: Array

    @classmethod
    def build(cls, midpoint: bool, tick: int, prices: int) -> "Call":
        return cls(midpoint, tick, np.empty(prices, np.int64), np.empty(prices, np.int64), np.empty(prices, np.int64))


@kernel
def clear_ladder(ladder: Ladder, call: Call, reference: int) -> Indication:
    """The auction that this ladder would give. Only the prices between the best ask and the best bid matter."""
    levels, mirror = ladder.levels, len(ladder.levels) - 3
    bid, ask = best_level(ladder, BID), best_level(ladder, ASK)
    count = 0
    # The ask at a bid level's price is its mirror image. Gather from the best ask up, looking at both sides.
    if levels[bid]["qty"] > 0 and levels[ask]["qty"] > 0:
        for level in range(ask, mirror - bid + 1):
            buys, sells = levels[mirror - level]["qty"], levels[level]["qty"]
            if buys or sells:
                call.prices[count], call.buys[count], call.sells[count] = levels[level]["price"], buys, sells
                count += 1
    return indication(call.prices[:count], call.buys[:count], call.sells[:count], call.midpoint, reference, call.tick)


def shown_indications(snapshots: Snapshots) -> Array:
    """(n, 3): price, volume and surplus as each snapshot would state them, if it is an indication or empty."""
    if not snapshots.depth:
        return np.zeros((snapshots.size, 3), np.int64)
    volume = snapshots.qty[:, BID, 0]
    surplus = snapshots.qty[:, BID, 1] - snapshots.qty[:, ASK, 1] if snapshots.depth > 1 else np.zeros_like(volume)
    return np.column_stack([snapshots.price[:, BID, 0] * (volume > 0), volume, surplus])


@kernel
def find_indication(
    ladder: Ladder, effects: Array, stops: Array, call: Call, reference: int, shown: Array, compared: int
) -> tuple[int, Indication]:
    """Among the states after each of `stops` effects, the earliest closest to the first `compared` of `shown`.

    The ladder must hold `stops[0]` effects.
    """
    best, least, closest = 0, np.inf, Indication(0, 0, 0)
    for i in range(len(stops)):
        fold(ladder, effects, np.int64(stops[max(i - 1, 0)]), np.int64(stops[i]))
        ours = clear_ladder(ladder, call, reference)
        shares = abs(ours.volume - shown[1]) + (abs(ours.surplus - shown[2]) if compared > 2 else 0)
        distance = 1e15 * (ours.price != shown[0]) + shares
        if distance < least:
            best, least, closest = i, distance, ours
            if least == 0:
                break
    return best, closest
