"""Which resting order each trade filled."""

from typing import NamedTuple

import numpy as np

from tickscope.engine.effects import ANONYMOUS, Cause
from tickscope.engine.folds.tape import Tape
from tickscope.jit import kernel
from tickscope.model import ASK, BID, Array


class RestingFills(NamedTuple):
    """The prints that filled a named resting order."""

    prints: Array
    order: Array
    premium: Array
    """1 where the trade's price is better for the order than its own, -1 where it is worse, and else 0."""

    @classmethod
    def build(cls, tape: Tape, effect_end: Array, effects: Array, levels: Array) -> "RestingFills":
        found = cls(*(np.empty(len(tape.position), kind) for kind in (np.int32, np.int32, np.int8)))
        count = _find(tape, effect_end, effects, levels, found)
        return cls(*(values[:count] for values in found))


@kernel
def _find(tape: Tape, effect_end: Array, effects: Array, levels: Array, found: RestingFills) -> int:
    """A resting order's fill is its trade's last effect, unless a release follows."""
    count = 0
    for row in range(len(tape.position)):
        position, side = tape.position[row], tape.side[row]
        if side == 0 or effect_end[position] == effect_end[position - 1]:
            continue
        fill = effects[effect_end[position] - 1]
        level = levels[fill["level"]]
        if fill["cause"] == Cause.FILL and fill["order"] != ANONYMOUS and level["side"] == (ASK if side > 0 else BID):
            found.prints[count], found.order[count] = row, fill["order"]
            found.premium[count] = np.sign((tape.price[row] - level["price"]) * side)
            count += 1
    return count
