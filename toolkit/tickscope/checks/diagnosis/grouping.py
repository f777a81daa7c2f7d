"""Decide which faults a day has: run the detectors, and join all that one fault explains."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tickscope.checks.diagnosis import patterns, single_rows, units
from tickscope.checks.diagnosis.clock import shifted_clock
from tickscope.checks.diagnosis.evidence import Adds, Diagnosis, Evidence, Fault
from tickscope.checks.diagnosis.incidents import Incident, gather, in_view
from tickscope.checks.diagnosis.lost_updates import lost_updates
from tickscope.checks.diagnosis.outages import find_outages
from tickscope.checks.diagnosis.side_totals import Shift
from tickscope.checks.level_feed import is_level_feed
from tickscope.checks.result import Check, Sign, Symptom
from tickscope.engine import PlayClock, Replay
from tickscope.language import Message
from tickscope.model import MISSING, SECOND

_DETECTORS: tuple[Callable[[Evidence], Diagnosis | None], ...] = (
    units.wrong_price_unit,
    units.wrong_size_unit,
    units.cancel_gives_remainder,
    single_rows.repeated_row,
    shifted_clock,
    single_rows.lost_trade,
    single_rows.rows_out_of_order,
    single_rows.lost_update,
    single_rows.lost_add,
    single_rows.lost_cancel,
    single_rows.stale_order,
    single_rows.ended_order,
    single_rows.faulty_snapshot,
)
"""In the order in which they are asked."""

_SAME_FAULT_WITHIN = 300 * SECOND
"""A lasting fault that shows again within this time is the same fault."""
_QUIET = 60 * SECOND
"""A lasting fault is over once this much time has passed without a symptom."""
_SETTLING = 30 * SECOND
"""Repairs take this long to catch up after a lasting fault."""
_OF_THE_ROW = (Sign.UNKNOWN_ID, Sign.REPEATED_ID, Sign.BAD_SIZE, Sign.FILL_PRICE, Sign.OFF_TICK, Sign.PAST_LIMIT)
"""Signs that something is wrong with an event itself, whatever was left wrong at its level."""

_NO_CAUSE = Message("The evidence does not show the cause.", "现有证据不足以判断原因。")


@dataclass
class Diagnosed:
    incident: Incident
    diagnosis: Diagnosis


def diagnose(evidence: Evidence) -> Diagnosis:
    """The first cause that a detector finds and the rest of the evidence does not contradict."""
    for detect in _DETECTORS:
        if (found := detect(evidence)) and not evidence.contradicts(found.cause):
            return found
    return Diagnosis(Fault.UNKNOWN, _NO_CAUSE)


def group_faults(replay: Replay, symptoms: list[Symptom], shifts: list[Shift]) -> tuple[list[Diagnosed], list[Shift]]:
    """The day's faults, and the shifts in the side totals that none of them explains.

    The wider an explanation, the sooner it is tried: the whole day, then outages, then each incident.
    """
    losses, symptoms = lost_updates(replay, symptoms) if is_level_feed(replay) else ([], symptoms)
    faults, shifts = _group(replay, symptoms, shifts)
    return [*(Diagnosed(*loss) for loss in losses), *faults], shifts


def _group(replay: Replay, symptoms: list[Symptom], shifts: list[Shift]) -> tuple[list[Diagnosed], list[Shift]]:
    everything, adds = Incident(sorted(symptoms, key=Symptom.sort_key), shifts), Adds(replay)
    incidents = gather(replay, everything)
    faults: list[Diagnosed] = []
    if symptoms:
        if patterns.spoils_day(replay, everything) and (found := shifted_clock(Evidence(replay, everything, adds))):
            return [Diagnosed(everything, found)], []
        faults, rest = _take_outages(replay, everything, incidents, adds)
        # A fault that spoils the whole day makes some silences look like outages. A real one leaves most snapshots
        # outside it to pass, unless nothing repairs the book.
        explained = faults and (len(rest.snapshots) <= len(everything.snapshots) / 2 or not replay.alignment.repairs)
        if not explained and (found := _whole_day_fault(replay, incidents, adds)):
            return [Diagnosed(everything, found)], []
        if faults:
            incidents = gather(replay, rest)
        elif found := patterns.auction_cluster(replay, everything):
            inside = [each for each in incidents if patterns.in_auctions(replay, each).any()]
            faults.append(Diagnosed(Incident.joined(inside), found))
            incidents = [each for each in incidents if not patterns.in_auctions(replay, each).any()]
    faults = _take_in_turn(replay, faults, [each for each in incidents if each.symptoms], adds)
    # After a lasting fault the side totals keep moving, as its damage is found.
    lasting = any(fault.diagnosis.cause.systematic or fault.diagnosis.span for fault in faults)
    return faults, [] if lasting else [each.shifts[0] for each in incidents if not each.symptoms]


def _take_outages(
    replay: Replay, everything: Incident, incidents: list[Incident], adds: Adds
) -> tuple[list[Diagnosed], Incident]:
    """Each outage with the symptoms in its span, and what is left."""
    faults, rest = [], everything
    for outage in find_outages(replay, everything, adds):
        assert outage.span
        start, end = outage.span
        first, stop, settled = (replay.timeline.position_at(np.array([start - 1, end, end + _SETTLING])) + 1).tolist()
        # A shifted clock or a wrong unit can make a silence look like an outage. Most of its symptoms then say so.
        votes: Counter[bool] = Counter()
        for incident in incidents:
            if count := sum(first <= symptom.position < settled for symptom in incident.symptoms):
                votes[diagnose(Evidence(replay, incident, adds)).cause.systematic] += count
        if votes[False] >= votes[True]:
            inside, rest = rest.split(replay, range(first, stop))
            faults.append(Diagnosed(inside, outage))
    return faults, rest


def _whole_day_fault(replay: Replay, incidents: list[Incident], adds: Adds) -> Diagnosis | None:
    drift = patterns.growing_difference(replay)
    if not (drift or patterns.most_snapshots_fail(replay)):
        return None
    largest = diagnose(Evidence(replay, max(incidents, key=lambda each: len(each.symptoms)), adds))
    of_layout = largest.cause in (Fault.PRICE_UNIT, Fault.SIZE_UNIT, Fault.CANCEL_REMAINDER)
    return largest if of_layout else patterns.swapped_sides(replay) or drift or patterns.undone_repairs(replay)


def _take_in_turn(replay: Replay, faults: list[Diagnosed], incidents: list[Incident], adds: Adds) -> list[Diagnosed]:
    """Diagnose each incident, unless it is more of a lasting fault or outage, or damage that one did out of sight."""
    clock = PlayClock.of(replay)
    lasting = [_Lasting(replay, fault) for fault in faults if fault.diagnosis.span]
    for incident in incidents:
        evidence = Evidence(replay, incident, adds)
        found, time = diagnose(evidence), replay.timeline.time_at(incident.symptoms[0].position)
        # An outage is dated by its last row, and a snapshot a little before that can already show it.
        begun = sorted((each for each in lasting if each.start <= time + _SETTLING), key=lambda each: each.start)
        if earlier := next((each for each in begun[-5:] if each.explains(evidence, found.cause, clock)), None):
            earlier.take(incident)
        else:
            faults.append(Diagnosed(incident, found))
            if found.cause.systematic:
                lasting.append(_Lasting(replay, faults[-1]))
    for fault in faults:
        fault.incident.symptoms.sort(key=Symptom.sort_key)
    return [fault for fault in faults if fault.incident.symptoms]


class _Lasting:
    """A fault that goes on for a while, and can leave the book wrong where no snapshot looks."""

    def __init__(self, replay: Replay, fault: Diagnosed) -> None:
        self.replay, self.fault = replay, fault
        self.levels = {symptom.level for symptom in fault.incident.symptoms}
        if fault.diagnosis.span:
            self.start, self.end = fault.diagnosis.span
        else:
            times = replay.timeline.time_at(np.array([symptom.position for symptom in fault.incident.symptoms]))
            self.start, self.end = times[0], times[np.argmax(np.append(np.diff(times) > _QUIET, True))]

    def take(self, incident: Incident) -> None:
        self.fault.incident.symptoms += incident.symptoms
        self.fault.incident.shifts += incident.shifts
        self.levels |= {symptom.level for symptom in incident.symptoms}

    def explains(self, evidence: Evidence, cause: Fault, clock: PlayClock) -> bool:
        """Whether an incident, which by itself would have this cause, is more of this fault or its damage."""
        replay, incident, over = self.replay, evidence.incident, self.end + _SETTLING
        first = incident.symptoms[0]
        time = replay.timeline.time_at(first.position)
        if time <= over:
            return True
        if not self.fault.diagnosis.span and cause in (self.fault.diagnosis.cause, Fault.UNKNOWN):
            latest = replay.timeline.time_at(self.fault.incident.symptoms[-1].position)
            if clock.played(time) - clock.played(latest) <= _SAME_FAULT_WITHIN:
                return True
        if evidence.counters_differ and cause is not Fault.UNKNOWN:
            return False
        if any(self._began_in(evidence.adds, symptom.order_id) for symptom in incident.symptoms[:50]):
            return True
        if any(evidence.adds.never_added(symptom.order_id) for symptom in incident.of(Sign.UNKNOWN_ID)[:1]):
            return False
        if first.check is Check.AUCTION:
            return True  # an auction draws on levels that no snapshot has shown
        return first.level != MISSING and first.sign not in _OF_THE_ROW and self._never_put_right(first, over)

    def _began_in(self, adds: Adds, order_id: int) -> bool:
        """Whether an order was added, or by its id should have been, while the fault lasted."""
        if not order_id:
            return False
        row = int(adds.row_before(np.array([order_id + 1]))[0])
        time = self.replay.span[0] if row == MISSING else self.replay.events.time[row]
        return bool(self.start - _QUIET <= time <= self.end + _SETTLING)

    def _never_put_right(self, symptom: Symptom, over: int) -> bool:
        """Whether no snapshot has shown the level since the fault, or it still holds volume that a repair gave it."""
        replay, level = self.replay, symptom.level
        since = (replay.snapshots.time > over) & (replay.snapshot_position < symptom.position)
        if not in_view(replay, level, np.flatnonzero(since & replay.alignment.compared)).any():
            return True
        return level in self.levels and replay.ladder(symptom.position - 1).levels[level]["anonymous"] > 0
