"""One fault is one finding, with its cause."""

from dataclasses import replace

import numpy as np
import pytest

import tickscope
from benchmarks import faults as planted
from tests import made
from tickscope import faults
from tickscope.day import Day
from tickscope.engine import time_of
from tickscope.model import Events, Kind, Ordering, Snapshots, flag


def errors(day):
    findings = day.check().findings
    return findings[findings["severity"] == "error"]


@pytest.fixture(scope="module")
def shanghai():
    return tickscope.simulate("calm", 30_000, 3, style="shanghai")


@pytest.fixture(scope="module")
def shenzhen():
    return tickscope.simulate("dive", 30_000, 4, style="shenzhen")


def changed(day, events, **more):
    return Day(replace(day.replay.feed, events=events, **more))


def test_seeded_faults_are_found_in_time_and_mostly_with_their_cause(moutai, shenzhen):
    total = planted.table([moutai, shenzhen], 48).loc["all"]
    assert total["found in time"] == total["shows"] > 24
    assert total["right cause"] >= 0.9 * total["shows"]


@pytest.mark.parametrize("on_fault", ["repair", "mark"])
def test_one_lost_trade_is_one_finding(moutai, on_fault):
    lost = moutai.trades.iloc[5000]
    broken = faults.lose(moutai.rebuild(on_fault), "trade", at=lost)
    (finding,) = errors(broken).itertuples()
    assert (finding.cause, finding.expected - finding.actual, finding.symbol) == ("lost trade", lost["qty"], "600519")
    assert abs((finding.time - lost["time"]).total_seconds()) < 5
    if on_fault == "repair":
        assert (~broken.check().by_snapshot["ok"]).sum() <= 5


@pytest.mark.parametrize("start", ["09:15", "14:57"])
def test_one_order_lost_in_an_auction_is_one_finding(moutai, start):
    orders = moutai.orders[moutai.orders["time"].dt.strftime("%H:%M") >= start]
    for order in orders[orders["filled"] > 0].iloc[:60:10].itertuples():
        assert errors(faults.lose(moutai, "add", at=order))["cause"].tolist() == ["lost add"]


def test_a_thousandth_of_order_rows_lost_leaves_99_percent_passing(moutai):
    report = faults.lose(moutai, "order", share=0.001).check()
    continuous = report.by_snapshot["ok"][moutai.snapshots["phase"] == "continuous"]
    assert 0.99 <= continuous.mean() < 1
    assert {"matched", "mismatched", "repaired"} <= set(report.timeline["state"])
    assert 0 < report.health.degraded < 0.03


def test_lost_cancel_points_at_the_order_and_explains_itself(moutai):
    cancels = moutai.events.query("kind == 'cancel'")
    lost = cancels[cancels["time"].dt.hour == 10].iloc[0]
    broken = faults.lose(moutai, at=lost)
    (finding,) = errors(broken).itertuples()
    assert (finding.cause, finding.file) == ("lost cancel", "entrust.csv")
    assert str(lost["order_id"]) in finding.message
    explanation = broken.check().explain(finding)
    assert explanation.books.query("difference != 0")[["price", "difference"]].to_numpy().tolist() == [
        [lost["price"], -lost["qty"]]
    ]
    assert finding.snapshot in set(explanation.events["snapshot"])
    assert explanation.events.query("blamed")[["order_id", "line"]].to_numpy().tolist() == [
        [lost["order_id"], finding.line]
    ]


def test_explain_centres_on_the_blamed_row_and_marks_it(moutai):
    events = moutai.replay.events
    row = np.flatnonzero(events.of(Kind.ADD) & (events.time > time_of(moutai.replay, "09:30:00.5")))[0]
    price = events.price.copy()
    price[row] += 3
    explanation = changed(moutai, events.replace(price=price)).check().explain(0)
    assert len(explanation.events) > 100
    assert explanation.excerpt().index[10] == explanation.finding["event"] == row
    (marked,) = (line for line in repr(explanation).splitlines() if "this row" in line)
    assert str(events.id[row]) in marked
    (marked,) = (line for line in explanation._repr_html_().split("<tr") if "this row" in line)
    assert str(events.id[row]) in marked


def test_a_finding_names_one_moment(moutai):
    broken = faults.lose(moutai, share=0.0005)
    findings = broken.check().findings
    assert len(findings) > 20
    timeline = broken.replay.timeline
    for finding in findings.itertuples():
        time = time_of(broken.replay, finding.time)
        assert timeline.time_at(finding.position) <= time <= timeline.clock[min(finding.position, timeline.size - 1)]
        assert broken.book(finding).position == finding.position


@pytest.mark.parametrize(("side", "factor"), [(1, 10), (-1, 0.1)])
def test_one_price_in_the_wrong_unit_is_named_without_snapshots(moutai, side, factor):
    events, feed = moutai.replay.events, moutai.replay.feed
    lasting = moutai.orders.query("filled == 0 and cancelled == 0 and time.dt.hour == 10")["order_id"]
    row = np.flatnonzero(events.of(Kind.ADD) & (events.side == side) & np.isin(events.id, lasting))[0]
    price = events.price.copy()
    price[row] = round(price[row] * factor, -2)
    bare = {"snapshots": Snapshots.build(), "instrument": replace(feed.instrument, prev_close=None)}
    found = errors(changed(moutai, events.replace(price=price), **bare))
    assert found[["cause", "event"]].to_numpy().tolist() == [["wrong price unit", row]]


