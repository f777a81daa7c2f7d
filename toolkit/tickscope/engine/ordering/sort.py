"""Put a feed in replay order: sort, drop repeats, mark steps."""

import datetime as dt
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from tickscope.engine.ordering.merge import SCATTER, merge_by_time
from tickscope.markets import phases_of, rules_for, venue_named
from tickscope.model import MISSING, Array, DataError, Events, Feed, Kind, Ordering, Phase, Snapshots, flag

Table = TypeVar("Table", Events, Snapshots)


class Repeats(NamedTuple):
    """Rows that were dropped because they repeat an earlier one."""

    events: Events
    snapshots: Snapshots


def arrange(feed: Feed) -> tuple[Feed, Repeats]:
    """The same feed in replay order, and what was dropped from it. Arranging it again changes nothing."""
    if feed.ordering is Ordering.FILE:
        return feed, Repeats(Events.build(), Snapshots.build())
    events, ordering = feed.events, feed.ordering
    numbered = (events.seq != MISSING) | events.has(flag.RESTING | flag.INFERRED) | events.of(Kind.STATUS)
    if not numbered.all():
        ordering = Ordering.TIME
    if ordering is Ordering.SHARED:
        events = _by_number(events)
    elif ordering is Ordering.TIME:
        events = _oldest_first(events)
    repeated = _repeated_events(events)
    dropped = events.take(np.flatnonzero(repeated))
    if dropped.size:
        events = events.take(~repeated)
    if ordering is not Ordering.SHARED:
        events = merge_by_time(events, feed.remainders, use_seq=ordering is Ordering.PER_STREAM)
    snapshots = _oldest_first(feed.snapshots)
    if (np.diff(snapshots.time) < 0).any():
        snapshots = snapshots.take(np.argsort(snapshots.time, kind="stable"))
    twice = _repeated_snapshots(snapshots)
    events = _mark_steps(_open_cage(feed, events), feed.remainders)
    arranged = replace(
        feed, events=events, snapshots=snapshots.take(~twice) if twice.any() else snapshots, ordering=ordering
    )
    return arranged, Repeats(dropped, snapshots.take(twice))


def _rising(values: Array) -> bool:
    return bool((values[1:] > values[:-1]).all())


def _oldest_first(table: Table) -> Table:
    """Turn round each file whose stamps only descend, so that the rows of one stamp regain their order."""
    time, same_file = table.time, table.source[1:] == table.source[:-1]
    falls = same_file & (time[1:] < time[:-1])
    if not falls.any():
        return table
    starts = np.flatnonzero(np.append(True, ~same_file))
    sizes, rises = np.diff(starts, append=table.size), same_file & (time[1:] > time[:-1])
    fell, rose = (np.logical_or.reduceat(np.append(steps, False), starts) for steps in (falls, rises))
    rows, turned = np.arange(table.size), fell & ~rose
    if not turned.any():
        return table
    return table.take(np.where(np.repeat(turned, sizes), np.repeat(2 * starts + sizes - 1, sizes) - rows, rows))


def _by_number(events: Events) -> Events:
    """Sort by sequence number. Resting orders go first, and a status without a number goes by its time."""
    if _rising(events.seq):
        return events
    resting = events.has(flag.RESTING)
    loose = np.flatnonzero((events.seq == MISSING) & ~resting)
    order = np.argsort(np.where(resting, MISSING, events.seq) if resting.any() else events.seq, kind="stable")
    if len(loose):
        order = order[~np.isin(order, loose)]
        loose = loose[np.argsort(events.time[loose], kind="stable")]
        order = np.insert(order, np.searchsorted(np.maximum.accumulate(events.time[order]), events.time[loose]), loose)
    return events.take(order)


