"""Join the files that describe the same snapshots: parts of a day, counters and levels kept apart, and queues."""

from collections.abc import Sequence

import numpy as np

from tickscope.model import ASK, BID, MISSING, Array, Snapshots


def widened(values: Array, width: int, blank: int = 0) -> Array:
    """An array of (rows, 2, levels) with blank levels added."""
    extra = width - values.shape[2]
    return np.pad(values, ((0, 0), (0, 0), (0, extra)), constant_values=blank) if extra else values


def concat_snapshots(parts: Sequence[Snapshots]) -> Snapshots:
    """Join tables whose depths or queue lengths differ."""
    if len(parts) == 1:
        return parts[0]
    depth, length = max((p.depth for p in parts), default=0), max((p.queue.shape[2] for p in parts), default=0)

    def fitted(part: Snapshots) -> Snapshots:
        queue = widened(part.queue[:], length)
        if length and not part.queue.shape[2]:
            queue[:, :, 0] = MISSING
        price, qty, orders = widened(part.price, depth), widened(part.qty, depth), widened(part.orders, depth, MISSING)
        return part.replace(price=price, qty=qty, orders=orders, queue=queue)

    return Snapshots.concat([fitted(part) for part in parts])


def partners(time: Array, other: Array) -> Array:
    """For each stamp, the row of `other` with that stamp and the same position within it; MISSING for none."""
    if not len(other):
        return np.full(len(time), MISSING)
    if np.array_equal(time, other):
        return np.arange(len(time))
    ours, theirs = np.argsort(time, kind="stable"), np.argsort(other, kind="stable")
    time, other = time[ours], other[theirs]
    place = np.searchsorted(other, time) + np.arange(len(time)) - np.searchsorted(time, time)
    found = place < np.searchsorted(other, time, "right")
    rows = np.empty(len(time), np.int64)
    rows[ours] = np.where(found, theirs[np.minimum(place, len(other) - 1)], MISSING)
    return rows


def with_counters(levels: Snapshots, counters: Snapshots) -> Snapshots:
    """Levels with the last price, volume and totals that another file gives for them."""
    rows = partners(levels.time, counters.time)
    blank = Snapshots.build([0])
    names = ("phase", "last_price", "volume", "trades", "turnover", "totals")
    return levels.replace(**{n: np.concatenate([getattr(counters, n), getattr(blank, n)])[rows] for n in names})


def with_queues(snapshots: Snapshots, queues: Snapshots) -> Snapshots:
    """Snapshots with the best-level queues that another file gives for them.

    A row that one file repeats and the other does not would shift the pairs of its stamp, so where a stamp's rows
    differ in number, a queue goes to the snapshot whose best level it adds up to.
    """
    queue = np.zeros((snapshots.size, 2, queues.queue.shape[2]), np.int32)
    for side in (BID, ASK):
        given = np.flatnonzero(queues.queue[:, side, 0] != MISSING)
        time = queues.time[given]
        rows = partners(snapshots.time, time)
        uneven = np.union1d(snapshots.time[rows == MISSING], time[partners(time, snapshots.time) == MISSING])
        if len(uneven):
            ours, theirs = np.flatnonzero(np.isin(snapshots.time, uneven)), np.flatnonzero(np.isin(time, uneven))
            best = np.column_stack([snapshots.time[ours], snapshots.qty[ours, side, :1].sum(axis=1)])
            sums = np.column_stack([time[theirs], queues.queue[given[theirs], side].sum(axis=1)])
            by_size = dict(zip(map(tuple, sums.tolist()), theirs.tolist(), strict=True))
            rows[ours] = [by_size.get(tuple(key), MISSING) for key in best.tolist()]
        queue[:, side] = queues.queue[:, side][np.append(given, 0)[rows]]
        queue[rows == MISSING, side] = 0
        queue[rows == MISSING, side, 0] = MISSING
    return snapshots.replace(queue=queue)
