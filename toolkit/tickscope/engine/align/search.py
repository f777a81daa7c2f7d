"""Place each snapshot among the rebuilt states by its content, and record how it differs from the closest."""

from typing import Any, NamedTuple

import numpy as np

from tickscope.engine.align.placement import Verdict
from tickscope.engine.align.snapshot_levels import LAST_PRICE, TOTALS, TRADES, VOLUME, Shown, compare
from tickscope.engine.effects import Outcome
from tickscope.engine.ladder import Ladder, apply, first_level
from tickscope.jit import helper, kernel
from tickscope.model import ASK, BID, MISSING, Array, flag

_PROGRESS = ("snapshot", "after", "folded", "floor", "traded", "scanned", "differences", "mend_from")
_SETTLING = ("sure", "settled", "seen", "agreeing")
_CARRIED = ("trades", "volume", "agreed_trades", "agreed_volume", "last_price", "last_traded")
STATE = np.dtype([(name, "i8") for name in _PROGRESS + _SETTLING + _CARRIED], align=True)
SIDE_STATE = np.dtype(
    [(name, "i8") for name in ("total", "gap", "known", "agreed", "shown", "unplaced", "misled")], align=True
)
"""`known` is the first level whose size the events cannot tell, `agreed` the first that the last snapshot did not
confirm, and `shown` the first that it did not show. `unplaced` counts cancels that named no price. After a late start
those can leave a best level standing that has gone, and an order that takes its side's best price goes astray; `misled`
is how many more snapshots cannot fault the side for that."""


class Stream(NamedTuple):
    """What the resolver made of the events, and the trades among them."""

    effect_end: Array
    outcome: Array
    flags: Array
    side: Array
    trade_event: Array
    volume: Array
    """Shares traded after each number of trades."""
    last_price: Array
    """The last price after each number of trades."""


class Aligner(NamedTuple):
    state: Any
    sides: Array
    ladder: Ladder
    placements: Array
    differences: Array
    exact: bool
    """Whether each snapshot has only one place, so that what it shows can be relied on at once."""
    depth_limited: bool
    repairs: bool


# A candidate's distance from a snapshot is one number, in which each kind of difference outweighs all that follow.
_FAULT, _SHARE, _UNKNOWABLE, _TOTALS = 1 << 52, 1 << 14, 4, 1
_MOST_SHARES, _FAR = 1 << 32, 1 << 62
_SETTLE_AFTER, _SETTLE_WITHIN = 3, 30
"""After a late start, checking begins once this many snapshots in a row have agreed, or this many have passed."""


@kernel
def align(a: Aligner, shown: Shown, stream: Stream, effects: Array, resolved: int) -> None:
    """Place snapshots until one needs more events resolved, more room for differences, or the book mended."""
    state = a.state
    while state["snapshot"] < len(shown.first) and state["mend_from"] == MISSING:
        k = state["snapshot"]
        if shown.first[k] != MISSING:
            if shown.last[k] > resolved or state["differences"] + len(a.ladder.levels) > len(a.differences):
                return
            first, last = max(shown.first[k], state["after"]), max(shown.last[k], state["after"])
            for i in range(state["scanned"], last):
                if stream.outcome[i] == Outcome.UNPLACED:
                    a.sides[BID]["unplaced"] += stream.side[i] >= 0
                    a.sides[ASK]["unplaced"] += stream.side[i] <= 0
                elif stream.flags[i] & flag.OWN_BEST:
                    own = a.sides[ASK if stream.side[i] < 0 else BID]
                    if own["unplaced"] and own["known"] < len(a.ladder.levels):
                        own["misled"] = 2  # it is in this snapshot's window, so it may show only in the next
            state["scanned"] = max(state["scanned"], last)
            best, least = _closest(a, shown, stream, effects, k, first, last)
            if least < _FAULT or a.exact or not (shown.cut_off[k] or _inside_guess(stream.flags, best)):
                _move(a, stream, effects, best)
                _record(a, shown, stream, k)
            else:
                _move(a, stream, effects, first)
        state["snapshot"] += 1


