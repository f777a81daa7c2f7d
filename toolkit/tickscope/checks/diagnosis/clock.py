"""Detect a shifted clock: every row is there, but some are stamped at the wrong time."""

import numpy as np

from tickscope.checks.diagnosis.evidence import Diagnosis, Evidence, Fault
from tickscope.checks.result import Check, Sign
from tickscope.model import MISSING, SECOND, Kind

_MANY = 10
"""So many agreeing observations are no coincidence."""


def shifted_clock(evidence: Evidence) -> Diagnosis | None:
    """The trades' stamps disagree with the snapshots', or the events' stamps with their own sequence numbers.

    A steady lag of a few seconds never gets this far: the replay allows for it, and `sell_pressure` reports it.
    """
    incident = evidence.incident
    backwards = [symptom.event for symptom in incident.of(Sign.TIME_BACKWARDS)]
    if lag := _trades_after_orders(evidence, backwards):
        sentence = f"Trades are stamped some {_lag_text(lag)} than the orders around them: a shifted clock."
    elif lag := _trades_after_snapshots(evidence, least=1 if backwards else 2):
        sentence = f"The same trades are there, stamped some {_lag_text(lag)}: a shifted clock or time zone."
    elif backwards and not (evidence.counters_differ or incident.of(Sign.UNKNOWN_ID)):
        sentence = "The rows' numbers and stamps disagree: a shifted clock."
    else:
        return None
    return Diagnosis(Fault.SHIFTED_CLOCK, sentence, backwards[0] if backwards else MISSING)


def _lag_text(lag: float) -> str:
    return f"{round(abs(lag) / SECOND, 1):,g} s {'later' if lag > 0 else 'earlier'}"


def _trades_after_orders(evidence: Evidence, backwards: list[int]) -> float:
    """The lag, if time keeps jumping back where the sequence passes between orders and trades; else 0."""
    if len(backwards) < _MANY:
        return 0
    events = evidence.events.take(slice(backwards[0] - 1, backwards[-1] + 1))
    trade = events.of(Kind.TRADE)
    passes = np.flatnonzero(trade[1:] != trade[:-1])
    jumps = events.time[passes + 1] - events.time[passes]
    if (jumps < 0).sum() < len(passes) / 4 + _MANY:
        return 0
    return float(np.median(np.where(trade[passes + 1], jumps, -jumps)))


def _trades_after_snapshots(evidence: Evidence, least: int) -> float:
    """The lag, if the trades reach the failed snapshots' volumes and last prices at some other time; else 0."""
    events, snapshots, trades = evidence.events, evidence.replay.snapshots, evidence.replay.tape.event
    trades = trades[trades != MISSING]
    rows = np.array([symptom.snapshot for symptom in evidence.incident.of(Check.CUM_VOLUME)], np.int64)
    if not (evidence.failed and len(trades)) or len(rows) <= len(evidence.failed) / 4:
        return 0
    volume = np.cumsum(events.qty[trades])
    # The snapshots may count trades from before a late start. A large shift only looks like a late start.
    for earlier in (evidence.offsets(evidence.run[0])[1], 0):
        wanted = snapshots.volume[rows] - earlier
        reached = np.minimum(np.searchsorted(volume, wanted), len(trades) - 1)
        fits = (volume[reached] == wanted) & (events.price[trades[reached]] == snapshots.last_price[rows])
        lags = (events.time[trades[reached]] - snapshots.time[rows])[fits]
        if fits.mean() > 0.7 and (np.abs(lags) > SECOND).sum() >= (_MANY if evidence.counters_differ else least):
            return float(np.median(lags))
    return 0