def test_a_cause_that_the_evidence_contradicts_is_unknown():
    """The order was never added, but that cannot make another level too large."""
    events = [made.add("10:00:00", made.BUY, 10, 300, 1), made.cancel("10:00:01", made.BUY, 9.99, 100, 2)]
    shown = [made.snapshot("09:59:59"), made.snapshot("10:00:02", [(10, 270), (9.98, 50)])]
    assert errors(made.day(events, shown))["cause"].tolist() == ["unknown"]


@pytest.mark.parametrize(("field", "cause"), [("price", "wrong price unit"), ("qty", "wrong size unit")])
@pytest.mark.parametrize("factor", [100, 0.01])
def test_whole_day_in_the_wrong_unit_is_one_finding(shanghai, field, cause, factor):
    assert errors(faults.rescale(shanghai, field, factor))["cause"].tolist() == [cause]


def test_cancels_that_give_what_remains_are_recognised(shanghai):
    events = shanghai.replay.events
    broken = changed(shanghai, events.replace(qty=events.qty * ~events.of(Kind.CANCEL), flags=0))
    assert errors(broken)["cause"].tolist() == ["cancel size means what remains"]


def test_row_repeated_under_a_new_number_is_recognised(shanghai):
    events = shanghai.replay.events
    row = np.flatnonzero(events.of(Kind.TRADE))[3000]
    doubled = events.take(np.sort(np.append(np.arange(events.size), row)))
    assert errors(changed(shanghai, doubled.replace(seq=np.arange(doubled.size) * 7)))["cause"].tolist() == [
        "repeated row"
    ]


def test_patterns_of_a_wrong_layout_come_first(shanghai, shenzhen):
    events = shenzhen.replay.events
    unmatched = changed(shenzhen, events.replace(id=events.id + 10**12 * events.of(Kind.CANCEL)))
    assert errors(unmatched).iloc[0][["cause", "systematic"]].tolist() == ["cancels unmatched", True]

    events = shanghai.replay.events
    trades = events.take(events.of(Kind.TRADE) & (events.side != 0))
    as_orders = trades.replace(
        kind=Kind.ADD, side=-trades.side, id=trades.id + 10**12, seq=trades.seq, buy_id=0, sell_id=0
    )
    assert errors(changed(shanghai, Events.concat([events, as_orders]))).iloc[0]["cause"] == "trades counted as orders"

    events = shenzhen.replay.events
    fills_first = events.take(np.lexsort((events.of(Kind.ADD), events.time)))
    swapped = changed(shenzhen, fills_first.replace(seq=events.seq))
    assert errors(swapped).iloc[0]["cause"] == "wrong same-time order"


def test_swapped_side_codes_are_one_pattern(shanghai, shenzhen):
    for day in (shanghai, shenzhen):
        events = day.replay.events
        swapped = events.replace(side=-events.side, buy_id=events.sell_id, sell_id=events.buy_id)
        assert errors(changed(day, swapped))["cause"].tolist() == ["sides swapped"]


@pytest.mark.parametrize(("kind", "by"), [("order", "-5s"), ("trade", "5s"), (None, "-60s"), (None, "1h")])
def test_any_stream_on_another_clock_is_one_finding(moutai, kind, by):
    assert errors(faults.shift(moutai, by, kind))["cause"].tolist() == ["shifted clock"]


def test_one_lost_trade_is_one_finding_without_snapshots(moutai):
    ticks = Day(replace(moutai.replay.feed, snapshots=Snapshots.build()))
    found = [len(errors(faults.lose(ticks, "trade", seed=seed))) for seed in range(6)]
    assert max(found) == 1  # none where nothing later touches the order that it filled


def test_auction_trades_that_name_no_known_order_are_one_pattern(shanghai):
    events = shanghai.replay.events
    in_auction = events.of(Kind.TRADE) & (events.side == 0) & (events.time < time_of(shanghai.replay, "10:00"))
    broken = changed(shanghai, events.replace(buy_id=events.buy_id + 10**12 * in_auction))
    assert errors(broken)["cause"].tolist() == ["anomalies in an auction"]


def test_where_the_evidence_shows_no_cause_the_finding_says_so(shanghai):
    events = shanghai.replay.events
    row = np.flatnonzero(events.of(Kind.ADD))[5000]
    price = events.price.copy()
    price[row] += 3
    (finding,) = errors(changed(shanghai, events.replace(price=price))).itertuples()
    assert finding.cause == "unknown"
    assert "does not show the cause" in finding.message


def test_feed_in_its_own_order_may_cross_before_the_open():
    events = [made.add("08:00:00", made.BUY, 11, 1, 1, flags=flag.RESTING), made.add("08:00:01", made.SELL, 10, 1, 2)]
    report = made.day(events, ordering=Ordering.FILE).check()
    assert report.ok
    assert report.findings["field"].tolist() == ["crossed book"]
