import datetime as dt
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tickscope
from tests import made
from tests.analysis.days import PRECISIONS, simulated
from tests.made import BUY, SELL, add, cancel, trade
from tickscope.cases import Case, DifferentDataWarning
from tickscope.day import Day
from tickscope.model import MISSING, Ordering

EVENTS = [
    add("10:00:00", BUY, 10.00, 100, 1),
    add("10:00:00", BUY, 9.90, 100, 2),
    add("10:00:00", BUY, 9.80, 100, 3),
    trade("10:00:05", SELL, 10.00, 100, 1, 4),
    trade("10:00:05", SELL, 9.90, 100, 2, 4),
    trade("10:00:05", SELL, 9.80, 50, 3, 4),
    cancel("10:00:09", BUY, 9.80, 50, 3),
]
DAY = made.day(EVENTS, remainders=True)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "dive.yaml"


def test_notes_are_added_edited_deleted_and_reopened(path):
    case = DAY.case(path, title="跳水")
    late = case.note("10:00:09", "second", tags="end")
    early = case.note("10:00:00", "first", until="10:00:05", price=9.9)
    gone = case.note("10:00:01", "wrong")
    case.edit(late, "2nd", order=3)
    case.edit(early.id, price=None)
    case.delete(gone)
    assert repr(DAY.case(path)).splitlines() == [
        "跳水: 2 notes on DEMO",
        "  10:00:00 to 10:00:05: first",
        "  10:00:09, order 3 [end]: 2nd",
    ]
    with pytest.raises(KeyError, match="deleted elsewhere"):
        case.edit(gone, "again")


def test_rerunning_a_cell_adds_nothing(path):
    first, again = (DAY.case(path).note("10:00", "once") for _ in range(2))
    assert DAY.case(path).notes == [first] == [again]


@pytest.mark.parametrize("row", [DAY.trades.iloc[0], DAY.dives().iloc[0]], ids=["trade", "dive"])
def test_a_row_from_another_day_is_pinned_by_its_time(path, row):
    earlier = [add("09:59:00", SELL, 11.00, 100, 100 + k) for k in range(9)]
    other = made.day([*earlier, *EVENTS], remainders=True)
    note = other.case(path).note(row, "x")
    assert f"{note.time.round('ms'):%T}" == "10:00:05" and note.position >= 12
    assert note.end is None or note.end_position == 15


def test_a_dive_an_order_and_a_price_pin_themselves(path):
    case, dive = DAY.case(path), DAY.dives().iloc[0]
    span = case.note(dive, "the sweep")
    assert (span.time, span.position, span.end_position) == (dive["start"], 3, 6)
    assert DAY.book(span) == DAY.book(dive)
    assert (case.note(DAY.order(2), "x").order_id, case.note(text="x", order=2).position) == (2, 2)
    assert case.note(text="x", price=9.9).time == dive["start"]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"at": "25:00"}, "not a time"),
        ({"at": "21:00"}, "outside this data"),
        ({"at": "10:00:05", "until": "10:00:00"}, "before it starts"),
        ({"at": "10:00", "order": 99}, "no order 99"),
        ({"at": "10:00", "price": -1}, "price"),
        ({"at": "10:00", "text": 5}, "must be text"),
        ({"at": "10:00", "text": " \u3000\n"}, "only spaces"),
        ({"text": "x"}, "needs a moment"),
    ],
)
def test_a_bad_note_is_refused_and_changes_nothing(path, arguments, error):
    case = DAY.case(path)
    before = path.read_bytes()
    with pytest.raises((ValueError, TypeError, KeyError), match=error):
        case.note(**arguments)
    assert path.read_bytes() == before


def test_listeners_hear_of_every_change_until_they_leave(path):
    case, heard = DAY.case(path), []
    leave = case.subscribe(lambda: heard.append(len(case.notes)))
    case.note("10:00", "mine")
    DAY.case(path).note("10:00", "theirs")
    case.refresh()
    leave()
    case.note("10:00", "unheard")
    assert heard == [1, 2]


@pytest.mark.parametrize("precision", PRECISIONS)
def test_any_position_comes_back_exactly(path, precision):
    day = simulated(precision)
    timeline, case = day.replay.timeline, day.case(path)
    positions = [
        0,
        timeline.size,
        *range(timeline.size // 2, timeline.size // 2 + 12),
        *timeline.snapshot_position[-3:],
    ]
    for position in positions:
        case.note({"time": day.replay.instrument.timestamp(timeline.time_at(position)), "position": position}, "x")
    assert [note.position for note in day.case(path).notes] == sorted(set(positions))


def test_a_note_keeps_its_event_when_positions_move(path):
    repaired = simulated("damaged")
    marked = Day(repaired.replay.feed, "mark")
    rows = range(20_000, 20_010)
    for row in rows:
        repaired.case(path).note(repaired.events.iloc[row], "x")
    case = marked.case(path)
    assert [note.position for note in case.notes] == marked.events["position"][rows].tolist()
    assert case.notes[0].position != repaired.events["position"][rows[0]]
    assert case.mismatch is None


def test_a_note_keeps_its_event_in_a_layout_with_another_order_and_no_numbers(path):
    DAY.case(path).note(DAY.events.iloc[0], "the first bid")
    shuffled = [event | {"seq": MISSING} for event in (EVENTS[1], EVENTS[2], EVENTS[0], *EVENTS[3:])]
    other = made.day(shuffled, remainders=True, ordering=Ordering.TIME)
    (note,) = other.case(path).notes
    assert (note.position, note.exact, other.case(path).mismatch) == (3, True, None)


def test_a_note_keeps_its_event_through_the_native_layout(path, tmp_path, moutai):
    for row in (0, 1500, 40_000, -1):
        moutai.case(path).note(moutai.events.iloc[row], "x")
    again = tickscope.load(moutai.save(tmp_path / "saved")).case(path)
    assert (again.notes, again.mismatch) == (moutai.case(path).notes, None)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (made.day(EVENTS, remainders=True, symbol="ELSE"), "DEMO 2024-03-01, not ELSE 2024-03-01"),
        (made.day(EVENTS[:-1], remainders=True), "4 orders, not 3"),
        (made.day([*EVENTS[:5], EVENTS[5] | {"qty": 51}, EVENTS[6]], remainders=True), "other trades"),
    ],
)
def test_different_data_is_reported_until_it_is_adopted(path, other, words):
    DAY.case(path).note(DAY.events.iloc[-1], "the cancel")
    with pytest.warns(DifferentDataWarning, match=words):
        case = other.case(path)
    assert words in repr(case)
    assert case.notes[0].exact == (len(other.events) == len(EVENTS))
    case.adopt_data()
    assert case.mismatch is None


