"""Detect outages: stretches in which a stream is silent while the rest of the data shows that it had rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tickscope.checks.diagnosis.evidence import Adds, Diagnosis, Fault, new_differences
from tickscope.checks.diagnosis.incidents import Incident, in_view
from tickscope.checks.result import Sign
from tickscope.engine import PlayClock, Replay
from tickscope.language import Message, Terms, joined
from tickscope.model import MISSING, Array, Kind

_LEAST_ROWS = 3
"""Fewer missing rows than this are reported one by one."""
_STREAMS = {Kind.ADD: "orders", Kind.TRADE: "trades", Kind.CANCEL: "cancels", Kind.LEVEL: "level updates"}

_NAMES = Terms({"orders": "委托", "trades": "成交", "cancels": "撤单", "level updates": "价位更新", "rows": "逐笔"})
_AND = Message(" and ", "、")
_ENDS = Message(
    "The {streams} end at {start}, and the rest of the data goes on.", "{streams}记录止于 {start}，其余数据仍在继续。"
)
_MISSING = Message("The {streams} from {start} to {end} are missing.", "缺少 {start} 至 {end} 的{streams}记录。")


class _Silence(NamedTuple):
    """The time between two neighbouring rows of a stream, in which some are missing."""

    start: int
    end: int
    stream: str
    before: int
    """The stream's last row before it, or MISSING."""
    final: bool
    """Whether the stream never resumes."""
    seen: list[int]
    """The times within it at which snapshots showed that rows were missing."""


def find_outages(replay: Replay, everything: Incident, adds: Adds) -> list[Diagnosis]:
    """One diagnosis for each outage, with its span. Streams that are silent together are one outage."""
    silences = [silence for kind in _STREAMS for silence in _silences(replay, kind, everything, adds)]
    for gap in everything.of(Sign.GAP):
        if gap.event != MISSING and -gap.shortfall >= _LEAST_ROWS:
            start, end = replay.timeline.time_at(np.array([gap.position, gap.until])).tolist()
            silences.append(_Silence(start, end, "", gap.event - 1, False, [start, end]))
    groups: list[list[_Silence]] = []
    for silence in sorted(silences):
        if groups and silence.start <= max(each.end for each in groups[-1]):
            groups[-1].append(silence)
        else:
            groups.append([silence])
    return [_diagnosis(replay, [each for each in group if each.stream] or group) for group in groups]


def _diagnosis(replay: Replay, silences: list[_Silence]) -> Diagnosis:
    # A thin stream is silent for longer than the outage, so take the time that they share and what snapshots add to it.
    last_to_stop = max(silences)
    bounds = [last_to_stop.start, min(each.end for each in silences), *(t for each in silences for t in each.seen)]
    start, end = min(bounds), max(bounds)
    streams = [name for name in _STREAMS.values() if any(each.stream == name for each in silences)] or ["rows"]
    names, clock = joined(map(_NAMES, streams), _AND), replay.instrument.clock_text
    # Cancels stop before the close on every day, so they decide only where they alone are missing.
    deciding = [each for each in silences if each.stream != _STREAMS[Kind.CANCEL]] or silences
    if any(each.final for each in deciding) and last_to_stop.before != MISSING:
        cause = Fault.ENDS_EARLY
        sentence = _ENDS.with_fields(streams=names, start=clock(start))
    else:
        cause = Fault.OUTAGE
        sentence = _MISSING.with_fields(streams=names, start=clock(start), end=clock(end))
    return Diagnosis(cause, sentence, last_to_stop.before, (start, end))


def _silences(replay: Replay, kind: Kind, everything: Incident, adds: Adds) -> Iterator[_Silence]:
    """Silence `i` of a stream is the time before its row `i`. The last one follows its last row."""
    rows = np.flatnonzero(replay.events.of(kind))
    if not len(rows) and kind is not Kind.TRADE:
        return  # a feed of trades alone, or a layout that does not recognise its cancels
    times = replay.timeline.time_at(replay.timeline.position_after(rows))
    opening = min([replay.span[0], *replay.market.phases.start[1:2]])
    edges = np.concatenate([[opening], times, replay.span[1:]])
    stamps, silence, missing = _shown_by_snapshots(replay, kind, edges)
    found = np.bincount(silence, missing, len(rows) + 1) >= _LEAST_ROWS
    if kind is Kind.ADD:
        found |= _shown_by_ids(everything, adds, rows)
    elif kind is Kind.TRADE and len(rows) and not replay.alignment.compared.any():
        found[_shown_by_stale_orders(replay, everything, rows)] = True
    compared = np.flatnonzero(replay.alignment.compared)
    for i in np.flatnonzero(found).tolist():
        start, end = int(edges[i]), int(edges[i + 1])
        # An outage starts from a book that was right. Otherwise some earlier fault explains the evidence as well.
        earlier = replay.alignment.mismatched[compared[: np.searchsorted(replay.snapshots.time[compared], start)][-20:]]
        if earlier.sum() <= max(len(earlier) / 4, 1):
            seen = np.clip(stamps[silence == i], start, end).tolist()
            yield _Silence(start, end, _STREAMS[kind], int(rows[i - 1]) if i else MISSING, i == len(rows), seen)


