"""The price at which a call auction would clear."""

from typing import NamedTuple

from tickscope.jit import kernel
from tickscope.model import Array


class Indication(NamedTuple):
    """What a call would do if it ended now. With no cross, all three are 0."""

    price: int
    volume: int
    surplus: int
    """Shares left unmatched at that price: positive to buy, negative to sell."""


@kernel
def indication(prices: Array, buys: Array, sells: Array, midpoint: bool, reference: int, tick: int) -> Indication:
    """Clear a call, given the shares bid and offered at each of the ascending order `prices` (all int64 arrays).

    A price must fill every better-priced order, which also maximises volume, and leave the least unmatched. Among
    ties Shanghai takes the midpoint of the order prices; Shenzhen takes the tick nearest to `reference`, the last
    trade or previous close, whether or not an order stands there.
    """
    demand = 0
    for i in range(len(prices)):
        demand += buys[i]
    supply = volume = low = high = 0
    least = demand + 1
    for i in range(len(prices)):
        least += sells[i]
    for i in range(len(prices)):
        supply += sells[i]
        matched = min(demand, supply)
        if matched > 0 and demand - buys[i] <= matched and supply - sells[i] <= matched:
            unmatched = abs(demand - supply)
            if unmatched < least:
                least, volume, low = unmatched, matched, prices[i]
            if unmatched == least:
                high = prices[i]
        demand -= buys[i]
        balanced_between = demand == supply > 0 and prices[i + 1] - prices[i] > tick
        if balanced_between and not midpoint:
            if least > 0:
                least, volume, low = 0, supply, prices[i] + tick
            high = prices[i + 1] - tick
    if volume == 0:
        return Indication(0, 0, 0)
    use_midpoint = midpoint or reference == 0
    price = (low + high + tick) // (2 * tick) * tick if use_midpoint else reference
    price = min(max(price, low), high)
    surplus = 0
    for i in range(len(prices)):
        surplus += buys[i] * (prices[i] >= price) - sells[i] * (prices[i] <= price)
    return Indication(price, volume, surplus)
