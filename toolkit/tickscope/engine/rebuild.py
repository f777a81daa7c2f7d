"""Rebuild a day: resolve its events, one stretch of snapshots at a time, since a repair changes what follows."""

from dataclasses import replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from tickscope.engine.align import search as al
from tickscope.engine.align.placement import DIFFERENCE, PLACEMENT, Alignment, Verdict
from tickscope.engine.align.snapshot_levels import (
    LAST_PRICE,
    TOTALS,
    Shown,
    replace_books,
    shown_of,
    traded_last_prices,
)
from tickscope.engine.align.start import Start, find_start
from tickscope.engine.align.windows import find_lag, windows
from tickscope.engine.folds.effect_log import EffectLog
from tickscope.engine.ladder import Ladder
from tickscope.engine.market_day import MarketDay
from tickscope.engine.ordering.sort import arrange, steady_clock
from tickscope.engine.replay import Replay
from tickscope.engine.resolve.price_levels import Grid
from tickscope.engine.resolve.resolver import Resolver
from tickscope.engine.timeline import Timeline
from tickscope.markets import phases_of, rules_for
from tickscope.model import MISSING, SECOND, Array, Events, Feed, Kind, Phase, Shape, Snapshots, flag

OnFault = Literal["repair", "mark", "raise"]

RULE_VERSION = 2
"""Goes up whenever the same feed could give different effects."""

_FEW_EVENTS = 25
"""A file this small was written by hand, not cut from a busy stream, so its base snapshot is taken at its word."""


class _Entry(NamedTuple):
    """A snapshot that changed the book."""

    snapshot: int
    after: int
    effect_end: int


def rebuild(feed: Feed, on_fault: OnFault = "repair") -> Replay:
    """Replay a feed. With `on_fault="mark"` a mismatch is only recorded. Raising is left to the checks."""
    if on_fault not in get_args(OnFault):
        raise ValueError(f'on_fault must be "repair", "mark" or "raise", not {on_fault!r}')
    feed, repeats = arrange(feed)
    events, snapshots = feed.events, feed.snapshots
    rules, phases, clock = rules_for(feed.instrument), phases_of(feed), steady_clock(events.time)
    has_orders = bool(events.of(Kind.ADD).any())
    resolver = Resolver(feed, phases)
    stream = _stream(events, resolver)
    lag = find_lag(events.time[stream.trade_event], stream.last_price[1:], snapshots, rules)
    first, last = windows(events.time, clock, snapshots, rules, phases, lag)
    shapes = snapshots.shapes()
    start, base = find_start(feed, phases, shapes, stream.volume[np.searchsorted(stream.trade_event, last)])

    # A venue with auctions and halts blanks its levels for them. Elsewhere an empty snapshot shows an empty book.
    books = (shapes == Shape.BOOK) | ((shapes == Shape.EMPTY) & (len(phases.phase) == 1))
    resting = int(np.count_nonzero(events.has(flag.RESTING))) if base != MISSING else 0
    sought = books & (np.arange(snapshots.size) >= base) & (has_orders or len(stream.trade_event) > 0)
    placements = np.zeros(snapshots.size, PLACEMENT)
    if base != MISSING:
        first[: base + 1] = last[: base + 1] = resting
    shown = shown_of(snapshots, resolver.grid, np.where(sought, first, MISSING), last)
    shown.counters[:, LAST_PRICE] = traded_last_prices(feed, phases, events.time[stream.trade_event[-1:]])
    if snapshots.size and events.size and phases.at(snapshots.time[-1]) == Phase.CONTINUOUS:
        # Events that stop no earlier than a lull could explain may have been cut at the same time as the snapshots.
        lull = max(SECOND, 3 * np.diff(clock[-100:]).max(initial=0))
        shown.cut_off[-1] = last[-1] == events.size and clock[-1] >= snapshots.time[-1] - lull

    # Snapshots are the book wherever there are no orders: all day, or before the first event.
    replaced = snapshots.size if not has_orders else 0 if resting else base + 1
    replaced_end = _replace(resolver, shown, books[:replaced], counted=not has_orders)
    if has_orders:
        resolver.effect_end[0] = resolver.written
    else:
        resolver.done = events.size
        level, qty, orders = (np.ascontiguousarray(values[:, :, :0]) for values in shown[-3:])
        shown.counters[:, TOTALS:] = MISSING
        shown = shown._replace(level=level, qty=qty, orders=orders)
    exact = snapshots.tied or (rules.window is None and not lag.seconds) or events.size < _FEW_EVENTS
    aligner = _aligner(feed, resolver.grid, placements, start, exact, repairs=on_fault != "mark")
    # Before the first trade the book stands still, so a base from then shows just what the first event met.
    aligner.state["sure"] = base != MISSING and snapshots.volume[base] == 0
    differences, mends = _align(aligner, shown, stream, resolver, feed.instrument.prev_close or 0)
    resolver.run_to(events.size)

    _place_by_stamp(placements, snapshots, clock, first, last)
    effect_end = resolver.effect_end
    if has_orders:
        effect_end[0] = 0
    entries = np.concatenate(
        [
            np.column_stack([np.arange(replaced), placements["after"][:replaced], replaced_end]),
            np.array(mends, np.int64).reshape(-1, 3),
        ]
    )
    live, placed = resolver.live, int(resolver.live.counts["orders"])
    timeline = Timeline.build(clock, effect_end, snapshots.time, *entries.T)
    position = timeline.position_after(placements["after"] - 1)
    position[timeline.snapshot] = timeline.snapshot_position
    feed = replace(feed, snapshots=snapshots.compact())
    window, position = np.column_stack([first, last]), np.maximum.accumulate(position)
    log = EffectLog(
        _trimmed(live.effects, resolver.written),
        resolver.outcome,
        resolver.grid.prices,
        _trimmed(live.order_event, placed),
        live.orders["level"][:placed].copy(),
    )
    alignment = Alignment(start, base, lag, aligner.repairs, window, placements, differences, position)
    market = MarketDay(feed, log.prices, rules, phases)
    return Replay(feed, repeats, has_orders, has_orders, market, log, timeline, alignment)


