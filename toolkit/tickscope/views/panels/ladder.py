"""Depth as a ladder: the best levels of each side, a row each."""

from typing import NamedTuple

import numpy as np

from tickscope.model import MISSING, Array
from tickscope.views.columns import Coded, Column, Records, Runs, each
from tickscope.views.panels.instants import OUTWARD, Instants, from_the_top, places


class Rung(NamedTuple):
    """A level that is empty has only its label."""

    label: str
    price: str
    size: str
    orders: str
    change: str
    """Since the last step."""
    snapshot: str
    """The latest snapshot's size at this price, marked where it differs."""
    bar: int
    """Percent of the largest size shown."""
    qty: int
    notes: str


def rungs(now: Instants, overlay: bool, noted: dict[int, str]) -> Runs:
    """Each moment's rungs, from the highest ask down to the lowest bid. `noted` labels prices that have notes."""
    look = now.look
    price, qty, orders = map(from_the_top, now.top)
    held, largest = qty != 0, np.maximum(qty.max(axis=1, keepdims=True), 1)
    found = Records(
        Rung,
        label=Coded(list(map(look.level, *places(now.levels).tolist())), np.tile(np.arange(2 * now.levels), now.count)),
        price=each(look.price, price, where=held),
        size=each(look.size, qty, where=held),
        orders=each("{:,}".format, orders, where=held & (orders != MISSING)),
        change=each(look.change, from_the_top(_changes(now)), where=held),
        snapshot=_snapshot(now) if overlay else Coded([""], np.zeros(qty.size, np.int8)),
        bar=(np.maximum(np.rint(100.0 * qty / largest), 1) * held).astype(np.int64).ravel(),
        qty=qty.ravel(),
        notes=each(lambda price: noted.get(price, ""), price, where=held),
    )
    return Runs.counted(found, np.full(now.count, 2 * now.levels))


def _changes(now: Instants) -> Array:
    """The change in shares at each of the best levels."""
    moment, side, price, shares = now.changes
    change, rank = np.nonzero(now.top.price[moment, side] == price[:, None])
    found = np.zeros_like(now.top.qty)
    found[moment[change], side[change], rank] = shares[change]
    return found


def _snapshot(now: Instants) -> Column:
    """A level that lies beyond the snapshot's last is left blank."""
    price, qty = (values[:, :, None] for values in now.shown)
    further = (price - now.top.price[..., None]) * OUTWARD[:, None, None]
    theirs, covered = (qty * (further == 0)).max(axis=-1), ((further >= 0) & (qty > 0)).any(axis=-1)
    return each(
        lambda differs, shares: "≠ " * differs + now.look.size(shares),
        from_the_top(theirs != now.top.qty),
        from_the_top(theirs),
        where=from_the_top(covered & (now.top.qty != 0)),
    )