def _shown_by_snapshots(replay: Replay, kind: Kind, edges: Array) -> tuple[Array, Array, Array]:
    """The snapshots that put missing rows in a silence: their stamps, the silence, and the least number of rows.

    The silence has to fill most of the time since the snapshot before, and more rows must be missing than are there.
    """
    rows, clock = np.flatnonzero(replay.alignment.compared), PlayClock.of(replay)
    stamps = replay.snapshots.time[rows]
    played, edges = clock.played(np.append(edges[0], stamps)), clock.played(edges)
    start, end = played[:-1], played[1:]
    silence = np.searchsorted(edges[1:-1], (start + end) // 2)
    overlap = np.minimum(end, edges[silence + 1]) - np.maximum(start, edges[silence])
    present = np.diff(np.searchsorted(edges[1:-1], played))
    missing = _trades_missing(replay, rows) if kind is Kind.TRADE else _orders_missing(replay, rows, kind)
    counts = (2 * overlap > end - start) & (missing > present)
    return stamps[counts], silence[counts], missing[counts]


def _trades_missing(replay: Replay, rows: Array) -> Array:
    """For each of these snapshots, at least how many trades it counts that never turn up."""
    placed, counted = replay.alignment.placements[rows], (replay.snapshots.trades[rows] != MISSING).all()
    counter = "trades" if counted else "volume"
    for_good = np.minimum.accumulate(placed[f"{counter}_offset"][::-1])[::-1]
    gained = np.minimum(placed[f"{counter}_change"], np.diff(for_good, prepend=0))
    return gained if counted else np.sign(gained)


def _orders_missing(replay: Replay, rows: Array, kind: Kind) -> Array:
    """For each of these snapshots, the levels that newly differ in a way that missing rows of a kind would explain."""
    found, volume = new_differences(replay), replay.alignment.placements["volume_change"][rows]
    rank, short = np.searchsorted(rows, found["snapshot"]), found["expected"] - found["actual"]
    new = in_view(replay, found["level"], rows[np.maximum(rank - 1, 0)])
    if kind is Kind.LEVEL:
        return np.bincount(rank[new], minlength=len(rows))
    levels = np.bincount(rank[new & (short > 0 if kind is Kind.ADD else short < 0)], minlength=len(rows))
    # Too much traded also leaves levels short, and too little leaves them too large.
    return np.where(volume >= 0 if kind is Kind.ADD else volume == 0, levels, 0)


def _shown_by_ids(everything: Incident, adds: Adds, rows: Array) -> Array:
    """Which silences of the orders would have held several of the ids that events name and no row added."""
    named = {s.order_id: s.event for s in reversed(everything.of(Sign.UNKNOWN_ID)) if adds.never_added(s.order_id)}
    before = adds.row_before(np.array(list(named), np.int64))
    silence = np.searchsorted(rows, before, "right")
    found = np.bincount(silence, minlength=len(rows) + 1) >= _LEAST_ROWS
    # An id that is named before its turn does not come from the same numbering.
    found[silence[np.array(list(named.values()), np.int64) < before]] = False
    return found


def _shown_by_stale_orders(replay: Replay, everything: Incident, rows: Array) -> list[int]:
    """Without snapshots: the silence of the trades in which orders first go stale, if it is far longer than usual."""
    lengths = np.diff(rows, prepend=-1, append=replay.events.size)
    for stale in everything.of(Sign.CROSSED, Sign.SKIPPED_ORDER)[:1]:
        i = int(np.searchsorted(replay.timeline.position_after(rows), stale.position))
        around = np.append(lengths[max(i - 50, 1) : i], lengths[i + 1 : i + 51])
        if len(around) >= 50 and lengths[i] > 2 * around.max():
            return [i]
    return []
