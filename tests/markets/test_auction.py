import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tickscope.markets import indication


def clear(buys, sells, midpoint, reference=0):
    prices = sorted({*buys, *sells})
    arrays = [
        np.array(values, np.int64)
        for values in (prices, [buys.get(p, 0) for p in prices], [sells.get(p, 0) for p in prices])
    ]
    return tuple(indication(*arrays, midpoint, reference, 1))


def test_price_that_matches_most_wins():
    assert clear({1002: 300, 1001: 200}, {1000: 100, 1001: 300, 1003: 500}, True) == (1001, 400, 100)


def test_no_cross_gives_nothing():
    assert clear({1000: 100}, {1001: 100}, True) == clear({}, {}, False) == (0, 0, 0)


def test_shanghai_takes_the_midpoint_rounded_up_and_shenzhen_the_nearest_to_the_reference():
    book = {1005: 100}, {1000: 100}
    assert clear(*book, True, 990) == (1003, 100, 0)
    assert [clear(*book, False, reference)[0] for reference in (990, 1002, 1010)] == [1000, 1002, 1005]


def by_trying_every_price(buys, sells, midpoint, reference):
    def at(price):
        demand, supply = sum(q for p, q in buys.items() if p >= price), sum(q for p, q in sells.items() if p <= price)
        return min(demand, supply), demand - supply

    prices = sorted({*buys, *sells}) if midpoint else range(1, 13)
    most = max((at(price)[0] for price in prices), default=0)
    if not most:
        return 0, 0, 0
    fair = [
        price
        for price in prices
        if at(price)[0] == most
        and sum(q for p, q in buys.items() if p > price) <= most >= sum(q for p, q in sells.items() if p < price)
    ]
    tied = [price for price in fair if abs(at(price)[1]) == min(abs(at(other)[1]) for other in fair)]
    price = (tied[0] + tied[-1] + 1) // 2 if midpoint else min(tied, key=lambda price: abs(price - reference))
    return price, most, at(price)[1]


side = st.dictionaries(st.integers(1, 12), st.integers(1, 3), max_size=5)


@settings(max_examples=600)
@given(side, side, st.booleans(), st.integers(1, 12))
def test_agrees_with_trying_every_price(buys, sells, midpoint, reference):
    assert clear(buys, sells, midpoint, reference) == by_trying_every_price(buys, sells, midpoint, reference)
