"""The tables show no future, cannot be corrupted, and refuse a size that would not fit in memory."""

import contextlib
import tracemalloc

import numpy as np
import pytest

import tickscope


@pytest.fixture(scope="module")
def day():
    return tickscope.simulate("dive", 3000, style="shenzhen")


@pytest.mark.parametrize("every", [None, "event"])
def test_each_depth_row_is_the_book_at_its_own_position(day, every):
    depth = day.depth(1, every)
    assert depth["position"].is_unique
    assert depth["position"].tolist() == day.metrics(every)["position"].tolist()
    for row in depth.iloc[::23].itertuples():
        assert day.book(row).bids["qty"][:1].sum() == row.bid_qty_1
        assert day.events["time"][day.events["position"] <= row.position].max() == row.time


def test_depth_by_event_joins_each_trade_once(day):
    assert len(day.trades.merge(day.depth(1, "event"), on="position", validate="one_to_one")) == len(day.trades)


@pytest.mark.parametrize("options", [{"levels": 50_000}, {"every": "2ms"}, {"levels": 2000, "every": "1s"}])
def test_depth_past_the_limit_is_refused_before_it_takes_memory(day, options):
    tracemalloc.start()
    with pytest.raises(ValueError, match=r"levels|every"):
        day.depth(**options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000


TABLES = {
    "events": lambda day: day.events,
    "trades": lambda day: day.trades,
    "orders": lambda day: day.orders,
    "snapshots": lambda day: day.snapshots,
    "depth": lambda day: day.depth(2, None),
    "metrics": lambda day: day.metrics(None),
    "dives": lambda day: day.dives(),
    "bids": lambda day: day.book("10:00").bids,
    "findings": lambda day: day.check().findings,
    "summary": lambda day: day.check().summary,
    "by_snapshot": lambda day: day.check().by_snapshot,
}


def test_writing_into_a_tables_arrays_changes_no_later_answer():
    day = tickscope.faults.lose(tickscope.simulate("dive", 3000, style="shanghai"), "trade")
    before = {name: table(day).copy() for name, table in TABLES.items()}
    for table in TABLES.values():
        for _, column in table(day).items():
            for array in (column.values, column.array):
                with contextlib.suppress(ValueError):  # some are read-only
                    array[:] = array.take(np.arange(len(array))[::-1])
                    array[:1] = array[-1:]
    assert [name for name, table in TABLES.items() if not table(day).equals(before[name])] == []
