"""Where in the event stream a snapshot's state may lie, and whether the two clocks agree."""

from typing import NamedTuple

import numpy as np

from tickscope.jit import kernel
from tickscope.markets import Phases, Rules
from tickscope.model import MISSING, SECOND, Array, Feed, Phase, Snapshots
from tickscope.model.columns import column

MOST_LAG = 30
"""Seconds, either way."""
LEAST_CHANGES = 30
"""No lag is sought from fewer changes of the last price."""
MARGIN = 0.10
"""By how much a lag's share must beat that of no lag."""
_LATEST = 2**62
"""An instant after any data, to which a lag can still be added."""


class Lag(NamedTuple):
    """How well trades explain the snapshots whose last price changed, as stamped and at the best lag."""

    changes: int
    seconds: int = 0
    """How much later than the snapshots the trades are stamped; 0 unless that beats no lag by the margin."""
    share_as_stamped: float = np.nan
    share_at_lag: float = np.nan


def find_lag(trade_time: Array, trade_price: Array, snapshots: Snapshots, rules: Rules) -> Lag:
    """Score each lag by the share of changed last prices that were in force in the shifted window."""
    last = snapshots.last_price
    changed = np.flatnonzero((last[1:] != last[:-1]) & (last[1:] > 0)) + 1
    if not len(trade_time) or not len(changed) or snapshots.tied:
        return Lag(0)
    time, (opens, closes) = np.maximum.accumulate(trade_time), rules.window or (1, 1)
    changed = changed[snapshots.time[changed] >= time[0] - MOST_LAG * SECOND]
    if len(changed) < LEAST_CHANGES:
        return Lag(len(changed))

    def share(lag: int) -> float:
        stamps = snapshots.time[changed] + lag * SECOND
        first, stop = _count_before(time, stamps + opens), _count_before(time, stamps + closes)
        return _count_in_force(trade_price, first, stop, last[changed]) / len(changed)

    as_stamped = share(0)
    if as_stamped + MARGIN <= 1:
        shares = {lag: share(lag) for lag in sorted(range(-MOST_LAG, MOST_LAG + 1), key=abs)}
        best = max(shares, key=shares.__getitem__)
        if shares[best] >= as_stamped + MARGIN:
            return Lag(len(changed), best, as_stamped, shares[best])
    return Lag(len(changed), 0, as_stamped, as_stamped)


@kernel
def _count_in_force(prices: Array, first: Array, stop: Array, wanted: Array) -> int:
    count = 0
    for k in range(len(wanted)):
        for i in range(max(first[k] - 1, 0), stop[k]):
            if prices[i] == wanted[k]:
                count += 1
                break
    return count


def windows(
    stamps: Array, clock: Array, snapshots: Snapshots, rules: Rules, phases: Phases, lag: Lag
) -> tuple[Array, Array]:
    """For each snapshot, the fewest and the most events that it can follow. The snapshots are in time order."""
    if snapshots.tied or not snapshots.size:
        after = np.minimum(snapshots.after, len(clock))
        return after, after.copy()
    time = snapshots.time
    opens, closes = (time + offset for offset in rules.window or (1, 1))
    if rules.window:
        lead = np.full(len(time), rules.call_lead)
        for start, end in phases.spans(Phase.CONTINUOUS):
            lead[slice(*np.searchsorted(time, (start - min(rules.window[0], 0), end)))] = 0
        opens -= lead
        # An auction's trades can be stamped well into the break that follows it.
        for start, end in phases.spans(Phase.PAUSE, Phase.LUNCH, Phase.CLOSED):
            resting = slice(*np.searchsorted(time, (start, end)))
            closes[resting] = np.maximum(closes[resting], min(end, _LATEST))
    if lag.seconds:
        # The lag is known to a second, and may affect the trades alone, so the window spans both clocks.
        opens = opens + min(lag.seconds - 1, 0) * SECOND
        closes = closes + max(lag.seconds + 1, 0) * SECOND
    late = early = clock
    if clock is not stamps:
        # Where stamps run backwards, one stream's clock may be off, and either could be the right one.
        late = np.minimum(np.maximum.accumulate(stamps), clock + MOST_LAG * SECOND)
        early = np.maximum(np.minimum.accumulate(stamps[::-1])[::-1], clock - MOST_LAG * SECOND)
    return _count_before(late, opens), _count_before(early, closes)


def cut_off_snapshot(feed: Feed, phases: Phases, clock: Array, window_end: Array) -> int:
    """The last snapshot, if the events and it may have been cut off at the same time in mid-trading; else MISSING."""
    stamp = int(feed.snapshots.time[-1])
    if not len(clock) or window_end[-1] < len(clock) or phases.at(stamp) != Phase.CONTINUOUS:
        return MISSING
    # Events that stop earlier than a lull could explain have ended by themselves, which is a fault.
    lull = max(SECOND, 3 * np.diff(clock[-100:]).max(initial=0))
    return feed.snapshots.size - 1 if clock[-1] >= stamp - lull else MISSING


def _count_before(clock: Array, times: Array) -> Array:
    """`np.searchsorted`, for times that hardly ever go back. Walking from one to the next is then much quicker."""
    counts = np.empty(len(times), np.int64)
    _walk(column(clock, np.int64, clock.shape), times, counts)
    return counts


@kernel
def _walk(clock: Array, times: Array, counts: Array) -> None:
    count = 0
    for k in range(len(times)):
        while count < len(clock) and clock[np.uint64(count)] < times[k]:
            count += 1
        while count > 0 and clock[np.uint64(count - 1)] >= times[k]:
            count -= 1
        counts[k] = count
