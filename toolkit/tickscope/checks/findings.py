"""Findings: one for each fault, with its span and, where the evidence shows it, its cause and row."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tickscope.checks.causes import UNKNOWN, diagnose
from tickscope.checks.evidence import Diagnosis, Evidence
from tickscope.checks.incidents import Incident, gather, in_view
from tickscope.checks.patterns import (
    auction_cluster,
    clocks_apart,
    early_end,
    growing_difference,
    streams_apart,
    swapped_sides,
)
from tickscope.checks.result import Symptom, plural
from tickscope.engine import Replay
from tickscope.model import MISSING, SECOND, Kind

_LEADING = ("cum_volume", "book", "last_price", "auction", "queue", "integrity", "sequence", "priority")
"""Of the checks that a fault tripped, the first of these speaks for it."""
_OF_LAYOUTS = ("wrong price unit", "wrong size unit", "cancel size means what remains")
_LASTING = ("shifted clock", *_OF_LAYOUTS)
"""Causes that go on for a while, and so point to a layout, a rule or a clock."""
_SAME_FAULT_WITHIN, _QUIET, _SETTLING = 300 * SECOND, 60 * SECOND, 30 * SECOND


class Finding(NamedTuple):
    check: str
    severity: str
    time: int
    end: int
    seq: int | None
    cause: str | None
    message: str
    field: str
    expected: Any
    actual: Any
    symbol: str
    file: str | None
    line: int | None
    snapshot: int | None
    """The first that it spoils."""
    snapshots: int
    """How many it spoils."""
    checks: str
    """All that it trips."""
    position: int
    systematic: bool


def find_faults(replay: Replay, symptoms: list[Symptom]) -> list[Finding]:
    """Errors before information; among errors, patterns before lost rows; then by time."""
    findings = [
        _finding(replay, Incident([s]), Diagnosis(s.cause, ""), bool(s.cause) and s.severity == "error")
        for s in symptoms
        if s.alone
    ]
    linked = [symptom for symptom in symptoms if not symptom.alone]
    incidents = gather(replay, linked)
    if linked:
        diagnosed = _diagnose_all(replay, [incident for incident in incidents if incident.symptoms])
        # A lag between the streams is a finding already, and the stamps that it turns backwards are part of it.
        lagging = "shifted clock" if replay.alignment.lag.seconds else None
        findings += [_finding(replay, *each) for each in diagnosed if each[1].cause != lagging]
    if not any(finding.systematic for finding in findings):
        findings += _out_of_sight(replay, [incident for incident in incidents if not incident.symptoms])
    return sorted(findings, key=lambda f: (f.severity != "error", not f.systematic, f.position))


def _diagnose_all(replay: Replay, incidents: list[Incident]) -> list[tuple[Incident, Diagnosis, bool]]:
    @cache
    def adds() -> pd.Series:
        rows = np.flatnonzero(replay.events.of(Kind.ADD))
        first = pd.Series(rows, replay.events.id[rows])
        return first[~first.index.duplicated()]

    def first_add(order_id: int) -> int:
        return int(adds().get(order_id, MISSING))

    def diagnosis(incident: Incident) -> Diagnosis:
        return diagnose(Evidence(replay, incident, first_add))

    pattern, ruined = (
        growing_difference(replay),
        replay.alignment.mismatched.sum() > replay.alignment.compared.sum() / 2,
    )
    diagnosed: list[tuple[Incident, Diagnosis, bool]] = []
    if apart := streams_apart(replay) or (ruined and clocks_apart(replay)):
        return [(_joined(incidents), apart, True)]
    if ended := early_end(replay):
        after = [each for each in incidents if each.symptoms[-1].position >= ended[1]]
        diagnosed += [(_joined(after), ended[0], True)] if after else []
        incidents = [each for each in incidents if each.symptoms[-1].position < ended[1]]
    elif pattern or ruined:
        largest = diagnosis(max(incidents, key=lambda incident: len(incident.symptoms)))
        if whole_day := largest if largest.cause in _OF_LAYOUTS else (swapped_sides(replay) or pattern):
            return [(_joined(incidents), whole_day, True)]
    if cluster := auction_cluster(replay, [symptom for each in incidents for symptom in each.symptoms]):
        inside = set(cluster[1])
        diagnosed.append(
            (_joined([each for each in incidents if inside.intersection(each.symptoms)]), cluster[0], True)
        )
        incidents = [each for each in incidents if not inside.intersection(each.symptoms)]

    lasting: list[tuple[list[Incident], Diagnosis]] = []
    for incident in incidents:
        found = diagnosis(incident)
        if earlier := next(
            (each for each in lasting[-5:] if _follows(replay, incident, found, *each, first_add)), None
        ):
            earlier[0].append(incident)
        elif found.cause in _LASTING:
            lasting.append(([incident], found))
        else:
            diagnosed.append((incident, found, False))
    return diagnosed + [(_joined(group), found, True) for group, found in lasting]


def _follows(
    replay: Replay,
    incident: Incident,
    found: Diagnosis,
    earlier: list[Incident],
    cause: Diagnosis,
    first_add: Callable[[int], int],
) -> bool:
    """Whether an incident is more of a lasting fault, or damage that it did out of sight and that only now shows."""
    clock, first = replay.timeline.time_at, incident.symptoms[0]
    began, ended = earlier[0].symptoms[0].position, earlier[-1].symptoms[-1].position
    if found.cause in (cause.cause, UNKNOWN) and clock(first.position) <= clock(ended) + _SAME_FAULT_WITHIN:
        return True
    # The fault is over once a minute has passed without a failure.
    positions = np.array([symptom.position for symptom in earlier[0].symptoms])
    over = clock(positions[np.argmax(np.diff(clock(positions), append=np.iinfo(np.int64).max) > _QUIET)]) + _SETTLING
    if clock(first.position) <= over:
        return True
    if first.check == "book" and not incident.of("cum_volume"):
        since = np.flatnonzero((replay.alignment.compared & (replay.snapshots.time > over))[: first.snapshot])
        repaired = any(symptom.level == first.level for each in earlier for symptom in each.symptoms)
        still_anonymous = replay.ladder(first.position - 1).levels[first.level]["anonymous"] > 0
        return (repaired and still_anonymous) or not in_view(replay, first.level, since)
    added = first_add(first.order_id) if first.order_id else MISSING
    return added != MISSING and clock(began) - _QUIET <= replay.events.time[added] <= over


def _joined(incidents: list[Incident]) -> Incident:
    symptoms = sorted((symptom for incident in incidents for symptom in incident.symptoms), key=Symptom.turn)
    return Incident(symptoms, [shift for incident in incidents for shift in incident.shifts])


def _out_of_sight(replay: Replay, incidents: list[Incident]) -> list[Finding]:
    """Side totals never fail a snapshot, so what only they show is information."""
    shifts = sorted((shift for incident in incidents for shift in incident.shifts[:1]), key=lambda shift: shift.first)
    findings = []
    for shift in shifts[:20]:
        row, side = "add" if shift.change > 0 else "cancel", "ask" if shift.side else "bid"
        shown = int(replay.snapshots.totals[shift.settled, shift.side])
        by = f"{abs(shift.change):,} {'above' if shift.change > 0 else 'below'}"
        message = (
            f"From here the snapshots' {side} total is {by} the rebuild's, as if a deep order's {row} were missing. "
            "No level that a snapshot shows is affected."
        )
        if len(shifts) > 20 and shift == shifts[19]:
            message += f" It happens {plural(len(shifts) - 20, 'more time')}."
        position = int(replay.snapshot_position[shift.first])
        symptom = Symptom(
            "book", f"{side} total", message, position, shown, shown - shift.change, shift.first, severity="info"
        )
        findings.append(_finding(replay, Incident([symptom]), Diagnosis(f"lost {row}", ""), False))
    return findings


def _finding(replay: Replay, incident: Incident, diagnosis: Diagnosis, systematic: bool) -> Finding:
    symptoms, events, snapshots = incident.symptoms, replay.events, replay.snapshots
    errors = [symptom for symptom in symptoms if symptom.severity == "error"]
    leading = _LEADING if diagnosis.cause not in ("wrong price unit", "sides swapped") else _LEADING[1:] + _LEADING[:1]
    lead = min(errors or symptoms, key=lambda s: leading.index(s.check) if s.check in leading else 0)
    spoiled = incident.snapshots

    # The fault dates from its first trace, which may be in the side totals alone.
    def when(symptom: Symptom) -> int:
        return int(
            replay.timeline.time_at(symptom.position)
            if symptom.snapshot == MISSING
            else snapshots.time[symptom.snapshot]
        )

    traces = [(symptoms[0].position, when(symptoms[0]))]
    traces += [(replay.snapshot_position[shift.first], snapshots.time[shift.first]) for shift in incident.shifts]
    position, time = min(traces)
    end = max(when(symptoms[-1]), int(replay.timeline.time_at(max(0, *(symptom.until for symptom in symptoms)))))

    gaps = incident.of("gap")
    flagged = [symptom.event for symptom in (*gaps, lead) if symptom.event != MISSING]
    event = diagnosis.event if diagnosis.event != MISSING else flagged[0] if flagged else MISSING
    if event != MISSING:
        file, line = replay.feed.locate(events.source[event], events.line[event])
    elif lead.snapshot != MISSING:
        file, line = replay.feed.locate(snapshots.source[lead.snapshot], snapshots.line[lead.snapshot])
    else:
        file, line = None, None
    nearest = event if event != MISSING else int(replay.timeline.events_at(lead.position)) - 1
    seq = gaps[0].expected if gaps else int(events.seq[nearest]) if nearest >= 0 else MISSING
    if diagnosis.cause == UNKNOWN and (gaps or not errors):
        diagnosis = Diagnosis("lost row" if errors else "", "")
    clues = gaps or (incident.of("integrity") if diagnosis.cause == UNKNOWN else [])
    sentences = [lead.message, *(clue.message for clue in clues[:1] if clue is not lead), diagnosis.sentence]
    if time < traces[0][1] - _QUIET:
        sentences.append(
            f"It was out of sight until {replay.instrument.clock_text(traces[0][1])[:8]}; the side totals date it."
        )
    return Finding(
        check=lead.check,
        severity="error" if errors else "info",
        time=int(time),
        end=max(end, int(time)),
        seq=None if seq == MISSING else seq,
        cause=diagnosis.cause or None,
        message=" ".join(filter(None, sentences)),
        field=lead.field,
        expected=lead.expected,
        actual=lead.actual,
        symbol=replay.instrument.symbol,
        file=file,
        line=line,
        snapshot=spoiled[0] if spoiled else None,
        snapshots=len(spoiled) if errors else 0,
        checks=", ".join(dict.fromkeys(symptom.check for symptom in (lead, *errors))),
        position=int(position),
        systematic=systematic,
    )
