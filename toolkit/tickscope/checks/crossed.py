"""Find the stretches of continuous trading in which the book is crossed."""

from collections.abc import Iterator

import numpy as np

from tickscope.checks.result import Symptom, some
from tickscope.engine import ANONYMOUS, Replay, Spans, Start
from tickscope.model import ASK, BID, MISSING, SECOND, Ordering, Phase

_CHUNK = 1 << 18


def crossed_books(replay: Replay) -> Iterator[Symptom]:
    """Stretches of continuous trading in which a stamp ends with the best bid at or above the best offer."""
    timeline, tape = replay.timeline, replay.tape
    if not len(replay.log.effects):
        return
    ends = np.flatnonzero(np.append(timeline.clock[1:] > timeline.clock[:-1], True)) + 1
    crossed = np.zeros(len(ends), bool)
    for start in range(0, len(ends), _CHUNK):
        top = replay.depth(ends[start : start + _CHUNK], 1)
        known = (
            replay.alignment.start is Start.OPEN
            or not replay.has_orders
            or (top.orders[:, :, 0] != MISSING).all(axis=1)
        )
        crossed[start : start + _CHUNK] = (top.price[:, BID, 0] >= top.price[:, ASK, 0]) & known
    rows = np.flatnonzero(crossed)
    for lag in (0, replay.alignment.lag.seconds + int(np.sign(replay.alignment.lag.seconds))):
        rows = rows[replay.market.phases.at(timeline.clock[ends[rows] - 1] - lag * SECOND) == Phase.CONTINUOUS]
    if not len(rows):
        return
    rows = rows[np.isin(ends[rows], replay.steps)]
    runs = Spans.merged(rows, rows + 1)
    for run in some(runs.stop > 0)[:2000]:
        start, until = int(ends[runs.start[run]]), int(np.append(ends[runs.stop[run] :][:1], timeline.size)[0])
        ladder = replay.ladder(start)
        best = [ladder.numbers(side)[0] for side in (BID, ASK)]
        bid, ask = replay.instrument.to_currency(ladder.levels["price"][best])
        message = f"The book is crossed in continuous trading: {bid:g} is bid and {ask:g} offered."
        symptom = Symptom(
            "integrity", "crossed book", message, start, ask, bid, event=timeline.event_at(start), until=until
        )
        symptom = symptom._replace(order_id=_oldest(replay, best, start))
        # A feed without phases may hold a call that nothing announced. It ends in trades with no aggressor.
        cleared = tape.side[tape.count_at(ends[runs.stop[run] - 1]) : tape.count_at(until)]
        unannounced = len(cleared) > 0 and cleared[0] == 0 and tape.side.any()
        if unannounced or (replay.feed.ordering is Ordering.FILE and len(replay.market.phases.phase) == 1):
            message += " The feed gives no phase here, so this may be an auction."
            symptom = symptom._replace(message=message, severity="info", alone=True)
        yield symptom


def _oldest(replay: Replay, levels: list[int], position: int) -> int:
    """The id of the older of the two orders that cross, which is the one that should have gone; 0 if it has none."""
    oldest = min(replay.log.queues.queue(level, replay.timeline.effect_end[position])[0][0] for level in levels)
    return 0 if oldest == ANONYMOUS else int(replay.events.id[replay.log.order_event[oldest]])
