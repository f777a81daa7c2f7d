"""However a day is broken, the replay stays possible, and the same by any route."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tickscope
from tickscope.day import Day
from tickscope.model import Ordering

COLUMNS = ["time", "seq", "kind", "side", "flags", "price", "qty", "id", "buy_id", "sell_id"]


@pytest.fixture(scope="module")
def feeds():
    return [
        tickscope.simulate("dive", 1500, 1, style="shanghai").replay.feed,
        tickscope.simulate("dive", 1500, 2, symbol="309999", date="2022-06-01").replay.feed,
    ]


def wreck(table, names, random, share):
    """Lose and repeat rows, and swap, negate or inflate values."""
    table = table.take(np.repeat(np.arange(table.size), random.choice(3, table.size, p=[share, 1 - 2 * share, share])))
    for name in names:
        values = getattr(table, name).copy()
        hit = random.random(values.shape) < share
        scaled = name in ("price", "qty", "volume") and random.random() < 0.5
        values[hit] = (
            values[hit] * random.choice([-1, 0, 100], hit.sum()) if scaled else random.choice(values.ravel(), hit.sum())
        )
        table = table.replace(**{name: values})
    return table


@settings(max_examples=60)
@given(
    which=st.integers(0, 1),
    seed=st.integers(0, 2**32),
    share=st.sampled_from([0.001, 0.02, 0.2]),
    in_events=st.sets(st.sampled_from(COLUMNS)),
    in_snapshots=st.sets(
        st.sampled_from(["time", "volume", "trades", "last_price", "price", "qty", "orders", "queue"]), max_size=2
    ),
    ordering=st.sampled_from([Ordering.SHARED, Ordering.TIME, Ordering.PER_STREAM]),
    on_fault=st.sampled_from(["repair", "mark"]),
    from_open=st.sampled_from([True, None]),
)
def test_no_negative_size_and_no_falling_volume(
    feeds, which, seed, share, in_events, in_snapshots, ordering, on_fault, from_open
):
    feed, random = feeds[which], np.random.default_rng(seed)
    events = wreck(feed.events.take(feed.events.kind != 4), sorted(in_events), random, share)
    snapshots = wreck(feed.snapshots.take(slice(None, None, 4)), sorted(in_snapshots), random, share)
    day = Day(replace(feed, events=events, snapshots=snapshots, ordering=ordering, from_open=from_open), on_fault)

    effects = day.replay.log.effects
    order = np.lexsort((effects["order"], effects["level"]))
    assert (np.cumsum(effects["change"][order]) >= 0).all()
    cursor, volume = day.cursor(), 0
    while not cursor.at_end:
        book = cursor.step(int(random.integers(1, 300)), by="event")
        assert book == day.book(book)
        assert (book.bids["qty"] > 0).all() and (book.asks["qty"] > 0).all()
        assert book.cum_volume >= volume
        volume = book.cum_volume
        for price, qty in book.bids[["price", "qty"]][:2].to_numpy():
            sizes = book.queue(price, "buy")["qty"]
            assert sizes.sum() == qty and (sizes > 0).all()
    report = day.check()
    assert report.ok == (report.findings["severity"] != "error").all()
    assert report._repr_html_() and len(report.by_snapshot) == len(day.snapshots)
    assert len(day.orders) and len(day.events) >= len(day.trades)
    if len(report.findings):
        assert report.explain(0)._repr_html_()