def test_the_price_scale_is_no_difference(path):
    feed = DAY.replay.feed
    finer = replace(
        feed,
        instrument=replace(feed.instrument, price_scale=10**9),
        events=feed.events.replace(price=feed.events.price * 10**5),
    )
    DAY.case(path)
    assert Day(finer).case(path).mismatch is None


def test_the_size_scale_is_no_difference(path):
    feed = DAY.replay.feed
    events = feed.events.replace(qty=feed.events.qty * 1000)
    DAY.case(path)
    finer = replace(feed, instrument=replace(feed.instrument, size_scale=1000), events=events)
    assert Day(finer).case(path).mismatch is None


def test_bonds_that_were_counted_in_the_feeds_lots_are_no_difference(path):
    feed = DAY.replay.feed
    in_lots = replace(feed, instrument=replace(feed.instrument, symbol="113050", venue="SSE"))
    Day(in_lots).case(path)
    assert Day(replace(in_lots, events=feed.events.replace(qty=feed.events.qty * 10))).case(path).mismatch is None


def test_a_session_that_was_dated_by_the_calendar_is_no_difference(path):
    feed = DAY.replay.feed
    DAY.case(path)
    next_trading_date = replace(feed, instrument=replace(feed.instrument, venue="", date=dt.date(2024, 3, 4)))
    assert Day(next_trading_date).case(path).mismatch is None
    same_rows_later = next_trading_date.with_times(lambda times: times + 3 * 86_400 * 10**9)
    with pytest.warns(DifferentDataWarning, match="2024-03-01, not DEMO 2024-03-04"):
        Day(same_rows_later).case(path)


def test_a_note_in_an_hour_that_the_clock_repeats_keeps_its_pass(path):
    feed, first_pass = DAY.replay.feed, pd.Timestamp("2023-11-05 01:30-04:00").value
    instrument = replace(feed.instrument, venue="", zone="America/New_York", date=dt.date(2023, 11, 5))
    times = first_pass + np.array([0, 0, 0, 1, 1, 1, 1]) * 3600 * 10**9
    day = Day(replace(feed, instrument=instrument, events=feed.events.replace(time=times)))
    for row in (0, -1):
        day.case(path).note(day.events.iloc[row], "x")
    assert [(note.time.value, note.exact) for note in day.case(path)] == [(times[0], True), (times[-1], True)]
    with pytest.warns(DifferentDataWarning):
        assert [(f"{note.time:%F %R}", note.exact) for note in DAY.case(path)] == [("2024-03-01 01:30", False)] * 2


def test_a_missing_case_need_not_be_started(path):
    with pytest.raises(FileNotFoundError):
        DAY.case(path, create=False)
    assert not path.exists()


WRITER = """
import sys
from tests.cases.test_case import DAY, Case
case = Case(DAY.replay, sys.argv[1])
print(flush=True)
sys.stdin.readline()
for k in range(int(sys.argv[2])):
    case.note("10:00", f"{sys.argv[3]} {k} " + "x" * int(sys.argv[4]))
"""


def writers(request, path, count, names, length):
    """Processes that have opened the case, and start to write at the same moment."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": request.config.rootpath}
    started = [
        subprocess.Popen([sys.executable, "-c", WRITER, path, str(count), name, str(length)], **pipes) for name in names
    ]
    for process in started:
        request.addfinalizer(process.communicate)
        request.addfinalizer(process.kill)
        process.stdout.readline()
    for process in started:
        process.stdin.write(b"\n")
        process.stdin.flush()
    return started


def test_two_processes_on_one_file_lose_no_note(request, path):
    assert [process.wait(60) for process in writers(request, path, 25, "ab", 0)] == [0, 0]
    assert {note.text for note in DAY.case(path).notes} == {f"{name} {k} " for name in "ab" for k in range(25)}


def test_a_process_killed_while_saving_leaves_a_whole_file_and_no_lock(request, path):
    (process,) = writers(request, path, 2000, "a", 2000)
    deadline = time.monotonic() + 30
    while not (path.stat().st_size > 20_000 and any(path.parent.glob("*.tmp"))):
        assert time.monotonic() < deadline, "never saw a save in progress"
    process.kill()
    process.wait()
    case = Case(DAY.replay, path)
    assert [note.text for note in case] == [f"a {k} " + "x" * 2000 for k in range(len(case.notes))] != []
    assert case.note("10:00", "after") in case.notes
