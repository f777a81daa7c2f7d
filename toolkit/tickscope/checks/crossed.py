"""Find the stretches of continuous trading in which the book is crossed."""

from collections.abc import Iterator

import numpy as np

from tickscope.checks.result import Check, Severity, Sign, Symptom, first_rows
from tickscope.engine import Replay
from tickscope.engine.effects import ANONYMOUS
from tickscope.engine.spans import Spans
from tickscope.engine.start import Start
from tickscope.model import ASK, BID, MISSING, SECOND, Ordering, Phase

_CHUNK = 1 << 18
_MAY_BE_AUCTION = " The feed gives no phase here, so this may be an auction."


def crossed_books(replay: Replay) -> list[Symptom]:
    """Stretches of continuous trading in which a stamp ends with the best bid at or above the best offer."""
    symptoms = [_describe(replay, *stretch) for stretch in _stretches(replay)]
    # An order that is wrong in one stretch was no auction's in another.
    wrong = {symptom.order_id for symptom in symptoms if symptom.severity is Severity.ERROR} - {0}
    return [
        symptom._replace(severity=Severity.ERROR, message=symptom.message.removesuffix(_MAY_BE_AUCTION))
        if symptom.order_id in wrong
        else symptom
        for symptom in symptoms
    ]


def _stretches(replay: Replay) -> Iterator[tuple[int, int, int]]:
    """The first and last crossed position of each, and the position at which the book is sound again."""
    timeline = replay.timeline
    if not len(replay.effects):
        return
    ends = np.flatnonzero(np.append(timeline.clock[1:] > timeline.clock[:-1], True)) + 1
    crossed = np.zeros(len(ends), bool)
    for start in range(0, len(ends), _CHUNK):
        top = replay.depth(ends[start : start + _CHUNK], 1)
        known = replay.start is Start.OPEN or not replay.has_orders or (top.orders[:, :, 0] != MISSING).all(axis=1)
        crossed[start : start + _CHUNK] = (top.price[:, BID, 0] >= top.price[:, ASK, 0]) & known
    rows = np.flatnonzero(crossed)
    for lag in (0, replay.lag.seconds + int(np.sign(replay.lag.seconds))):
        rows = rows[replay.phases.at(timeline.clock[ends[rows] - 1] - lag * SECOND) == Phase.CONTINUOUS]
    if not len(rows):
        return
    rows = rows[np.isin(ends[rows], replay.steps)]
    runs = Spans.merged(rows, rows + 1)
    for run in first_rows(runs.stop > 0)[:2000]:
        start, until = int(ends[runs.start[run]]), int(np.append(ends[runs.stop[run] :][:1], timeline.size)[0])
        yield start, int(ends[runs.stop[run] - 1]), until


def _describe(replay: Replay, start: int, last: int, until: int) -> Symptom:
    ladder = replay.ladder(start)
    best = [int(ladder.numbers(side)[0]) for side in (BID, ASK)]
    bid, ask = replay.instrument.to_currency(ladder.levels["price"][best]).tolist()
    message = f"The book is crossed in continuous trading: {bid:g} is bid and {ask:g} offered."
    severity = Severity.ERROR
    if _may_be_auction(replay, start, last, until):
        message, severity = message + _MAY_BE_AUCTION, Severity.INFO
    level, order = _wrong_order(replay, best, start, last)
    event = replay.timeline.event_at(start) if order == ANONYMOUS else int(replay.order_event[order])
    order_id = 0 if order == ANONYMOUS else int(replay.events.id[event])
    return Symptom(
        Check.INTEGRITY, Sign.CROSSED, message, start, ask, bid, MISSING, event, level, order_id, until, severity
    )


def _may_be_auction(replay: Replay, start: int, last: int, until: int) -> bool:
    """A feed may hold a call that nothing announced. Nothing trades during one, and its trades have no aggressor."""
    tape = replay.tape
    during, clearing = np.split(tape.side[: tape.count_at(until)], tape.count_at(np.array([start, last])))[1:]
    names_aggressors = bool(tape.side.any())
    if during.any() or (len(during) and not names_aggressors):
        return False
    ends_as_auction = names_aggressors and len(clearing) > 0 and clearing[0] == 0
    return ends_as_auction or (replay.feed.ordering is Ordering.FILE and len(replay.phases.phase) == 1)


def _wrong_order(replay: Replay, best: list[int], start: int, last: int) -> tuple[int, int]:
    """Of the best bid and offer, the level and order that should not be there.

    That is the one which the next trade passes by the most or, if nothing trades meanwhile, the older.
    """
    heads = [int(replay.queues.queue(level, replay.timeline.effect_end[start])[0][0]) for level in best]
    side = int(np.argmin(heads))
    for price in replay.tape.price[replay.tape.count_at(start) : replay.tape.count_at(last)][:1]:
        bid, ask = replay.levels["price"][best]
        if bid - price != price - ask:
            side = BID if bid - price > price - ask else ASK
    return best[side], heads[side]
