"""A user's own check, in the report like the built-in ones."""

import json
from functools import partial

import pandas as pd
import pytest

from tests.analysis.days import clock, simulated
from tickscope.views.player.findings import FindingsBrowser


def large_trades(day, least=30_000):
    """No trade is <b>large</b>."""
    return day.trades[day.trades["qty"] >= least]


def test_its_rows_are_findings_in_the_summary_the_timeline_and_every_view():
    day = simulated()
    rows, plain, report = large_trades(day), day.check(), day.check(extra=[large_trades])
    assert len(rows) > 1 and plain.ok and not report.ok and day.check().ok
    assert report.summary.loc["large_trades", ["failed", "status"]].tolist() == [len(rows), "failed"]
    found = report.findings[report.findings["check"] == "large_trades"]
    assert found["position"].tolist() == rows["position"].tolist()
    assert found["seq"].tolist() == rows["seq"].tolist()
    assert set(report.timeline.query("state == 'flagged'")["start"]) == set(rows["time"])
    assert report.health == plain.health
    assert f"{len(rows)} errors" in report.verdict() and "No trade is <b>large</b>." in repr(report)
    html = report._repr_html_()
    assert "flagged" in html and "&lt;b&gt;large" in html and "<b>large</b>" not in html
    assert report.explain(0).events.query("blamed")["qty"].tolist() == [rows["qty"].iloc[0]]
    assert "flagged" in [trace.name for trace in report.plot().data]
    assert json.loads(json.dumps(report.to_dict()))["summary"]["large_trades"]["failed"] == len(rows)


def test_a_click_on_a_finding_opens_a_player_that_marks_the_users_own():
    day = simulated()
    browser = FindingsBrowser(day.check(extra=[large_trades]), "", "")
    browser._receive(None, {"finding": 1}, None)
    assert browser.player.book.position == large_trades(day)["position"].iloc[1]
    assert len(browser.player.marks) == len(large_trades(day))
    browser.player.close()


def test_spans_messages_and_information():
    day = simulated()
    rows = [
        {"start": "10:20", "end": "10:25", "message": "Second {x}", "expected": 1, "actual": 2},
        {"start": "10:00", "severity": "info"},
        {"start": "10:10", "end": "10:21", "message": "First"},
    ]
    report = day.check(extra=[lambda day: rows, lambda day: rows[1]])
    findings, timeline = report.findings.query("check == 'extra'"), report.timeline
    assert findings["message"].tolist() == ["First", "Second {x}", "Found by extra."]
    assert report.summary["failed"][["extra", "extra_2"]].tolist() == [2, 0]
    assert clock(timeline.query("state == 'flagged'").iloc[0][["start", "end"]]) == ["10:10:00", "10:25:00"]
    assert timeline["start"][1:].tolist() == timeline["end"][:-1].tolist()
    assert day.check(extra=[lambda day: rows[1]]).ok


def test_a_check_that_finds_nothing_passes_and_cannot_take_a_built_in_name():
    def book(day):
        return None

    day = simulated()
    report = day.check(extra=[book, partial(large_trades, least=10**9), lambda day: [], lambda day: pd.DataFrame()])
    assert report.ok
    assert report.summary["status"][["book_2", "large_trades", "extra", "extra_2"]].eq("passed").all()
    assert report.timeline.equals(day.check().timeline)


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        (42, "returned int"),
        (False, "returned bool"),
        ("fine", "returned str"),
        (pd.Series([True, False]), "returned Series"),
        (pd.DataFrame({"qty": [1]}), "no `time`"),
        ([{"time": "noon"}], "'noon' is not a time"),
        ([{"time": "10:00"}, {"time": None}], "has no time"),
        ({"time": "10:00", "end": "09:00"}, "before its time"),
        ({"time": "10:00", "severity": "bad"}, "not 'bad'"),
    ],
)
def test_nonsense_is_refused_by_the_checks_name(returned, words):
    def mine(day):
        return returned

    with pytest.raises((TypeError, ValueError), match=f"The check mine must return.*{words}"):
        simulated().check(extra=[mine])


def test_a_check_that_raises_is_named_and_keeps_its_traceback():
    with pytest.raises(RuntimeError, match="The check extra raised KeyError: 'size'") as raised:
        simulated().check(extra=[lambda day: day.trades["size"]])
    assert isinstance(raised.value.__cause__, KeyError)
    with pytest.raises(TypeError, match="functions of a day"):
        simulated().check(extra=["book"])