@helper
def _inside_guess(flags: Array, after: int) -> bool:
    """Whether the true state may be one that the inferred order of a stamp never passes through."""
    before = after > 0 and flags[after - 1] & flag.GUESSED != 0
    return before or (after < len(flags) and flags[after] & flag.GUESSED != 0)


@helper
def _closest(
    a: Aligner, shown: Shown, stream: Stream, effects: Array, k: int, first: int, last: int
) -> tuple[int, int]:
    """The earliest of the closest candidates. A first, cheap pass looks only for one that agrees."""
    best, least = last, _FAULT
    for cheap in (True, False):
        after = first
        while after <= last and least != 0:
            _move(a, stream, effects, after)
            trades, volume, last_price = _counter_changes(a.state, shown.counters, stream, k)
            if cheap and a.state["settled"] and (trades or volume):
                # Only a trade can change that.
                traded = a.state["traded"]
                after = 1 + (stream.trade_event[traded] if traded < len(stream.trade_event) else last)
                continue
            distance = _distance(a, shown, k, trades, volume, last_price, least)
            mid_step = after > 0 and stream.flags[after - 1] & flag.CONTINUES != 0
            if distance < least and (distance < _FAULT or not mid_step):
                best, least = after, distance
            after += 1
        if least < _FAULT:
            break
        least = _FAR
    return best, least


@helper
def _move(a: Aligner, stream: Stream, effects: Array, after: int) -> None:
    state = a.state
    target = max(stream.effect_end[after], state["floor"])
    sign = 1 if target >= state["folded"] else -1
    for i in range(np.uint64(min(target, state["folded"])), np.uint64(max(target, state["folded"]))):
        effect = effects[i]
        apply(a.ladder, effect, sign)
        a.sides[np.uint32(a.ladder.levels[np.uint32(effect["level"])]["side"])]["total"] += sign * effect["change"]
    traded = state["traded"]
    while traded < len(stream.trade_event) and stream.trade_event[traded] < after:
        traded += 1
    while traded > 0 and stream.trade_event[traded - 1] >= after:
        traded -= 1
    state["after"], state["folded"], state["traded"] = after, target, traded


@helper
def _counter_changes(state: Any, counters: Array, stream: Stream, k: int) -> tuple[int, int, int]:
    """How trade count and volume differ beyond the carried offsets, and the last price to compare with.

    What a failed snapshot carried forward is dropped again if the counters go back to how they last agreed.
    """
    traded = state["traded"]
    trades, volume = _offsets(state, counters, stream, k)
    if trades == state["agreed_trades"] and volume == state["agreed_volume"]:
        trades = volume = 0
    else:
        trades, volume = trades - state["trades"], volume - state["volume"]
    last_price = stream.last_price[traded]
    if traded == state["last_traded"] and counters[k, LAST_PRICE] != last_price:
        last_price = state["last_price"]
    return trades, volume, last_price


@helper
def _offsets(state: Any, counters: Array, stream: Stream, k: int) -> tuple[int, int]:
    """By how much the snapshot's trade count and volume exceed the rebuilt ones."""
    trades, volume = counters[k, TRADES], counters[k, VOLUME]
    return (
        state["trades"] if trades == MISSING else trades - state["traded"],
        state["volume"] if volume == MISSING else volume - stream.volume[state["traded"]],
    )


@helper
def _distance(a: Aligner, shown: Shown, k: int, trades: int, volume: int, last_price: int, bound: int) -> int:
    """How far the aligner's state is from snapshot `k`; any value from `bound` up once that is certain.

    `trades`, `volume` and `last_price` are the state's `_counter_changes`.
    """
    last_differs = int(MISSING != shown.counters[k, LAST_PRICE] != last_price)
    if a.state["settled"]:
        distance = (int(trades != 0) + int(volume != 0) + last_differs) * _FAULT + min(
            abs(volume), _MOST_SHARES
        ) * _SHARE
    else:
        # The offsets are still a guess, and only break ties.
        distance = last_differs * _UNKNOWABLE + int(trades != 0 or volume != 0) * _TOTALS
    totals_differ = False
    for side in range(2):
        if distance >= bound:
            return distance
        start = a.state["differences"]
        for i in range(start, min(compare(a.ladder, shown, k, side, False, a.differences, start), start + 256)):
            found = a.differences[i]
            shares = min(abs(found["expected"] - found["actual"]), _MOST_SHARES)
            distance += _FAULT + shares * _SHARE if _is_fault(a, found) else _UNKNOWABLE
        total = shown.counters[k, TOTALS + side]
        gap = total - a.sides[side]["total"]
        totals_differ |= total != MISSING and gap != 0 and gap != a.sides[side]["gap"]
    return distance + _TOTALS * totals_differ


