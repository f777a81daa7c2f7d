"""Findings: one for each fault, with its span and, where the evidence shows it, its cause and row."""

from collections.abc import Iterator
from typing import NamedTuple

from tickscope.checks.diagnosis.evidence import Diagnosis, Fault
from tickscope.checks.diagnosis.grouping import group_faults
from tickscope.checks.diagnosis.incidents import Incident
from tickscope.checks.diagnosis.side_totals import Shift, hidden_shifts
from tickscope.checks.result import HAPPENS_AGAIN, SIZE_SIGNS, Check, Severity, Sign, Symptom, Value, level_text
from tickscope.engine import Replay, moment_at
from tickscope.language import Message, Terms, Text, joined
from tickscope.markets.wording import Size
from tickscope.model import BID, MISSING, SECOND, Ordering

_OF_SNAPSHOTS = (Check.SELL_PRESSURE, Check.CUM_VOLUME, Check.BOOK, Check.LAST_PRICE, Check.AUCTION, Check.QUEUE)
_SPEAKERS = (*_OF_SNAPSHOTS, Check.INTEGRITY, Check.SEQUENCE, Check.PRIORITY)
"""Of the checks that a fault tripped, the first of these speaks for it."""
_OWN_CAUSES = {
    Sign.REPEATED_EVENT: Fault.REPEATED_ROW,
    Sign.REPEATED_SNAPSHOT: Fault.REPEATED_ROW,
    Sign.LATE_ROW: Fault.LATE_ROW,
    Sign.NO_SNAPSHOTS: Fault.OUTAGE,
    Sign.LAG: Fault.SHIFTED_CLOCK,
}
"""Symptoms that are their own explanation."""
_MOST_SHIFTS = 20

_TOTALS = Terms({Sign.BID_TOTAL: "委买总量", Sign.ASK_TOTAL: "委卖总量"})
_TOTAL_ABOVE = Message(
    "From here the snapshots' {total} is {size} above the rebuild's, as if a deep order's add were missing. "
    "No level that a snapshot shows is affected.",
    "从这里起，快照的{total}比重建结果多 {size}，像是缺了一笔深档委托。快照显示的各档不受影响。",
)
_TOTAL_BELOW = Message(
    "From here the snapshots' {total} is {size} below the rebuild's, as if a deep order's cancel were missing. "
    "No level that a snapshot shows is affected.",
    "从这里起，快照的{total}比重建结果少 {size}，像是缺了一笔深档撤单。快照显示的各档不受影响。",
)
_OUT_OF_SIGHT = Message(
    "It was out of sight until {until}; the side totals date it.",
    "该价位到 {until} 才进入快照的档位范围，发生时间由委买、委卖总量推定。",
)


class Finding(NamedTuple):
    check: str
    severity: str
    time: int
    end: int
    seq: int | None
    cause: str | None
    message: Text
    field: str
    expected: Value
    actual: Value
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
    """The state of the book at `time`."""
    systematic: bool
    event: int | None
    """The row at `file` and `line`, if that is an event."""


def find_faults(replay: Replay, symptoms: list[Symptom]) -> list[Finding]:
    """The findings that explain these symptoms."""
    alone = [symptom for symptom in symptoms if _stands_alone(symptom)]
    faults, shifts = group_faults(replay, [each for each in symptoms if not _stands_alone(each)], hidden_shifts(replay))
    if replay.alignment.lag.seconds:
        # The lag is a finding already, and the stamps that it turns backwards are part of it. Where the streams are
        # merged by their stamps, it also puts rows out of order all day, and nothing else can be told from that.
        by_stamp = (
            replay.feed.ordering in (Ordering.TIME, Ordering.PER_STREAM) and replay.alignment.mismatched.mean() > 1 / 20
        )
        faults = [fault for fault in faults if not by_stamp and fault.diagnosis.cause is not Fault.SHIFTED_CLOCK]
    findings = [_finding(replay, fault.incident, fault.diagnosis) for fault in faults]
    outages = [fault.diagnosis.span for fault in faults if fault.diagnosis.span]
    for symptom in alone:
        finding = _finding(replay, Incident([symptom]), _own_diagnosis(replay, symptom))
        # Snapshots that are missing along with the events belong to that outage.
        middle = (finding.time + finding.end) // 2
        if symptom.sign is not Sign.NO_SNAPSHOTS or not any(start <= middle <= end for start, end in outages):
            findings.append(finding)
    if not replay.alignment.lag.seconds:
        findings += _out_of_sight(replay, sorted(shifts, key=lambda shift: shift.first))
    return in_report_order(findings)


