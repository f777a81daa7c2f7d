"""Where a ghost order stands in the recorded queue, and which recorded trades would have reached it."""

from typing import NamedTuple

import numpy as np

from tickscope.analysis.flow import Term, executions, ids_of, terms, traded_at
from tickscope.engine import ANONYMOUS, Replay
from tickscope.jit import kernel
from tickscope.model import ASK, BID, MISSING, Array

UNKNOWN = 1 << 60
"""Shares ahead, where the data does not show the level."""


class Ghost(NamedTuple):
    """A resting order that the market never saw."""

    sign: int
    """1 to buy, -1 to sell."""
    price: int
    start: int
    """The position at which it joins the back of its queue."""
    stop: int
    """The last position at which it can trade."""

    @property
    def side(self) -> int:
        return BID if self.sign > 0 else ASK


class Fills(NamedTuple):
    position: Array
    price: Array
    qty: Array
    against: Array
    """The id of the resting order whose shares traded; 0 for none."""

    @classmethod
    def none(cls) -> "Fills":
        return cls(*np.empty((4, 0), np.int64))

    def then(self, later: "Fills") -> "Fills":
        return Fills(*map(np.append, self, later))

    def up_to(self, size: int) -> "Fills":
        """The first `size` shares."""
        qty = np.diff(np.minimum(np.cumsum(self.qty), size), prepend=0)
        return Fills(*(values[qty > 0] for values in self._replace(qty=qty)))


class Path(NamedTuple):
    """The shares ahead of a ghost, from its arrival on."""

    position: Array
    ahead: Array
    exact: bool
    """If not, `ahead` is the most that can be ahead, and the fills are the least."""


def follow(replay: Replay, ghost: Ghost, size: int) -> tuple[Path, Fills]:
    """The path of a ghost with `size` shares, and its fills."""
    path, fills = (_among_orders if replay.has_orders else _among_snapshots)(replay, ghost, size)
    return path, fills.up_to(size)


def _among_orders(replay: Replay, ghost: Ghost, size: int) -> tuple[Path, Fills]:
    timeline, level = replay.timeline, replay.log.level_at(ghost.side, ghost.price)
    first, stop = timeline.effect_end[[ghost.start, ghost.stop]]
    numbers = replay.log.queues.of_level(level) if level != MISSING else np.empty(0, np.int32)
    since, until = np.searchsorted(numbers, np.array([first, stop], numbers.dtype))
    before, numbers = replay.log.effects.take(numbers[:since]), numbers[since:until]
    effects, term = replay.log.effects.take(numbers), terms(replay)[numbers]
    in_front = effects["order"] <= before["order"].max(initial=ANONYMOUS)
    anonymous, executed, change = effects["order"] == ANONYMOUS, term == Term.EXECUTED, effects["change"]
    # Anonymous volume that is added joins behind the ghost, and what is cancelled is taken to be behind it too.
    unplaced = anonymous & (term <= Term.CANCELLED)
    at_start = int(before["change"].sum())
    most = at_start + np.cumsum(change * in_front)
    ahead, reached = _wait(at_start, change * (in_front & ~unplaced), -change * (anonymous & executed), most)
    reached -= change * (executed & ~in_front)

    worse = _fills_at_worse_prices(replay, ghost, int(first), int(stop), size)
    hits = np.append(numbers[reached > 0], worse)
    qty, in_order = np.append(reached[reached > 0], -replay.log.effects["change"][worse]), np.argsort(hits)
    hits, qty = hits[in_order], qty[in_order]
    needed = np.searchsorted(np.cumsum(qty), size) + 1
    hits, qty = hits[:needed], qty[:needed]
    against = ids_of(replay, replay.log.effects["order"][hits])
    fills = Fills(timeline.position_of_effect(hits), traded_at(replay, hits), qty, against)
    ahead = np.append(at_start, ahead)
    moved = np.flatnonzero(np.diff(ahead))
    position = np.append(ghost.start, timeline.position_of_effect(numbers[moved]))
    exact = not (unplaced & ~executed)[numbers <= (hits[-1] if qty.sum() >= size else stop)].any()
    return Path(position, ahead[np.append(0, moved + 1)], exact), fills


