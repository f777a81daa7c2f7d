"""Volume by price (分价表): how much has traded at each price so far, by aggressor."""

from typing import NamedTuple

import numpy as np

from tickscope.analysis.coverage import has_volume
from tickscope.engine import Replay, per_day
from tickscope.model import Array
from tickscope.views import theme
from tickscope.views.frames.columns import Coded, Records, Runs, coded, distinct, rows
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.panels.panel import Panel
from tickscope.views.theme import Json

_STRETCH = 1 << 16
"""The totals are kept after each so many prints, so that no frame sums more than that."""
_SIDES = ((2, "buys", "buy"), (1, "unsided", "muted"), (0, "sells", "sell"))
"""Each side's column in the totals, its name and its colour."""


class PriceBand(NamedTuple):
    price: str
    """Its lowest price."""
    size: str
    share: str
    """Of all that has traded."""
    buy: int
    """Percent of the largest band's size, as are the next two."""
    unsided: int
    sell: int
    current: bool
    """Whether the last trade is in it."""


class BandSizes(NamedTuple):
    """A row for each state of the tape."""

    low: Array
    step: Array
    """The first band's lowest price, and each band's height."""
    qty: Array
    """(states, bands, 3): sold, without a side, and bought."""


def frames(batch: FrameBatch, most: int = 20) -> Coded:
    """Each moment's `bands`, from the highest price down, and a `note` if a band holds several ticks."""
    fmt, tape, tick = batch.fmt, batch.replay.tape, batch.replay.market.tick
    counts, which = np.unique(batch.prints, return_inverse=True)
    low, step, qty = band_sizes(batch, counts, most)
    total = qty.sum(axis=2)
    used = (total.cumsum(axis=1) > 0) & (total[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)
    state, from_top = np.nonzero(used[:, ::-1])
    band = most - 1 - from_top
    price, size = low[state] + step[state] * band, total[state, band]
    sell, unsided, buy = np.ceil(100 * (qty[state, band].T / total.max(axis=1)[state])).astype(np.int64)
    last = tape.price[counts[state] - 1]
    bands = Records(
        PriceBand,
        price=coded(fmt.price, price),
        size=coded(fmt.size, size),
        share=coded(lambda part: f"{part / 10:.1f}%", np.rint(1000 * (size / total.sum(axis=1)[state]))),
        buy=buy,
        unsided=unsided,
        sell=sell,
        current=coded(bool, (price <= last) & (last < price + step[state])),
    )
    note = coded(lambda step: fmt.say("band_height", price=fmt.price(step)), step, where=step > tick)
    return Coded(Records(dict, bands=Runs.counted(bands, used.sum(axis=1)), note=note), which)


def band_sizes(batch: FrameBatch, counts: Array, most: int) -> BandSizes:
    """What had traded after each of the ascending `counts` of prints, in `most` bands that cover the range so far."""
    replay, tick = batch.replay, batch.replay.market.tick
    prices, cell = _cells(replay)
    found = np.zeros((len(counts), most, 3), np.int64)
    if not len(prices):
        return BandSizes(counts, counts, found)
    lowest, highest = (values[np.maximum(counts - 1, 0)] for values in batch.extremes_so_far)
    ticks = (highest - lowest) // tick + 1
    # One band is spare, since the first starts at a round price.
    step = tick * np.where(ticks <= most, 1, theme.round_up(np.maximum(ticks / (most - 1), 1), (1, 2, 3, 4, 5, 6, 8)))
    low, before_floor = lowest // step * step, _totals(replay, int(replay.tape.count_at(batch.floor)))
    firsts, grid = distinct(low, step)
    for number, first in enumerate(firsts.tolist()):
        states = np.flatnonzero(grid == number)
        band = np.clip((prices - low[first]) // step[first], 0, most - 1)
        target = (3 * band[:, None] + np.arange(3)).ravel()
        start = np.bincount(target, _totals(replay, int(counts[first])) - before_floor, 3 * most)
        later = np.arange(counts[first], counts[states[-1]])
        keys = 3 * most * counts[states].searchsorted(later, "right") + target[cell[later]]
        added = np.bincount(keys, replay.tape.qty[later], 3 * most * len(states)).reshape(len(states), -1)
        found[states] = (start + added.cumsum(axis=0)).reshape(len(states), most, 3)
    return BandSizes(low, step, found)


def figure(batch: FrameBatch, most: int) -> Json:
    """The bands of one moment as bars."""
    fmt, (shown,) = batch.fmt, rows(frames(batch, most))
    (qty,) = band_sizes(batch, batch.prints, most).qty
    used = np.flatnonzero(qty.any(axis=1))
    qty = qty[used[0] : used[-1] + 1][::-1] if len(used) else qty[:0]
    traces = [
        {"name": fmt.say(name), "x": qty[:, side] / fmt.size_divisor, "y": list(range(len(qty)))}
        | {"marker": {"color": getattr(fmt.colours, colour)}, "hoverinfo": "x+name"}
        for side, name, colour in _SIDES
    ]
    drawn = theme.bars_in_rows(fmt.colours, traces, [f"{band.price}  {band.share}" for band in shown["bands"]])
    drawn["layout"].update(barmode="stack", showlegend=True)
    return drawn


@per_day
def _cells(replay: Replay) -> tuple[Array, Array]:
    """The prices that traded, and each print's place in a flat table of them by side."""
    prices, level = np.unique(replay.tape.price, return_inverse=True)
    return prices, 3 * level + replay.tape.side + 1


def _totals(replay: Replay, count: int) -> Array:
    """That table after so many prints."""
    return _kept_totals(replay, count // _STRETCH) + _summed(replay, slice(count - count % _STRETCH, count))


@per_day
def _kept_totals(replay: Replay, stretches: int) -> Array:
    return _summed(replay, slice(stretches * _STRETCH))


def _summed(replay: Replay, prints: slice) -> Array:
    prices, cell = _cells(replay)
    return np.bincount(cell[prints], replay.tape.qty[prints], 3 * len(prices))


PANEL = Panel(
    "volume_by_price",
    ("By price", "分价表"),
    frames=frames,
    painter="bands",
    order=125,
    fills=lambda replay: has_volume(replay) and len(replay.tape.time) > 0,
    sets=("quote",),
)