def in_report_order(findings: list[Finding]) -> list[Finding]:
    """Errors before information; among errors, patterns before lost rows; then by time."""
    return sorted(findings, key=lambda f: (f.severity != Severity.ERROR, not f.systematic, f.position))


def _stands_alone(symptom: Symptom) -> bool:
    """Whether it is a finding of its own, whatever else went wrong nearby. A harmless gap may yet explain an error."""
    return symptom.sign is Sign.LAG or (symptom.severity is Severity.INFO and symptom.sign is not Sign.GAP)


def _own_diagnosis(replay: Replay, symptom: Symptom) -> Diagnosis | None:
    if symptom.sign is Sign.NO_SNAPSHOTS and symptom.position == replay.snapshot_position[-1]:
        return Diagnosis(Fault.ENDS_EARLY, "")
    return Diagnosis(_OWN_CAUSES[symptom.sign], "") if symptom.sign in _OWN_CAUSES else None


def _out_of_sight(replay: Replay, shifts: list[Shift]) -> Iterator[Finding]:
    """Side totals never fail a snapshot, so what only they show is information."""
    for count, shift in enumerate(shifts[:_MOST_SHIFTS], 1):
        sign = Sign.BID_TOTAL if shift.side == BID else Sign.ASK_TOTAL
        cause, message = (Fault.LOST_ADD, _TOTAL_ABOVE) if shift.change > 0 else (Fault.LOST_CANCEL, _TOTAL_BELOW)
        message = message.with_fields(total=_TOTALS(sign), size=Size(replay.instrument, abs(shift.change)))
        if count == _MOST_SHIFTS < len(shifts):
            message = joined([message, HAPPENS_AGAIN.with_fields(count=len(shifts) - count)])
        shown, position = int(replay.snapshots.totals[shift.settled, shift.side]), replay.snapshot_position[shift.first]
        symptom = Symptom(Check.BOOK, sign, message, position, shown, shown - shift.change, shift.first)
        yield _finding(replay, Incident([symptom._replace(severity=Severity.INFO)]), Diagnosis(cause, ""))