def _fills_at_worse_prices(replay: Replay, ghost: Ghost, first: int, stop: int, size: int) -> Array:
    """Executions of same-side orders with a worse limit, at least until they add up to `size`."""
    every = executions(replay)
    every = every[slice(*np.searchsorted(every, [first, stop]))]
    levels = replay.log.levels
    is_worse = (levels["side"] == ghost.side) & (ghost.sign * (ghost.price - levels["price"]) > 0)
    found = [every[:0]]
    for start in range(0, len(every), 1 << 15):
        part = every[start : start + (1 << 15)]
        found.append(part[is_worse[replay.log.effects["level"][part]]])
        size += int(replay.log.effects["change"][found[-1]].sum())
        if size <= 0:
            break
    return np.concatenate(found)


def _among_snapshots(replay: Replay, ghost: Ghost, size: int) -> tuple[Path, Fills]:
    """Without orders: trades through the ghost's price, and those at it once all that was shown there has traded."""
    tape, shown_at = replay.tape, replay.timeline.snapshot_position
    prints = np.arange(*tape.count_at([ghost.start, ghost.stop]))
    prints = prints[tape.side[prints] != ghost.sign]
    margin, qty = ghost.sign * (ghost.price - tape.price[prints]), tape.qty[prints]
    at_price = (margin == 0) & (tape.side[prints] == -ghost.sign)
    position = np.union1d(shown_at[(shown_at > ghost.start) & (shown_at <= ghost.stop)], tape.position[prints])
    most = _most_at_price(replay, ghost, np.append(ghost.start, position))
    at_start, most = int(most[0]), np.where(np.isin(position, shown_at), most[1:], UNKNOWN)
    row, traded = np.searchsorted(position, tape.position[prints]), np.zeros(len(position), np.int64)
    traded[row[at_price]], most[row[margin > 0]] = qty[at_price], 0
    ahead, reached = _wait(at_start, np.zeros_like(traded), traded, most)
    fills = Fills(tape.position[prints], tape.price[prints], np.where(margin > 0, qty, reached[row]), 0 * qty)
    ahead = np.append(at_start, np.where(ahead > UNKNOWN // 2, UNKNOWN, ahead))
    moved = np.append(0, np.flatnonzero(np.diff(ahead)) + 1)
    return Path(np.append(ghost.start, position)[moved], ahead[moved], False), fills


def _most_at_price(replay: Replay, ghost: Ghost, position: Array) -> Array:
    """The shares that the latest snapshot shows at the ghost's price; UNKNOWN where it does not reach that far."""
    snapshots, timeline = replay.snapshots, replay.timeline
    if not snapshots.size or not snapshots.depth:
        return np.full(len(position), UNKNOWN)
    price, qty = snapshots.price[:, ghost.side], snapshots.qty[:, ghost.side]
    both = snapshots.qty[:, :, 0] > 0
    is_book = both.any(axis=1) & (snapshots.price[:, BID, 0] != snapshots.price[:, ASK, 0])
    reaches = (qty[:, -1] <= 0) | (ghost.sign * (ghost.price - price[:, -1]) >= 0)
    shown = np.where(is_book & reaches, (qty * (price == ghost.price)).sum(axis=1), UNKNOWN)
    return np.append(UNKNOWN, shown[timeline.snapshot])[np.searchsorted(timeline.snapshot_position, position, "right")]


def _wait(at_start: int, change: Array, traded: Array, most: Array) -> tuple[Array, Array]:
    """The shares ahead after each event at the ghost's price, and how much of what `traded` got past them."""
    ahead, reached = np.empty((2, len(change)), np.int64)
    _wait_in_line(at_start, change, traded, most, ahead, reached)
    return ahead, reached


@kernel
def _wait_in_line(now: int, change: Array, traded: Array, most: Array, ahead: Array, reached: Array) -> None:
    for i in range(len(change)):
        reached[i] = max(traded[i] - now, 0)
        now = max(min(now + change[i] - traded[i], most[i]), 0)
        ahead[i] = now
