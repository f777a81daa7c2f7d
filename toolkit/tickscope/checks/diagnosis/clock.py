"""Detect a shifted clock: every row is there, but some are stamped at the wrong time."""

import numpy as np

from tickscope.checks.diagnosis.evidence import Diagnosis, Evidence, Fault
from tickscope.checks.result import Check, Sign
from tickscope.checks.sell_pressure import EARLIER, LATER
from tickscope.language import Message
from tickscope.model import MISSING, SECOND, Kind

_MANY = 10
"""So many agreeing observations are no coincidence."""

_LAG = Message("{seconds:,g} s {later}", "{later}了约 {seconds:,g} 秒")
_AGAINST_ORDERS = Message(
    "Trades are stamped some {lag} than the orders around them: a shifted clock.",
    "成交的时间戳比前后的委托{lag}：时钟有偏移。",
)
_AGAINST_SNAPSHOTS = Message(
    "The same trades are there, stamped some {lag}: a shifted clock or time zone.",
    "这些成交都在，只是时间戳{lag}：时钟或时区有偏移。",
)
_AGAINST_NUMBERS = Message(
    "The rows' numbers and stamps disagree: a shifted clock.", "记录的序号与时间戳先后不一致：时钟有偏移。"
)


def shifted_clock(evidence: Evidence) -> Diagnosis | None:
    """The trades' stamps disagree with the snapshots', or the events' stamps with their own sequence numbers.

    A steady lag of a few seconds never gets this far: the replay allows for it, and `sell_pressure` reports it.
    """
    incident = evidence.incident
    backwards = [symptom.event for symptom in incident.of(Sign.TIME_BACKWARDS)]
    if lag := _trades_after_orders(evidence, backwards):
        sentence = _AGAINST_ORDERS.with_fields(lag=_lag_text(lag))
    elif lag := _trades_after_snapshots(evidence, least=1 if backwards else 2):
        sentence = _AGAINST_SNAPSHOTS.with_fields(lag=_lag_text(lag))
    elif backwards and not (evidence.counters_differ or incident.of(Sign.UNKNOWN_ID)):
        sentence = _AGAINST_NUMBERS
    else:
        return None
    return Diagnosis(Fault.SHIFTED_CLOCK, sentence, backwards[0] if backwards else MISSING)


def _lag_text(lag: float) -> Message:
    return _LAG.with_fields(seconds=round(abs(lag) / SECOND, 1), later=LATER if lag > 0 else EARLIER)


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