@helper
def _is_fault(a: Aligner, found: Any) -> bool:
    """Whether the events should have told this level's size."""
    side = a.sides[a.ladder.levels[found["level"]]["side"]]
    return found["level"] < side["known"] and not side["misled"] and not _lost_anonymous(a, found)


@helper
def _lost_anonymous(a: Aligner, found: Any) -> bool:
    """Whether a cancel that named no price can explain the difference."""
    row = a.ladder.levels[found["level"]]
    return a.sides[row["side"]]["unplaced"] > 0 and 0 < found["actual"] - found["expected"] <= row["anonymous"]


@helper
def _record(a: Aligner, shown: Shown, stream: Stream, k: int) -> None:
    """Write down how snapshot `k` differs from the aligner's state, and carry forward what it taught."""
    state, placed = a.state, a.placements[k]
    trades, volume, last_price = _counter_changes(state, shown.counters, stream, k)
    last_differs = MISSING != shown.counters[k, LAST_PRICE] != last_price
    differs = trades != 0 or volume != 0 or last_differs
    fault, start, exact = differs, state["differences"], a.exact or (state["sure"] and state["seen"] == 0)
    for side in range(2):
        begin = state["differences"]
        state["differences"] = compare(a.ladder, shown, k, side, False, a.differences, begin)
        depth, this = shown.level.shape[2], a.sides[side]
        reach = deepest = shown.level[k, side, depth - 1] + 1 if depth else first_level(a.ladder, side)
        for i in range(begin, state["differences"]):
            found = a.differences[i]
            found["fault"] = _is_fault(a, found)
            fault |= found["fault"]
            differs |= found["level"] < this["shown"] and not _lost_anonymous(a, found)
            if a.repairs or not found["fault"]:
                state["mend_from"] = start
            # A snapshot placed a little off teaches a wrong size, so a level is known only once it has agreed.
            if not found["fault"] and not exact:
                reach = min(reach, found["level"])
                if this["known"] < len(a.ladder.levels):
                    this["known"] = min(this["known"], reach)
        # Agreeing once can be luck, since the snapshot was placed where it agrees.
        twice, this["agreed"] = reach if exact else min(reach, this["agreed"]), reach
        if exact or state["settled"]:
            this["known"] = reach if a.depth_limited else max(this["known"], twice)
        placed["known"][side], this["shown"] = this["known"], deepest
        this["misled"] = max(this["misled"] - 1, 0)
        total = shown.counters[k, TOTALS + side]
        this["gap"] = total - this["total"] if total != MISSING else 0

    state["trades"], state["volume"] = _offsets(state, shown.counters, stream, k)
    if not state["settled"] or (trades == 0 and volume == 0):
        state["agreed_trades"], state["agreed_volume"] = state["trades"], state["volume"]
    if last_differs:
        state["last_price"], state["last_traded"] = shown.counters[k, LAST_PRICE], state["traded"]
    placed["after"], placed["last_price"] = state["after"], last_price
    placed["trades_offset"], placed["volume_offset"] = state["trades"], state["volume"]
    placed["bid_gap"], placed["ask_gap"] = a.sides[BID]["gap"], a.sides[ASK]["gap"]
    if state["settled"]:
        placed["verdict"] = Verdict.MISMATCHED.value if fault else Verdict.MATCHED.value
        placed["trades_change"], placed["volume_change"], placed["last_differs"] = trades, volume, last_differs
    else:
        placed["verdict"] = Verdict.TAKEN.value
        state["agreeing"] = 0 if differs else state["agreeing"] + (state["seen"] > 0)
        state["settled"] = exact or state["agreeing"] >= _SETTLE_AFTER or state["seen"] >= _SETTLE_WITHIN
    state["seen"] += 1
