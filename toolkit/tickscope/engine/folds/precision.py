"""Which stretches of a day can be trusted, and how finely."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np

from tickscope.engine.align.placement import Alignment, Verdict
from tickscope.engine.align.start import Start
from tickscope.engine.effects import ANONYMOUS, Cause, Outcome
from tickscope.engine.folds.effect_log import EffectLog
from tickscope.engine.folds.tape import Tape
from tickscope.engine.ladder import Ladder, apply, best_level
from tickscope.engine.market_day import MarketDay
from tickscope.engine.timeline import Timeline
from tickscope.jit import kernel
from tickscope.model import ASK, BID, MISSING, SECOND, Array, Feed, Ints, Kind, Ordering, Phase, flag
from tickscope.model.columns import count_up_to


class Precision(StrEnum):
    ORDERS = "order by order"
    LEVELS = "level totals"
    SNAPSHOTS = "snapshots only"
    TRADES = "trades only"


class Spans(NamedTuple):
    """Ascending, separate ranges of positions, each from `start` up to but not including `stop`."""

    start: Array
    stop: Array

    @classmethod
    def merged(cls, start: Array, stop: Array) -> "Spans":
        """Join ranges, given by ascending start, where they touch."""
        stop = np.maximum.accumulate(stop)
        opens = np.append(True, start[1:] > stop[:-1])[: len(start)]
        return cls(start[opens], stop[np.roll(opens, -1)])

    @overload
    def holds(self, position: int) -> bool: ...
    @overload
    def holds(self, position: Array) -> Array: ...
    def holds(self, position: Ints) -> bool | Array:
        """Whether a position, or each of an array of positions, lies in one of the ranges."""
        return count_up_to(self.start, position) > count_up_to(self.stop, position)

    @overload
    def overlaps(self, start: int, stop: int) -> bool: ...
    @overload
    def overlaps(self, start: Array, stop: Array) -> Array: ...
    def overlaps(self, start: Ints, stop: Ints) -> bool | Array:
        """Whether any position from `start` to `stop`, both included, lies in one of the ranges."""
        return count_up_to(self.start, stop) > count_up_to(self.stop, start)


class Crossing(NamedTuple):
    """Positions of continuous trading, from `start` up to `stop`, at which the best bid is not below the best offer."""

    start: int
    stop: int
    impossible: bool
    """False where it may be a call auction that the feed did not announce."""


@dataclass(frozen=True, eq=False, repr=False)
class Trust:
    _feed: Feed
    _rebuilt: bool
    _market: MarketDay
    _log: EffectLog
    _timeline: Timeline
    _alignment: Alignment
    _tape: Tape

    @cached_property
    def degraded(self) -> Spans:
        """Where the book may be wrong, because a snapshot disagreed, or is wrong, because it cannot be true."""
        impossible = np.array([(run.start, run.stop) for run in self.crossed if run.impossible], np.int64)
        doubted = (self.around_mismatches, self.stale_levels, self.after_gaps)
        spans = np.concatenate([*map(np.column_stack, doubted), impossible.reshape(-1, 2)])
        return Spans.merged(*spans[np.argsort(spans[:, 0], kind="stable")].T)

    @cached_property
    def stale_levels(self) -> Spans:
        """For each level that a level feed left crossed and the replay removed: from its last update until then."""
        timeline, effects = self._timeline, self._log.effects
        mended = timeline.position_after(np.flatnonzero(self._log.outcome == int(Outcome.UNCROSSED)))
        if not len(mended):
            return Spans(mended, mended)
        repairs = np.flatnonzero(effects["cause"] == Cause.REPAIR)
        repairs = repairs[np.isin(timeline.position_of_effect(repairs), mended)]
        by_level = np.argsort(effects["level"], kind="stable")
        last_update = by_level[np.argsort(by_level)[repairs] - 1]
        order = np.argsort(last_update)
        updated, removed = (timeline.position_of_effect(numbers[order]) for numbers in (last_update, repairs))
        message_ends = timeline.position_after(np.flatnonzero(~self._feed.events.has(flag.CONTINUES)))
        return Spans.merged(message_ends[np.searchsorted(message_ends, updated)] + 1, removed + 1)

    @cached_property
    def after_gaps(self) -> Spans:
        """In a level feed a lost update can leave any level wrong, until the feed states the whole book again."""
        events, timeline = self._feed.events, self._timeline
        gaps = self._feed.gaps if self._of_level_updates else ()
        start = np.sort(timeline.position_at(np.array([gap.start for gap in gaps], np.int64))) + 1
        clears = np.append(timeline.position_after(np.flatnonzero(events.of(Kind.CLEAR))), timeline.size + 1)
        return Spans.merged(start, clears[np.searchsorted(clears, start)])

    @cached_property
    def _of_level_updates(self) -> bool:
        return bool(self._feed.events.of(Kind.LEVEL).any())

    @cached_property
    def around_mismatches(self) -> Spans:
        """From the last snapshot that agreed before each mismatch to the first that agrees after it."""
        verdict = self._alignment.placements["verdict"]
        placed = verdict != Verdict.SKIPPED
        position = np.concatenate([[-1], self._alignment.book_position[placed], [self._timeline.size + 1]])
        failed = np.flatnonzero(verdict[placed] == Verdict.MISMATCHED) + 1
        before, at, after = position[failed - 1], position[failed], position[failed + 1]
        return Spans.merged(np.minimum(before + 1, at), np.maximum(after, at + 1))

    @cached_property
    def crossed(self) -> list[Crossing]:
        """Each run of time stamps in continuous trading that end with the book crossed."""
        timeline, lag = self._timeline, self._alignment.lag.seconds
        if not len(self._log.effects):
            return []
        stamp_ends = np.append(np.flatnonzero(timeline.clock[1:] > timeline.clock[:-1]) + 1, timeline.size)
        crossed = np.empty(len(stamp_ends), bool)
        # After a late start, anonymous volume may have left without our knowing.
        doubt_anonymous = self._rebuilt and self._alignment.start is not Start.OPEN and not self._of_level_updates
        ladder = Ladder.empty(self._log.prices)
        _find_crossed(ladder, self._log.effects, timeline.effect_end[stamp_ends], doubt_anonymous, crossed)
        stamps = np.flatnonzero(crossed)
        for seconds in {0, lag + int(np.sign(lag))}:  # where two clocks differ, either could be the right one
            time = timeline.clock[stamp_ends[stamps] - 1] - seconds * SECOND
            stamps = stamps[self._market.phases.at(time) == Phase.CONTINUOUS]
        if not len(stamps):
            return []
        mid_step = timeline.position_after(np.flatnonzero(self._feed.events.has(flag.CONTINUES)))
        stamps = stamps[~np.isin(stamp_ends[stamps], mid_step)]
        runs, ends = Spans.merged(stamps, stamps + 1), np.append(stamp_ends, timeline.size + 1).tolist()
        return [self._crossing(ends[first], ends[stop - 1], ends[stop]) for first, stop in zip(*runs, strict=True)]

    def _crossing(self, start: int, last: int, stop: int) -> Crossing:
        """Nothing trades during a call, and it ends in trades without an aggressor."""
        begun, ending, ended = self._tape.count_at(np.array([start, last, stop]))
        aggressor = self._tape.side
        trades_go_on = aggressor[begun:ending].any() if self._states_aggressors else begun < ending
        ends_in_auction = ending < ended and aggressor[ending] == 0 and self._states_aggressors
        phases_unknown = self._feed.ordering is Ordering.FILE and self._market.rules.window is None
        phases_unknown &= not self._of_level_updates
        return Crossing(start, stop, bool(trades_go_on or not (ends_in_auction or phases_unknown)))

    @cached_property
    def _states_aggressors(self) -> bool:
        return bool(self._tape.side.any())

    @cached_property
    def anonymous(self) -> Spans:
        """Where some level is known only as a total."""
        effects, timeline = self._log.effects, self._timeline
        numbers = np.flatnonzero(effects["order"] == ANONYMOUS)
        holding = np.cumsum(effects["change"][numbers]) > 0
        position = np.append(timeline.position_of_effect(numbers), timeline.size + 1)
        flips = np.diff(holding.astype(np.int8), prepend=0, append=0)
        return Spans.merged(position[flips > 0], position[flips < 0])

    def known_until(self, position: Ints, side: int) -> Ints:
        """The first level of BID or ASK whose size is not known in full, at a position or an array of them.

        After a late start, snapshots push it outwards.
        """
        positions, first_unknown = self._known_after_snapshots
        return first_unknown[count_up_to(positions, position), side]

    @cached_property
    def _known_after_snapshots(self) -> tuple[Array, Array]:
        if self._alignment.start is Start.OPEN or not self._rebuilt:
            return np.empty(0, np.int64), np.full((1, 2), len(self._log.levels))
        placements = self._alignment.placements
        placed = placements["verdict"] != Verdict.SKIPPED
        return self._alignment.book_position[placed], np.insert(placements["known"][placed], 0, 0, axis=0)

    def precision(self, position: int) -> Precision:
        base = self._alignment.base
        if not self._rebuilt:
            return Precision.SNAPSHOTS if self._feed.snapshots.size else Precision.TRADES
        if base != MISSING and position < self._alignment.book_position[base]:
            return Precision.SNAPSHOTS
        by_order = len(self._log.order_event) and not self.anonymous.holds(position)
        return Precision.ORDERS if by_order else Precision.LEVELS

    @cached_property
    def snapshots_count_orders(self) -> bool:
        """Whether the snapshots are the book and give its order counts, which then hold even for anonymous volume."""
        return not self._rebuilt and bool((self._feed.snapshots.orders > 0).any())


@kernel
def _find_crossed(ladder: Ladder, effects: Array, stops: Array, doubt_anonymous: bool, crossed: Array) -> None:
    """Mark each of the ascending `stops`, which count effects, at which the book is crossed."""
    done = 0
    for row in range(len(stops)):
        for i in range(done, stops[row]):
            apply(ladder, effects[i], 1)
        done = stops[row]
        bid, ask = ladder.levels[best_level(ladder, BID)], ladder.levels[best_level(ladder, ASK)]
        doubtful = doubt_anonymous and (bid["anonymous"] > 0 or ask["anonymous"] > 0)
        crossed[row] = bid["qty"] > 0 and ask["qty"] > 0 and bid["price"] >= ask["price"] and not doubtful
