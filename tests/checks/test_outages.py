"""A stream that is missing for a while is one finding, and the report says how much of the day is proved."""

from dataclasses import replace

import numpy as np
import pytest

import tickscope
from tests import made
from tickscope import faults
from tickscope.batch.builtin_scans import health
from tickscope.cli import main
from tickscope.day import Day
from tickscope.engine import time_of
from tickscope.model import Kind, Snapshots

ORDERS, TRADES = [Kind.ADD, Kind.CANCEL], [Kind.TRADE]


@pytest.fixture(scope="module")
def days(real_data, moutai):
    wind = real_data / "wind" / "20251209"
    return {"600519": moutai} | {code[:6]: tickscope.load(wind / f"{code}.zip") for code in ("000020.SZ", "600032.SH")}


def without(day, kinds, start, end, *, snapshots=False):
    feed = day.replay.feed

    def during(times):
        return (times >= time_of(day.replay, start)) & (times < time_of(day.replay, end))

    events = feed.events.take(~(np.isin(feed.events.kind, kinds) & during(feed.events.time)))
    return Day(replace(feed, events=events, snapshots=feed.snapshots.take(~(during(feed.snapshots.time) & snapshots))))


def spans(day, severity="error"):
    """Each finding's cause, and its start and end to the nearest minute."""
    found = day.check().findings.query("severity == @severity and cause.notna() and cause != 'repeated row'")
    return [(f.cause, f"{f.time.round('min'):%H:%M}", f"{f.end.round('min'):%H:%M}") for f in found.itertuples()]


@pytest.mark.parametrize("symbol", ["600519", "000020", "600032"])
@pytest.mark.parametrize("kinds", [[Kind.ADD], ORDERS, TRADES, [Kind.TRADE, Kind.CANCEL], ORDERS + TRADES])
def test_an_outage_or_an_early_end_is_one_finding_with_its_span(days, symbol, kinds):
    assert spans(without(days[symbol], kinds, "10:00", "10:01")) == [("outage", "10:00", "10:01")]
    ((cause, start, end),) = spans(without(days[symbol], kinds, "14:00", "23:00"))
    assert (cause, start) == ("rows end early", "14:00") and end >= "15:00"


def test_an_outage_of_every_stream_is_one_finding(moutai):
    broken = without(moutai, ORDERS + TRADES, "10:00", "10:05", snapshots=True)
    assert (spans(broken), spans(broken, "info")) == ([("outage", "10:00", "10:05")], [])


@pytest.mark.parametrize("kinds", [ORDERS, TRADES])
def test_an_outage_is_found_without_snapshots(moutai, kinds):
    ticks = Day(replace(moutai.replay.feed, snapshots=Snapshots.build()))
    assert spans(without(ticks, kinds, "10:00", "10:01")) == [("outage", "10:00", "10:01")]


@pytest.mark.parametrize(("kind", "cause"), [("trade", "shifted clock"), ("order", "unknown")])
def test_a_stream_on_another_clock_is_no_outage_where_streams_merge_by_time(days, kind, cause):
    assert [found for found, _, _ in spans(faults.shift(days["600032"], "5s", kind))] == [cause]


@pytest.mark.parametrize(("lost", "cause"), [(range(20, 21), "lost row"), (range(20, 30), "outage")])
def test_level_updates_that_are_lost_are_not_called_orders(lost, cause):
    def update(second):
        return made.add(f"10:00:{second:02}", made.BUY, 10 - second % 3, 100 + second) | {"kind": Kind.LEVEL}

    def shown(second):
        levels = sorted((10 - each % 3, 100 + each) for each in range(max(second - 2, 0), second + 1))
        return made.snapshot(f"10:00:{second:02}.5", levels[::-1])

    events = [update(second) | {"seq": 100 * second} for second in range(50) if second not in lost]
    findings = made.day(events, [shown(second) for second in range(50)], from_open=True).check().findings
    assert findings["cause"].tolist() == [cause]
    assert "update" in findings["message"][0]


def test_an_outage_does_not_hide_later_faults(moutai):
    broken = without(without(moutai, ORDERS, "10:00", "10:01"), TRADES, "11:00", "11:02")
    assert spans(faults.lose(broken, "trade", at="14:00")) == [
        ("outage", "10:00", "10:01"),
        ("outage", "11:00", "11:02"),
        ("lost trade", "14:00", "14:00"),
    ]


@pytest.mark.parametrize("symbol", ["600519", "000020"])
@pytest.mark.parametrize(
    ("start", "end", "minutes", "finding"),
    [
        ("10:00", "10:30", 30, ("outage", "10:00", "10:30")),
        ("10:00", "10:01", 1, ("outage", "10:00", "10:01")),
        ("14:00", "23:00", 57, ("rows end early", "14:00", "15:00")),
    ],
)
def test_time_without_snapshots_is_not_proved(days, symbol, start, end, minutes, finding):
    broken = without(days[symbol], [], start, end, snapshots=True)
    report = broken.check()
    assert report.ok and spans(broken, "info") == [finding]
    assert report.to_dict()["health"]["proved"] == pytest.approx(1 - minutes / 237, abs=0.001)
    assert "but only" in report.verdict() and "100.00%" not in report.text() + report._repr_html_()


def test_a_day_that_is_cut_short_is_proved_only_so_far(moutai):
    assert moutai.check().verdict() == "600519 2023-02-01: no errors, and all of the day proved"
    morning = without(moutai, ORDERS + TRADES, "12:00", "23:00", snapshots=True).check()
    assert morning.health.proved == pytest.approx(120 / 237, abs=0.001)


def test_the_health_scan_and_the_command_say_how_much_was_proved(tmp_path, capsys):
    broken = without(tickscope.sample("calm"), [], "10:00", "10:30", snapshots=True)
    folder = broken.save(tmp_path / "day")
    assert main(["check", str(folder)]) == 0
    assert "no errors found, but only 87.3" in capsys.readouterr().out
    assert health(broken)["proved"].tolist() == [pytest.approx(207 / 237, abs=0.001)]


def test_without_orders_or_snapshots_nothing_is_proved(moutai):
    for broken in (without(moutai, ORDERS, "00:00", "23:00"), without(moutai, [], "00:00", "23:00", snapshots=True)):
        report = broken.check()
        assert report.health.proved == 0
        assert "the book is not proved" in report.verdict() and "100.00%" not in report.text()