def _finding(replay: Replay, incident: Incident, diagnosis: Diagnosis | None) -> Finding:
    errors = [symptom for symptom in incident.symptoms if symptom.severity is Severity.ERROR]
    gaps, spoiled = incident.of(Sign.GAP), incident.snapshots
    if diagnosis and diagnosis.cause is Fault.UNKNOWN and gaps:
        diagnosis = Diagnosis(Fault.LOST_ROW, "") if errors else None
    cause = diagnosis.cause if diagnosis else None
    speaker = min(errors or incident.symptoms, key=lambda symptom: _rank(symptom, cause))

    clues = gaps or (incident.of(Check.INTEGRITY) if cause is Fault.UNKNOWN else [])
    sentences = [speaker.message, *(clue.message for clue in clues[:1] if clue is not speaker)]
    start, end, position = _dates(replay, incident)
    if diagnosis and diagnosis.span:
        (start, end), position = diagnosis.span, int(replay.position_at(diagnosis.span[0]))
        sentences.insert(0, diagnosis.sentence)
    elif diagnosis:
        sentences.append(diagnosis.sentence)
        if (first_shown := _time_of(replay, incident.symptoms[0])) > start + 60 * SECOND:
            until = replay.instrument.clock_text(first_shown)[:8]
            sentences.append(_OUT_OF_SIGHT.with_fields(until=until))
    # A snapshot's stamp can be a second from the state that it shows, and a row must name one moment.
    start = moment_at(replay, position, start).time

    suspects = [diagnosis.event if diagnosis else MISSING, *(symptom.event for symptom in (*gaps, speaker))]
    event = next((row for row in suspects if row != MISSING), MISSING)
    table, row = (replay.snapshots, speaker.snapshot) if event == MISSING else (replay.events, event)
    file, line = (None, None) if row == MISSING else replay.feed.locate(table.source[row], table.line[row])
    return Finding(
        check=speaker.check.value,
        severity=speaker.severity.value,
        time=start,
        end=max(end, start),
        seq=_seq(replay, gaps, event, speaker),
        cause=cause.value if cause else None,
        message=joined(filter(None, sentences)),
        field=_field(replay, speaker),
        expected=_for_users(replay, speaker.sign, speaker.expected),
        actual=_for_users(replay, speaker.sign, speaker.actual),
        symbol=replay.instrument.symbol,
        file=file,
        line=line,
        snapshot=spoiled[0] if spoiled else None,
        snapshots=len(spoiled) if errors else 0,
        checks=", ".join(dict.fromkeys(symptom.check for symptom in (speaker, *errors))),
        position=position,
        systematic=bool(errors and cause and cause.systematic),
        event=None if event == MISSING else int(event),
    )


def _field(replay: Replay, symptom: Symptom) -> str:
    if symptom.sign in (Sign.LEVEL_SIZE, Sign.LEVEL_ORDERS, Sign.QUEUE):
        return f"{level_text(replay, symptom.level).in_language('en')} {symptom.sign}"
    return symptom.sign.value


def _for_users(replay: Replay, sign: Sign, value: Value) -> Value:
    return replay.instrument.to_size(value) if sign in SIZE_SIGNS and isinstance(value, int) else value


def _rank(symptom: Symptom, cause: Fault | None) -> tuple[bool, int]:
    """Sorts first the symptom that best speaks for a fault: one that shows its cause, then by check."""
    misleading = (
        (cause in (Fault.PRICE_UNIT, Fault.SIDES_SWAPPED) and symptom.check is Check.CUM_VOLUME)
        or (cause is Fault.LOST_ADD and symptom.check is Check.BOOK and symptom.shortfall < 0)
        or (cause is Fault.LOST_CANCEL and symptom.check is Check.BOOK and symptom.shortfall > 0)
    )
    return misleading, _SPEAKERS.index(symptom.check)


def _time_of(replay: Replay, symptom: Symptom) -> int:
    if symptom.snapshot != MISSING:
        return int(replay.snapshots.time[symptom.snapshot])
    return int(replay.timeline.time_at(symptom.position))


def _dates(replay: Replay, incident: Incident) -> tuple[int, int, int]:
    """A fault's start, end and first position. It dates from its first trace, which may be in the side totals alone."""
    symptoms = incident.symptoms
    traces = [(symptoms[0].position, _time_of(replay, symptoms[0]))]
    traces += [(replay.snapshot_position[shift.first], replay.snapshots.time[shift.first]) for shift in incident.shifts]
    position, start = min(traces)
    until = max(0, *(symptom.until for symptom in symptoms))
    return int(start), max(_time_of(replay, symptoms[-1]), int(replay.timeline.time_at(until))), int(position)


def _seq(replay: Replay, gaps: list[Symptom], event: int, speaker: Symptom) -> int | None:
    """The first missing number, else that of the row to blame, else that of the last row before the symptom."""
    if gaps and isinstance(gaps[0].expected, int):
        return gaps[0].expected
    row = event if event != MISSING else int(replay.timeline.events_at(speaker.position)) - 1
    return None if row < 0 or replay.events.seq[row] == MISSING else int(replay.events.seq[row])