def _trimmed(array: Array, size: int) -> Array:
    """Give back the room that was not used, without a copy. The resolver hands out no views that this could break."""
    array.resize(size, refcheck=False)
    return array


def _stream(events: Events, resolver: Resolver) -> al.Stream:
    trades = events.trade_rows()
    volume, last_price = np.append(0, np.cumsum(events.qty[trades])), np.append(0, events.price[trades])
    return al.Stream(resolver.effect_end, resolver.outcome, events.flags, events.side, trades, volume, last_price)


def _replace(resolver: Resolver, shown: Shown, books: Array, counted: bool) -> Array:
    """Where the effects of each of the first snapshots end, once each that is a book has replaced the one before."""
    effect_end = np.empty(len(books), np.int64)
    depth = shown.level.shape[2]
    scratch = np.empty(2 * depth, DIFFERENCE)
    for start in range(0, len(books), 4096):
        part = slice(start, start + 4096)
        resolver.make_room(4 * depth * len(books[part]))
        some = Shown(*(values[part] for values in shown))
        replace_books(resolver.live, some, books[part], counted, scratch, effect_end[part])
    return effect_end


def _aligner(feed: Feed, grid: Grid, placements: Array, start: Start, exact: bool, repairs: bool) -> al.Aligner:
    ladder = Ladder.empty(grid.prices)
    state, sides = np.zeros(1, al.STATE)[0], np.zeros(3, al.SIDE_STATE)
    state["mend_from"], state["last_traded"], state["settled"] = MISSING, MISSING, start is Start.OPEN
    sides["known"] = len(ladder.levels) if start is Start.OPEN else 0
    differences = np.empty(2 * len(ladder.levels), DIFFERENCE)
    return al.Aligner(state, sides, ladder, placements, differences, exact, feed.depth_limited, repairs)


def _align(
    aligner: al.Aligner, shown: Shown, stream: al.Stream, resolver: Resolver, prev_close: int
) -> tuple[Array, list[_Entry]]:
    """Place every snapshot. The resolver runs further ahead the longer nothing has needed mending."""
    state, faults, mends = aligner.state, [np.empty(0, DIFFERENCE)], []
    sought, ahead = np.flatnonzero(shown.first != MISSING), 1 << 16
    while len(sought) and state["snapshot"] <= sought[-1]:
        needed = int(shown.last[sought[np.searchsorted(sought, state["snapshot"])]])
        resolver.run_to(min(needed + ahead, len(stream.outcome)))
        al.align(aligner, shown, stream, resolver.live.effects, resolver.done)
        found = aligner.differences[: state["differences"]]
        faults.append(found[found["fault"]])
        ahead = 2 * ahead + 64
        if state["mend_from"] != MISSING:
            found = found[state["mend_from"] :]
            last_price = int(stream.last_price[state["traded"]]) or prev_close
            after = int(state["after"])
            resolver.mend(after, int(state["folded"]), last_price, found if aligner.repairs else found[~found["fault"]])
            mends.append(_Entry(int(state["snapshot"]) - 1, after, resolver.written))
            state["floor"], state["mend_from"], ahead = resolver.written, MISSING, 0
        state["differences"] = 0
    return np.frombuffer(b"".join(part.tobytes() for part in faults), DIFFERENCE), mends


def _place_by_stamp(placements: Array, snapshots: Snapshots, clock: Array, first: Array, last: Array) -> None:
    """Put each snapshot that was not sought where its stamp says, between its neighbours that were."""
    after, placed = placements["after"], placements["verdict"] != Verdict.SKIPPED
    by_stamp = np.clip(np.searchsorted(clock, snapshots.time, "right"), first, last)
    latest = np.minimum.accumulate(np.where(placed, after, len(clock))[::-1])[::-1]
    after[:] = np.maximum.accumulate(np.where(placed, after, np.minimum(by_stamp, latest)))
