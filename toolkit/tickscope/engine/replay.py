"""A rebuilt day: its effects, and the folds that read them. Checks, analysis and views all start from here."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tickscope.engine.arrange import Repeats
from tickscope.engine.calls import INDICATED, Call, clear_ladder, fit_indications, shown_indications
from tickscope.engine.checkpoints import Checkpoints
from tickscope.engine.depth import Depth, fold_depth
from tickscope.engine.fills import RestingFills
from tickscope.engine.ladder import Ladder, level_number
from tickscope.engine.placement import Verdict
from tickscope.engine.queues import QueueIndex
from tickscope.engine.spans import Precision, Spans, anonymous_spans, degraded_spans
from tickscope.engine.start import Start
from tickscope.engine.tape import Tape, build_tape
from tickscope.engine.timeline import Timeline
from tickscope.engine.windows import Lag
from tickscope.markets import Indication, Phases, Rules, price_limits, rules_for
from tickscope.model import MISSING, SECOND, Array, Events, Feed, Instrument, Phase, Shape, Snapshots, flag


@dataclass(frozen=True, eq=False, repr=False)
class Replay:
    """Immutable. Prices are integers and times are wall-clock nanoseconds, as in the model; see `Timeline`."""

    feed: Feed
    """In replay order, without its repeats."""
    repeats: Repeats
    repairs: bool
    """Whether a level that fails a snapshot is set to it."""
    phases: Phases
    start: Start
    base: int
    """The snapshot that a late start begins from, or MISSING."""
    lag: Lag
    has_orders: bool
    """If not, each snapshot replaces the book and trades move only the last price and the volume."""
    prices: Array
    """The distinct prices, ascending."""
    effects: Array
    timeline: Timeline
    outcome: Array
    """The `Outcome` of each event."""
    order_event: Array
    """For each order number in the effects, the event that first published the order."""
    order_level: Array
    placements: Array
    """A `PLACEMENT` for each snapshot."""
    window: Array
    """(snapshots, 2): the least and the most events that each snapshot could follow."""
    differences: Array
    """A `DIFFERENCE` for each level that failed a snapshot."""

    @property
    def instrument(self) -> Instrument:
        return self.feed.instrument

    @property
    def events(self) -> Events:
        return self.feed.events

    @property
    def snapshots(self) -> Snapshots:
        return self.feed.snapshots

    @cached_property
    def rules(self) -> Rules:
        return rules_for(self.instrument)

    @cached_property
    def limits(self) -> tuple[int, int] | None:
        """The lowest and highest price allowed today, where known."""
        shown = self.snapshots.price[(self.snapshots.qty > 0) & (self.snapshots.price > 0)]
        return price_limits(self.instrument, (int(shown.min()), int(shown.max())) if len(shown) else None)

    @cached_property
    def tick(self) -> int:
        """The price step: the board's, or else the largest that fits every price of the day."""
        if self.rules.tick:
            return self.rules.tick_units(self.instrument)
        return int(np.gcd.reduce(self.prices)) or 1

    @cached_property
    def decimals(self) -> int:
        """How many decimals it takes to write a price."""
        return next(digits for digits in range(2, 19) if self.tick * 10**digits % self.instrument.scale == 0)

    @cached_property
    def tape(self) -> Tape:
        return build_tape(self.feed, self.timeline, self.placements, self.base)

    @cached_property
    def resting_fills(self) -> RestingFills:
        return RestingFills.build(self.tape, self.timeline.effect_end, self.effects, self.levels)

    @cached_property
    def queues(self) -> QueueIndex:
        return QueueIndex.build(self.effects, len(self.levels), len(self.order_event))

    @cached_property
    def levels(self) -> Array:
        """The `price` and `side` of each level number."""
        return Ladder.empty(self.prices).levels

    def level_at(self, side: int, price: int) -> int:
        """The number of the BID or ASK level at a price; MISSING if that price occurs nowhere in the day."""
        rank = int(np.searchsorted(self.prices, price))
        if rank == len(self.prices) or self.prices[rank] != price:
            return MISSING
        return int(level_number(len(self.prices), side, rank))

    @cached_property
    def _checkpoints(self) -> Checkpoints:
        return Checkpoints.build(self.prices, self.effects)

    def ladder(self, position: int) -> Ladder:
        """A new ladder at a position. `ladder.fold` moves it from there."""
        return self._checkpoints.ladder(self.timeline.effect_end[position])

    @cached_property
    def counted(self) -> bool:
        """Whether the snapshots are the book and give its order counts."""
        return not self.has_orders and bool((self.snapshots.orders > 0).any())

    def depth(self, positions: Array, levels: int) -> Depth:
        """The best `levels` of both sides at each of the ascending `positions`."""
        first = int(positions[0]) if len(positions) else 0
        start, stops = int(self.timeline.effect_end[first]), self.timeline.effect_end[positions]
        return fold_depth(self.ladder(first), self.effects, start, stops, levels, self.instrument.scale, self.counted)

    @cached_property
    def steps(self) -> Array:
        """The positions between steps, ascending from 0 to the last."""
        inside = np.zeros(self.timeline.size + 1, bool)
        inside[self.timeline.position_after(np.flatnonzero(self.events.has(flag.CONTINUES)))] = True
        inside[-1] = False
        return np.flatnonzero(~inside)

    @cached_property
    def trade_steps(self) -> Array:
        """The positions after the steps in which something traded."""
        steps = np.searchsorted(self.steps, self.tape.position)
        return self.steps[steps[np.diff(steps, prepend=-1) > 0]]

    def position_at(self, time: Array | int) -> Array:
        """The position that users see at a time, or at each of an array of times: never inside a step."""
        position = self.timeline.position_at(time)
        return self.steps[np.searchsorted(self.steps, position, "right") - 1]

    @cached_property
    def span(self) -> tuple[int, int]:
        """The first and last time at which anything happens, without the idle snapshots before and after hours."""
        times = [self.events.time[:0]]
        if self.events.size:
            times.append(self.timeline.time_at(self.timeline.position_after(np.array([0, self.events.size - 1]))))
        stamps = self.snapshots.time
        in_hours = ~np.isin(self.phases.at(stamps), (Phase.PRE_OPEN, Phase.CLOSED))
        times += [stamps[in_hours], self.tape.time[self.tape.qty > 0][-1:]]
        if len(self.effects):
            times.append(self.timeline.time_at(self.timeline.position_of_effect([0, len(self.effects) - 1])))
        known = np.concatenate(times if any(len(part) for part in times) else [stamps, [self.instrument.midnight]])
        return int(known.min()), int(known.max())

    @cached_property
    def _placed_books(self) -> Array:
        position = self.timeline.position_after(self.placements["after"] - 1)
        position[self.timeline.snapshot] = self.timeline.snapshot_position
        return np.maximum.accumulate(position)

    @cached_property
    def snapshot_position(self) -> Array:
        """The position of the state that each snapshot shows, after any repair."""
        position = self._placed_books.copy()
        position[self.indicated["snapshot"]] = self.indicated["position"]
        return np.maximum.accumulate(position)

    def reference_price(self, position: Any) -> Any:
        """The last price at a position or an array of them; before any trade the previous close, or else 0."""
        count = self.tape.count_at(position)
        last = self.tape.price[count - 1] if len(self.tape.price) else 0
        return last * (count > 0) + (self.instrument.prev_close or 0) * (count == 0)

    def _call(self) -> Call:
        return Call.build(self.rules.midpoint, self.rules.tick_units(self.instrument), len(self.prices))

    def indication(self, position: int) -> Indication:
        """What a call would clear at. Without orders it is what the last snapshot indicated."""
        if self.has_orders:
            return clear_ladder(self.ladder(position), self._call(), self.reference_price(position))
        count = np.searchsorted(self._placed_books, position, "right")
        latest = self.snapshots.take(slice(max(count - 1, 0), count))
        shown = shown_indications(latest)[latest.shapes() == Shape.INDICATION]
        return Indication(*shown[0].tolist()) if len(shown) else Indication(0, 0, 0)

    @cached_property
    def indicated(self) -> Array:
        """An `INDICATED` for each snapshot of a call, including those well inside one that show no cross."""
        snapshots, timeline, shapes = self.snapshots, self.timeline, self.snapshots.shapes()
        inside = self.phases.index_at(snapshots.time - 5 * SECOND) == self.phases.index_at(snapshots.time + 5 * SECOND)
        in_call = np.isin(self.phases.at(snapshots.time), (Phase.OPENING_AUCTION, Phase.CLOSING_AUCTION))
        sought = (shapes == Shape.INDICATION) | ((shapes == Shape.EMPTY) & in_call & inside)
        chosen = np.flatnonzero(sought & (np.arange(snapshots.size) > self.base) & self.has_orders)
        found = np.zeros(len(chosen), INDICATED)
        found["snapshot"], found["shown"] = chosen, shown_indications(snapshots)[chosen]
        if len(chosen):
            mended = np.append(0, timeline.snapshot_position)[np.searchsorted(timeline.snapshot, chosen)]
            windows = np.maximum(timeline.position_after(self.window[chosen] - 1), mended[:, None])
            windows = np.column_stack([windows, self.reference_price(windows[:, 0])])
            compared, ladder = 3 if snapshots.depth > 1 else 2, Ladder.empty(self.prices)
            fit_indications(ladder, self.effects, timeline.effect_end, self._call(), windows, compared, found)
        return found

    @cached_property
    def degraded(self) -> Spans:
        """Where the book may be wrong, because a snapshot disagreed."""
        return degraded_spans(self.placements["verdict"], self._placed_books, self.timeline.size)

    @cached_property
    def anonymous(self) -> Spans:
        """Where some level is known only as a total."""
        return anonymous_spans(self.effects, self.timeline)

    def known_until(self, position: Any, side: int) -> Any:
        """The first level of BID or ASK whose size is not known in full, at a position or an array of them.

        After a late start, snapshots push it outwards.
        """
        if self.start is Start.OPEN or not self.has_orders:
            return len(self.levels)
        positions, known = self._horizons
        return known[np.searchsorted(positions, position, "right"), side]

    @cached_property
    def _horizons(self) -> tuple[Array, Array]:
        placed = self.placements["verdict"] != Verdict.SKIPPED
        return self._placed_books[placed], np.insert(self.placements["known"][placed], 0, 0, axis=0)

    def precision(self, position: int) -> Precision:
        if not self.has_orders:
            return Precision.SNAPSHOTS if self.snapshots.size else Precision.TRADES
        if self.base != MISSING and position < self._placed_books[self.base]:
            return Precision.SNAPSHOTS
        return Precision.LEVELS if self.anonymous.holds(position) else Precision.ORDERS

    @cached_property
    def compared(self) -> Array:
        """Which snapshots were compared with the rebuilt states."""
        return self.placements["verdict"] >= int(Verdict.MATCHED)

    @cached_property
    def mismatched(self) -> Array:
        """Which snapshots agreed with no rebuilt state."""
        return self.placements["verdict"] == Verdict.MISMATCHED

    @cached_property
    def digest(self) -> str:
        """SHA-256 of all that the replay did, and when; the same on any machine and from any layout's files."""
        effects, tape = self.effects, self.tape
        levels = self.levels.take(effects["level"])
        ids = np.append(self.events.id[self.order_event], 0)[effects["order"]]
        times = np.repeat(self.timeline.clock, np.diff(self.timeline.effect_end))
        digest = hashlib.sha256()
        for values in (times, levels["side"], levels["price"], ids, effects["change"], effects["cause"]):
            digest.update(np.ascontiguousarray(values, "<i8").data)
        for values in (tape.time, tape.price, tape.qty, tape.side):
            digest.update(np.ascontiguousarray(values, "<i8").data)
        return digest.hexdigest()
