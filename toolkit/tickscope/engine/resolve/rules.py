"""The rules that turn events into effects. Every venue quirk and unknown order is settled here."""

import numpy as np

from tickscope.engine.effects import ANONYMOUS, Cause, Outcome
from tickscope.engine.ladder import best_level, end_mark, next_occupied
from tickscope.engine.resolve.event_columns import Rows, level_of
from tickscope.engine.resolve.fast_path import run_plain
from tickscope.engine.resolve.live_book import (
    NONE,
    Live,
    absorb,
    emit,
    find,
    head,
    link,
    place,
    reduce,
    shares,
    take_from_head,
)
from tickscope.jit import Int, helper, inline, kernel
from tickscope.markets.cage import inside_cage
from tickscope.model import ASK, BID, Array, Kind, Side, flag


@kernel
def resolve(live: Live, rows: Rows, start: Int, stop: Int, effect_end: Array, outcome: Array) -> None:
    """Apply the events from `start` to `stop`. The caller has made room for all that they can do."""
    off_book = live.ladder.levels[len(live.ladder.levels) - 1]
    i = np.uint64(start)
    while True:
        if off_book["qty"] == 0 and not len(rows.caged):
            i = run_plain(live, rows, i, np.uint64(stop), effect_end)
        if i == stop:
            return
        kind = rows.kind[i]
        if kind == Kind.ADD:
            result = _add(live, rows, i)
        elif kind == Kind.CANCEL:
            result = _cancel(live, rows, i)
        elif kind == Kind.TRADE:
            result = _trade(live, rows, i)
        elif kind == Kind.MODIFY:
            result = _modify(live, rows, i)
        else:
            result = Outcome.OK
            if kind == Kind.CLEAR:
                _clear(live)
        if off_book["qty"] > 0 and not rows.flags[i] & flag.CONTINUES:
            _release(live, rows, i)
        outcome[i] = result.value
        i += np.uint64(1)
        effect_end[i] = live.counts["effects"]


@inline
def _add(live: Live, rows: Rows, i: Int) -> Outcome:
    if rows.qty[i] <= 0:
        return Outcome.BAD_SIZE
    level = level_of(rows, i, rows.side[i])
    if rows.flags[i] & (flag.MARKET | flag.OWN_BEST) or len(rows.caged):
        level = _entry_level(live, rows, i, level)
    if rows.id[i] == 0:
        if level != len(live.ladder.levels) - 1:
            emit(live, ANONYMOUS, level, rows.qty[i], 0, Cause.ADD.value)
        return Outcome.OK
    if shares(live, find(live, rows.id[i])):
        return Outcome.REPEATED_ID
    place(live, rows.id[i], i, level, rows.qty[i], Cause.ADD.value)
    if level == len(live.ladder.levels) - 1:
        link(live, live.counts["orders"] - 1)
    return Outcome.OK


@helper
def _entry_level(live: Live, rows: Rows, i: Int, level: Int) -> int:
    """Where an order goes that does not simply rest at its price."""
    off_book = len(live.ladder.levels) - 1
    if rows.flags[i] & flag.OWN_BEST:
        side = live.ladder.levels[level]["side"]
        best = best_level(live.ladder, side)
        return off_book if best == end_mark(live.ladder, side) else best
    if rows.flags[i] & flag.MARKET or (rows.caged[i] and not _inside_cage(live, rows.tick, level)):
        return off_book
    return level


@helper
def _inside_cage(live: Live, tick: int, level: Int) -> bool:
    levels = live.ladder.levels
    side = levels[level]["side"]
    own, opposite = levels[best_level(live.ladder, side)], levels[best_level(live.ladder, 1 - side)]
    return inside_cage(1 - 2 * side, levels[level]["price"], opposite["price"], own["price"], live.counts["last"], tick)


@helper
def _crosses(live: Live, level: Int) -> bool:
    """Whether an order at this level could trade with the other side."""
    row = live.ladder.levels[level]
    opposite = live.ladder.levels[best_level(live.ladder, 1 - row["side"])]
    return opposite["qty"] > 0 and (1 - 2 * row["side"]) * (row["price"] - opposite["price"]) >= 0


@helper
def _release(live: Live, rows: Rows, i: Int) -> None:
    """At the end of a step, put on the book those orders that no longer have to wait off it.

    A held order that would cross waits for its own trades, so that no step ends on a crossed book. One that has traded
    was let in, wherever the cage has moved since.
    """
    order = head(live, len(live.ladder.levels) - 1)
    while order != NONE:
        row = live.orders[order]
        event, qty = np.uint64(live.order_event[order]), row["qty"]
        if rows.flags[event] & (flag.MARKET | flag.OWN_BEST):
            level = level_of(rows, i, rows.side[event])
            free = rows.kind[i] == Kind.TRADE and (row["id"] == rows.buy_id[i] or row["id"] == rows.sell_id[i])
        else:
            level = level_of(rows, event, rows.side[event])
            admitted = qty < rows.qty[event] or _inside_cage(live, rows.tick, level)
            free = not rows.caged[i] or (admitted and not _crosses(live, level))
        if free and qty > 0:
            reduce(live, find(live, row["id"]), qty, Cause.RELEASE.value)
            place(live, row["id"], event, level, qty, Cause.RELEASE.value)
            order = head(live, len(live.ladder.levels) - 1)  # the cage may have moved, so start again
        else:
            order = live.links[order]["after"]