def _repeated_events(events: Events) -> Array:
    """Rows equal to an earlier one in every exchange field, a number unique to the row included."""
    repeated = np.zeros(events.size, bool)
    if _rising(events.seq):
        return repeated
    own_id = (events.of(Kind.ADD) | events.of(Kind.TRADE) | events.has(flag.WHOLE)) & (events.id != 0)
    key = np.where(events.seq != MISSING, events.seq, events.id) * SCATTER + events.time + events.kind
    keys = np.sort(key)
    twice = keys[1:][keys[1:] == keys[:-1]]
    if not len(twice):
        return repeated
    suspects = np.flatnonzero(((events.seq != MISSING) | own_id) & pd.Index(key).isin(twice))
    fields = ("time", "seq", "kind", "side", "price", "qty", "id", "buy_id", "sell_id")
    repeated[suspects] = pd.DataFrame({name: getattr(events, name)[suspects] for name in fields}).duplicated()
    return repeated


def _repeated_snapshots(snapshots: Snapshots) -> Array:
    repeated = np.zeros(snapshots.size, bool)
    fields = [values for name, values in snapshots._asdict().items() if name not in ("queue", "source", "line")]
    seen = set()
    for row in np.flatnonzero(pd.Index(snapshots.time).duplicated(keep=False)):
        content = b"".join(values[row].tobytes() for values in fields)
        repeated[row] = content in seen
        seen.add(content)
    return repeated


def _open_cage(feed: Feed, events: Events) -> Events:
    """Held orders join the closing call without any message, so the replay needs an event at its start."""
    rules = rules_for(feed.instrument)
    for board in venue_named(feed.instrument.venue).boards_of(feed.instrument.symbol):
        if (
            board.rules.holds_orders
            and not board.in_force(None)
            and not feed.instrument.date
            and events.of(Kind.ADD).any()
        ):
            raise DataError(
                f"{board.rules.board} held some orders off the book from {board.since} to "
                f'{board.until - dt.timedelta(1)}, and these files give no date. Pass date="YYYY-MM-DD".'
            )
    if not rules.holds_orders or not events.of(Kind.ADD).any():
        return events
    start = phases_of(feed).spans(Phase.CLOSING_AUCTION)[0][0]
    reached = max(events.time.max(), feed.snapshots.time.max(initial=0)) >= start
    if not reached or (events.of(Kind.STATUS) & (events.time == start)).any():
        return events
    at = int(np.count_nonzero(events.time < start))
    status = Events.build([start], kind=Kind.STATUS, qty=Phase.CLOSING_AUCTION, flags=flag.INFERRED)
    return Events.concat([events.take(slice(at)), status, events.take(slice(at, None))])


def _mark_steps(events: Events, remainders: bool) -> Events:
    """Join each arrival with all that it caused, and an auction's trades with each other."""
    trade, add = events.of(Kind.TRADE), events.of(Kind.ADD)
    actor, trades = events.id.copy(), np.flatnonzero(trade)
    actor[trades] = events.aggressor_id(trades)
    now, then = slice(None, -1), slice(1, None)
    same_stamp = events.time[now] == events.time[then]
    same_side = events.side[now] == events.side[then]
    named = (actor[now] == actor[then]) & (actor[now] != 0)
    same_actor = named | (same_stamp & same_side & (actor[then] == 0))
    joined = trade[now] & trade[then] & same_actor
    if remainders:
        joined |= trade[now] & add[then] & named
        joined &= same_stamp
    else:
        # What is left of a market order is cancelled at once. Its stamp tells that from a later cancel.
        joined |= (trade | events.has(flag.MARKET | flag.OWN_BEST))[now] & events.of(Kind.CANCEL)[then] & named
        joined &= same_stamp
        joined |= add[now] & trade[then] & same_actor
        unsided = same_stamp & (events.side[then] == 0)
        joined |= add[now] & trade[then] & unsided
    joined |= events.has(flag.RESTING)[now] & events.has(flag.RESTING)[then]
    flags = events.flags & ~np.uint16(flag.CONTINUES)
    flags[now] |= joined * np.uint16(flag.CONTINUES)
    return events.replace(flags=flags)


def steady_clock(time: Array) -> Array:
    """Stamps that never run backwards. Those that do are held back or brought forward, whichever moves fewer."""
    if (time[1:] >= time[:-1]).all():
        return time
    late, early = np.maximum.accumulate(time), np.minimum.accumulate(time[::-1])[::-1].copy()
    return late if np.count_nonzero(late != time) <= np.count_nonzero(early != time) else early
