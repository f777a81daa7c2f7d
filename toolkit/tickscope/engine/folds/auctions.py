"""Call auctions in a replay: what a ladder would clear at, and where the exchange's indications fit."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tickscope.engine.align.placement import Alignment
from tickscope.engine.folds.effect_log import EffectLog
from tickscope.engine.folds.tape import Tape
from tickscope.engine.ladder import OFF_BOOK, Ladder, best_level, end_mark, fold, next_occupied
from tickscope.engine.market_day import MarketDay
from tickscope.engine.timeline import Timeline
from tickscope.jit import Int, Record, helper, inline, kernel
from tickscope.markets import Indication, indication
from tickscope.model import ASK, BID, SECOND, Array, Feed, Ints, Phase, Shape, Snapshots

INDICATED = np.dtype([("snapshot", "i8"), ("position", "i8"), ("shown", "i8", 3), ("rebuilt", "i8", 3)])
"""An auction snapshot, where it fits best, and price, volume and surplus as it shows them and as rebuilt there."""


@dataclass(frozen=True, eq=False, repr=False)
class Auctions:
    _feed: Feed
    _has_orders: bool
    _market: MarketDay
    _log: EffectLog
    _timeline: Timeline
    _alignment: Alignment
    _tape: Tape

    def reference_price(self, position: Ints) -> Ints:
        """The last price at a position or an array of them; before any trade the previous close, or else 0."""
        count = self._tape.count_at(position)
        last = self._tape.price[count - 1] if len(self._tape.price) else 0
        return last * (count > 0) + (self._feed.instrument.prev_close or 0) * (count == 0)

    def indication(self, position: int) -> Indication:
        """What a call would clear at. Without orders it is what the last snapshot indicated."""
        if self._has_orders:
            ladder = self._log.ladder(int(self._timeline.effect_end[position]))
            return _clear_ladder(ladder, self._call(), self.reference_price(position))
        count = np.searchsorted(self._alignment.book_position, position, "right")
        latest = self._feed.snapshots.take(slice(max(count - 1, 0), count))
        shown = shown_indications(latest)[latest.shapes() == Shape.INDICATION]
        return Indication(*shown[0].tolist()) if len(shown) else Indication(0, 0, 0)

    def indications(self, positions: Array) -> Array:
        """(n, 3): the price, volume and surplus that the rebuilt book would clear at, at ascending positions."""
        found, stops = np.empty((len(positions), 3), np.int64), self._timeline.effect_end[positions].astype(np.int64)
        references = self.reference_price(positions).astype(np.int64)
        _clear_each(self._log.ladder(0), self._log.effects, stops, self._call(), references, found)
        return found

    @cached_property
    def indicated(self) -> Array:
        """An `INDICATED` for each snapshot of a call, including those well inside one that show no cross."""
        snapshots, timeline, phases = self._feed.snapshots, self._timeline, self._market.phases
        shapes, time = snapshots.shapes(), snapshots.time
        well_inside = phases.index_at(time - 5 * SECOND) == phases.index_at(time + 5 * SECOND)
        in_call = np.isin(phases.at(time), [phase for phase in Phase if phase.is_call and phase is not Phase.HALT])
        sought = (shapes == Shape.INDICATION) | ((shapes == Shape.EMPTY) & in_call & well_inside)
        chosen = np.flatnonzero(sought & (np.arange(snapshots.size) > self._alignment.base) & self._has_orders)
        found = np.zeros(len(chosen), INDICATED)
        found["snapshot"], found["shown"] = chosen, shown_indications(snapshots)[chosen]
        if len(chosen):
            last_repair = np.append(0, timeline.snapshot_position)[np.searchsorted(timeline.snapshot, chosen)]
            windows = np.maximum(timeline.position_after(self._alignment.window[chosen] - 1), last_repair[:, None])
            windows = np.column_stack([windows, self.reference_price(windows[:, 0])])
            compared = 3 if snapshots.depth > 1 else 2  # the surplus stands at level 2
            ladder, effects = self._log.ladder(0), self._log.effects
            fit_indications(ladder, effects, timeline.effect_end, self._call(), windows, compared, found)
        return found

    def _call(self) -> "_Clearing":
        rules = self._market.rules
        return _Clearing.build(rules.midpoint, rules.tick_units(self._feed.instrument), len(self._log.prices))


class _Clearing(NamedTuple):
    """A venue's tie-break, and room to gather a ladder's crossed levels."""

    midpoint: bool
    tick: int
    prices: Array
    buys: Array
    sells: Array
    bids: Array

    @classmethod
    def build(cls, midpoint: bool, tick: int, prices: int) -> "_Clearing":
        return cls(midpoint, tick, *np.empty((4, prices), np.int64))


@kernel
def _clear_ladder(ladder: Ladder, call: _Clearing, reference: int) -> Indication:
    """The auction that this ladder would give. Only the prices between the best ask and the best bid matter."""
    levels, mirror = ladder.levels, len(ladder.levels) - 3  # the bid and the ask level of one price add up to this
    bid, ask = best_level(ladder, BID), best_level(ladder, ASK)
    waiting = 0  # first list the bids that cross, best first
    while bid <= mirror - ask and levels[bid]["qty"] > 0:
        call.bids[waiting] = bid
        waiting += 1
        bid = next_occupied(ladder, bid + 1)
    count = 0  # then merge them, worst first, with the asks, to give ascending prices
    while waiting > 0:
        level = min(ask, mirror - call.bids[waiting - 1])
        call.prices[count], call.buys[count] = levels[level]["price"], levels[mirror - level]["qty"]
        call.sells[count] = levels[level]["qty"]
        count += 1
        waiting -= level == mirror - call.bids[waiting - 1]
        if level == ask:
            ask = next_occupied(ladder, ask + 1)
    return indication(call.prices[:count], call.buys[:count], call.sells[:count], call.midpoint, reference, call.tick)


@kernel
def _clear_each(ladder: Ladder, effects: Array, stops: Array, call: _Clearing, references: Array, found: Array) -> None:
    """Move an empty ladder through ascending counts of effects, and clear it at each."""
    folded = np.int64(0)
    for k in range(len(stops)):
        fold(ladder, effects, folded, stops[k])
        folded = stops[k]
        found[k, 0], found[k, 1], found[k, 2] = _clear_ladder(ladder, call, references[k])


def shown_indications(snapshots: Snapshots) -> Array:
    """(n, 3): price, volume and surplus as each snapshot would state them, if it is an indication or empty."""
    if not snapshots.depth:
        return np.zeros((snapshots.size, 3), np.int64)
    volume = snapshots.qty[:, BID, 0]
    surplus = snapshots.qty[:, BID, 1] - snapshots.qty[:, ASK, 1] if snapshots.depth > 1 else np.zeros_like(volume)
    return np.column_stack([snapshots.price[:, BID, 0] * (volume > 0), volume, surplus])


@inline
def _reaches_across(ladder: Ladder, level: int) -> bool:
    """Whether a level's price meets the other side, so that a change to it can change the auction."""
    side = ladder.levels[level]["side"]
    return side != OFF_BOOK and len(ladder.levels) - 3 - level >= best_level(ladder, 1 - side)