@inline
def _cancel(live: Live, rows: Rows, i: Int) -> Outcome:
    qty, flags = rows.qty[i], rows.flags[i]
    if qty < 0 or (qty == 0 and not flags & (flag.WHOLE | flag.REMAINS)):
        return Outcome.BAD_SIZE
    cause = Cause.FILL.value if flags & flag.EXECUTED else Cause.CANCEL.value
    order = find(live, rows.id[i])
    has = shares(live, order)
    if not has:
        return _cancel_anonymous(live, rows, i, order, cause)
    goes = has - qty if flags & flag.REMAINS else has if flags & flag.WHOLE else min(qty, has)
    if goes > 0:
        reduce(live, order, goes, cause)
    if qty > has:
        return Outcome.OVERFILL
    return Outcome.SHORT_CANCEL if flags & flag.WHOLE and 0 < qty < has else Outcome.OK


@helper
def _cancel_anonymous(live: Live, rows: Rows, i: Int, dissolved: Int, cause: int) -> Outcome:
    """Cancel from a level's anonymous volume, which takes both a price and the size that went."""
    levels = live.ladder.levels
    level = level_of(rows, i, rows.side[i])
    if dissolved != NONE and levels[live.orders[dissolved]["level"]]["anonymous"] > 0:
        level = np.int64(live.orders[dissolved]["level"])
    elif rows.side[i] == Side.NONE and levels[level]["anonymous"] == 0:
        level = level_of(rows, i, np.int8(Side.SELL.value))
    if levels[level]["price"] == 0 or rows.qty[i] == 0 or rows.flags[i] & flag.REMAINS:
        return Outcome.UNPLACED
    taken = absorb(live, level, rows.qty[i], cause)
    if dissolved != NONE or (rows.id[i] == 0 and taken == rows.qty[i]):
        return Outcome.OK
    return Outcome.ABSORBED if taken else Outcome.UNKNOWN


@inline
def _trade(live: Live, rows: Rows, i: Int) -> Outcome:
    qty = rows.qty[i]
    if qty <= 0:
        return Outcome.BAD_SIZE
    live.counts["last"] = live.ladder.levels[np.uint32(level_of(rows, i, rows.side[i]))]["price"]
    result = Outcome.OK
    if rows.flags[i] & flag.TAPE_ONLY:
        return result
    # The aggressor goes first, while the book still shows whether it crosses.
    side = np.int8(rows.side[i] | 1)
    for turn in range(2):
        aggressor = turn == 0 and rows.side[i] != Side.NONE
        order_id = rows.buy_id[i] if side > 0 else rows.sell_id[i]
        if not (aggressor and rows.remainders):
            order = find(live, order_id)
            has = shares(live, order)
            if not has:
                filled = _fill_unnamed(live, rows, i, side, order_id, order)
                result = result if filled == Outcome.OK else filled
            else:
                reduce(live, order, min(qty, has), Cause.FILL.value)
                result = Outcome.OVERFILL if qty > has else result
        side = np.int8(-side)
    return result


@helper
def _fill_unnamed(live: Live, rows: Rows, i: Int, side: Int, order_id: Int, dissolved: Int) -> Outcome:
    """Fill one side of a trade whose order is not on the book under its id."""
    ladder, left, cause = live.ladder, rows.qty[i], Cause.FILL.value
    aggressor, at_price = side == rows.side[i], level_of(rows, i, side)
    if dissolved != NONE:
        absorb(live, at_price if side == -rows.side[i] else np.int64(live.orders[dissolved]["level"]), left, cause)
        return Outcome.OK
    if aggressor and order_id != 0:
        return Outcome.UNKNOWN_AGGRESSOR
    # A resting order trades at its own price. An aggressor, or an order in an auction, may stand at a better one.
    level = at_price if side == -rows.side[i] else best_level(ladder, BID if side > 0 else ASK)
    if aggressor and not _crosses(live, level):
        return Outcome.OK
    while level <= at_price and left > 0:
        left -= take_from_head(live, level, left, cause) if order_id == 0 else absorb(live, level, left, cause)
        level = next_occupied(ladder, level + 1)
    if order_id == 0:
        return Outcome.UNKNOWN if left > 0 and side == -rows.side[i] else Outcome.OK
    return Outcome.ABSORBED if left < rows.qty[i] else Outcome.UNKNOWN


@helper
def _modify(live: Live, rows: Rows, i: Int) -> Outcome:
    """Set an order's price and size. It keeps its place only if the price stays and the size does not grow."""
    qty, level = rows.qty[i], level_of(rows, i, rows.side[i])
    if qty < 0:
        return Outcome.BAD_SIZE
    order, event, result = find(live, rows.id[i]), i, Outcome.UNKNOWN
    if shares(live, order):
        row = live.orders[order]
        event, result = np.uint64(live.order_event[order]), Outcome.OK
        stays = level == row["level"] and qty <= row["qty"]
        goes = row["qty"] - qty if stays else row["qty"]
        if goes > 0:
            executed = stays and rows.flags[i] & flag.EXECUTED != 0
            reduce(live, order, goes, Cause.FILL.value if executed else Cause.MODIFY.value)
        if stays:
            return result
    if qty > 0 and rows.id[i] != 0:
        place(live, rows.id[i], event, level, qty, Cause.MODIFY.value)
    return result


@helper
def _clear(live: Live) -> None:
    for level in range(len(live.ladder.levels)):
        if live.ladder.levels[level]["qty"] > 0:
            take_from_head(live, level, live.ladder.levels[level]["qty"], Cause.CLEAR.value)
