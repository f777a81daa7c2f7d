"""The price cage of continuous trading: an order may be priced only a few percent through the market."""

from numba.extending import register_jitable

from tickscope.jit import Int
from tickscope.markets.rules import percent_of

register_jitable(_nrt=False)(percent_of)


@register_jitable(_nrt=False)
def inside_cage(
    side: Int, price: Int, opposite_best: Int, own_best: Int, last: Int, tick: int, percent: int = 2
) -> bool:
    """Whether an order may enter the book. Absent prices are 0; `last` is the last trade or the previous close."""
    reference = opposite_best if opposite_best else own_best if own_best else last
    if reference == 0:
        return True
    bound = percent_of(reference, 100 + percent * side, tick)
    return side * (price - bound) <= 0 or side * (price - reference) <= tick
