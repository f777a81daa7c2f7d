"""Columns, and the outlines of queues that the queue panel builds its own from."""

import numpy as np
import pytest

import tickscope
from tickscope.model import MISSING
from tickscope.views.frames.columns import (
    Coded,
    Records,
    Runs,
    Scaled,
    coded,
    distinct,
    expand_ranges,
    range_sums,
    rows,
)


def test_cells_are_alike_only_if_all_their_numbers_are():
    keys = np.random.default_rng(0).choice([0, 1, -1, 2**32, 2**62, -(2**63)], (3, 2000))
    first, codes = distinct(*keys)
    assert len(first) == len({tuple(key) for key in keys.T.tolist()})
    assert (keys[:, first[codes]] == keys).all()


def test_coded_draws_what_repeats_once_and_nothing_where_it_is_not_wanted():
    drawn, numbers = [], np.array([[5, 7], [5, 9]])
    column = coded(lambda a, b: drawn.append(a) or f"{a}{b}", numbers, np.array([1, 2]), where=numbers < 9)
    assert rows(column) == ["51", "72", "51", ""]
    assert drawn == [5, 7]


def test_nested_columns_give_plain_rows():
    points = Records(dict, x=Scaled(np.array([1, 2, 3]), 2), name=Coded(["a", "b"], np.array([1, 1, 0])))
    assert rows(Runs.counted(points, np.array([2, 0, 1]))) == [
        [{"x": 0.5, "name": "b"}, {"x": 1, "name": "b"}],
        [],
        [{"x": 1.5, "name": "a"}],
    ]


def test_ranges_may_overlap_or_be_empty():
    start, stop = np.array([2, 3, 1]), np.array([4, 3, 3])
    assert [values.tolist() for values in expand_ranges(start, stop)] == [[0, 0, 2, 2], [2, 3, 1, 2]]
    assert range_sums(np.array([1, 10, 100, 1000]), start, stop).tolist() == [1100, 0, 110]


@pytest.mark.parametrize("scenario", ["dive", "limit-down"])
def test_an_outline_is_the_engines_queue_with_its_middle_summed(scenario):
    replay, random = tickscope.sample(scenario).replay, np.random.default_rng(0)
    index = replay.log.queues
    levels = np.sort(np.argsort(np.diff(index.bounds))[-3:]).repeat(40)
    applied = np.tile(np.sort(random.integers(0, len(replay.log.effects), 40)), 3)
    marks = random.choice([MISSING, 0, 5000, 40_000], (len(levels), 1))
    pieces = index.outlines(levels, index.counts(levels, applied), 3, marks)
    assert pieces["orders"].max() > 1
    for number, (level, effects, (mark,)) in enumerate(zip(levels, applied, marks, strict=True)):
        (orders, qty), own = index.queue(level, effects), pieces[pieces["queue"] == number]
        alone = {0, 1, 2, len(qty) - 1, 0 if mark == MISSING else qty.cumsum().searchsorted(mark, "right")}
        starts = [place for place in range(len(qty)) if {place, place - 1} & alone]
        assert own["order"].tolist() == orders[starts].tolist()
        assert own["orders"].tolist() == np.diff([*starts, len(qty)]).tolist()
        assert own["qty"].tolist() == [part.sum() for part in np.split(qty, starts)[1:]]
