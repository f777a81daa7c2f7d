"""A rebuilt day. Checks, analysis and views all start from here."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Concatenate, ParamSpec, TypeVar, cast

import numpy as np

from tickscope.engine.align.placement import Alignment
from tickscope.engine.folds.auctions import Auctions
from tickscope.engine.folds.depth import Depth, fold_depth
from tickscope.engine.folds.effect_log import EffectLog
from tickscope.engine.folds.fills import RestingFills
from tickscope.engine.folds.precision import Trust
from tickscope.engine.folds.tape import Tape, build_tape
from tickscope.engine.ladder import Ladder
from tickscope.engine.market_day import MarketDay
from tickscope.engine.ordering.repeats import Repeats
from tickscope.engine.timeline import Timeline
from tickscope.model import Array, Events, Feed, Instrument, Ints, Phase, Snapshots, flag
from tickscope.model.columns import count_up_to

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


@dataclass(frozen=True, eq=False, repr=False)
class Replay:
    """It never changes. Prices, sizes and times are integers, as in the model; `Timeline` explains positions."""

    feed: Feed
    """In replay order, without its repeats."""
    repeats: Repeats
    has_orders: bool
    """Whether the data has single orders."""
    rebuilt: bool
    """Whether events make the book. If not, each snapshot replaces it, and trades move only the tape."""
    market: MarketDay
    log: EffectLog
    timeline: Timeline
    alignment: Alignment
    _answers: dict[Hashable, object] = field(default_factory=dict)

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
    def tape(self) -> Tape:
        return build_tape(self.feed, self.timeline, self.alignment)

    @cached_property
    def resting_fills(self) -> RestingFills:
        return RestingFills.build(self.tape, self.timeline.effect_end, self.log.effects, self.log.levels)

    @cached_property
    def auctions(self) -> Auctions:
        return Auctions(self.feed, self.has_orders, self.market, self.log, self.timeline, self.alignment, self.tape)

    @cached_property
    def trust(self) -> Trust:
        return Trust(self.feed, self.rebuilt, self.market, self.log, self.timeline, self.alignment, self.tape)

    def ladder(self, position: int) -> Ladder:
        """A new ladder at a position. `fold` moves it from there."""
        return self.log.ladder(int(self.timeline.effect_end[position]))

    def depth(self, positions: Array, levels: int) -> Depth:
        """The best `levels` of both sides at each of the ascending `positions`."""
        first = int(positions[0]) if len(positions) else 0
        start, stops = int(self.timeline.effect_end[first]), self.timeline.effect_end[positions]
        scale, counted = self.instrument.price_scale, self.trust.snapshots_count_orders
        return fold_depth(self.ladder(first), self.log.effects, start, stops, levels, scale, counted)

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

    def position_at(self, time: Ints) -> Ints:
        """The position that users see at a time, or at each of an array of times: never inside a step."""
        return self.steps[count_up_to(self.steps, self.timeline.position_at(time)) - 1]

    @cached_property
    def span(self) -> tuple[int, int]:
        """The first and last time at which anything happens, without the idle snapshots before and after hours."""
        timeline, stamps, effects = self.timeline, self.snapshots.time, len(self.log.effects)
        in_hours = ~np.isin(self.market.phases.at(stamps), (Phase.PRE_OPEN, Phase.CLOSED))
        times = [stamps[in_hours], self.tape.time[self.tape.qty > 0][-1:]]
        if self.events.size:
            times.append(timeline.time_at(timeline.position_after(np.array([0, self.events.size - 1]))))
        if effects:
            times.append(timeline.time_at(timeline.position_of_effect(np.array([0, effects - 1]))))
        known = np.concatenate(times)
        if not len(known):
            known = np.append(stamps, self.instrument.midnight)
        return int(known.min()), int(known.max())

    @cached_property
    def snapshot_position(self) -> Array:
        """The position of the state that each snapshot shows, after any repair."""
        position, indicated = self.alignment.book_position.copy(), self.auctions.indicated
        position[indicated["snapshot"]] = indicated["position"]
        return np.maximum.accumulate(position)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of all that the replay did, and when; the same on any machine and from any layout's files.

        Baselines store it, so what is hashed here may not change.
        """
        effects, tape, wall = self.log.effects, self.tape, self.instrument.wall
        levels = self.log.levels.take(effects["level"])
        ids = np.append(self.events.id[self.log.order_event], 0)[effects["order"]]
        times = np.repeat(wall(self.timeline.clock), np.diff(self.timeline.effect_end))
        digest = hashlib.sha256()
        for values in (times, levels["side"], levels["price"], ids, effects["change"], effects["cause"]):
            digest.update(np.ascontiguousarray(values, "<i8").data)
        for values in (wall(tape.time), tape.price, tape.qty, tape.side):
            digest.update(np.ascontiguousarray(values, "<i8").data)
        return digest.hexdigest()


def per_day(work: Callable[Concatenate[Replay, Arguments], Answer]) -> Callable[Concatenate[Replay, Arguments], Answer]:
    """Decorate a function of a replay, and of any hashable arguments, to keep its answers as long as the day lives.

    An answer should not refer to the replay, or the day's memory is freed only by the garbage collector.
    """

    @wraps(work)
    def remembered(replay: Replay, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        key = (work, args, *kwargs.items())
        if key not in replay._answers:
            replay._answers[key] = work(replay, *args, **kwargs)
        return cast(Answer, replay._answers[key])

    return remembered