@inline
def _weight(level: Record, price: int) -> int:
    """What each share of a level adds to the surplus of buyers at a price."""
    sign = 1 - 2 * level["side"]
    return sign if level["side"] != OFF_BOOK and sign * (level["price"] - price) >= 0 else 0


@inline
def _surplus_at(ladder: Ladder, price: int) -> int:
    surplus = 0
    for side in range(2):
        level = best_level(ladder, side)
        while level != end_mark(ladder, side) and _weight(ladder.levels[level], price):
            surplus += (1 - 2 * side) * ladder.levels[level]["qty"]
            level = next_occupied(ladder, level + 1)
    return surplus


@kernel
def fit_indications(
    ladder: Ladder, effects: Array, effect_end: Array, call: _Clearing, windows: Array, compared: int, found: Array
) -> None:
    """Fill in each `INDICATED` from the earliest position that is closest on the first `compared` of its values.

    A row of `windows` gives the first and last position to try, and the reference price. The ladder starts empty.
    """
    folded = np.int64(0)
    for k in range(len(found)):
        for quick in (True, False):
            if quick and not (compared > 2 and found[k]["shown"][1] > 0):
                continue
            fold(ladder, effects, folded, np.int64(effect_end[windows[k, 0]]))
            folded, exact = _fit(ladder, effects, effect_end, call, windows[k], compared, found[k], quick)
            if exact:
                break


@helper
def _fit(
    ladder: Ladder,
    effects: Array,
    effect_end: Array,
    call: _Clearing,
    window: Array,
    compared: int,
    found: Record,
    quick: bool,
) -> tuple[Int, bool]:
    """Search a window from its start. Returns how many effects the ladder then holds, and whether the fit is exact.

    A `quick` search tries only the positions that could be exact: where the shown price leaves the shown surplus.
    """
    shown, least, folded = found["shown"], np.inf, np.int64(effect_end[window[0]])
    surplus = _surplus_at(ladder, shown[0])
    for position in range(window[0], window[1] + 1):
        before, folded = folded, np.int64(effect_end[position])
        fold(ladder, effects, before, folded)
        for i in range(before, folded):
            surplus += effects[i]["change"] * _weight(ladder.levels[effects[i]["level"]], shown[0])
        if quick and surplus != shown[2]:
            continue
        if least < np.inf and folded == before + 1 and not _reaches_across(ladder, effects[before]["level"]):
            continue  # the auction is as it was at the position before
        ours = _clear_ladder(ladder, call, window[2])
        shares = abs(ours.volume - shown[1]) + (abs(ours.surplus - shown[2]) if compared > 2 else 0)
        distance = 1e15 * (ours.price != shown[0]) + shares  # a wrong price outweighs any size
        if distance < least:
            least, found["position"], rebuilt = distance, position, found["rebuilt"]
            rebuilt[0], rebuilt[1], rebuilt[2] = ours
            if least == 0:
                break
    return folded, least == 0
