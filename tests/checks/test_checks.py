"""Each check passes a clean day and fails on a fault planted for it."""

from dataclasses import replace

import pytest

import tickscope
from tests import made
from tests.made import BUY, SELL, add, cancel, snapshot, trade
from tickscope import faults
from tickscope.day import Day
from tickscope.model import Gap, Ordering, Shape, flag

T = "10:00:00"
SSE = {"symbol": "600000", "venue": "SSE", "from_open": True, "prev_close": 10, "remainders": True}


@pytest.fixture(scope="module")
def clean():
    return tickscope.sample("calm")


def with_snapshot_changed(day, column, index, by):
    feed = day.replay.feed
    values = getattr(feed.snapshots, column)[:].copy()
    values[index] += by
    return Day(replace(feed, snapshots=feed.snapshots.replace(**{column: values})))


def failing(report):
    return set(report.summary.index[report.summary["failed"] > 0])


def errors(report):
    return report.findings[report.findings["severity"] == "error"]


@pytest.mark.parametrize("name", ["calm", "dive", "limit-down"])
def test_samples_pass_every_check(name):
    report = tickscope.sample(name).check()
    assert set(report.summary["status"]) == {"passed"}
    assert report.health == (1, {}, 0, 1)


@pytest.mark.parametrize(
    ("check", "column", "index", "by"),
    [
        ("cum_volume", "volume", 1000, 100),
        ("cum_volume", "volume", 1000, -(10**5)),
        ("cum_volume", "trades", 1000, 1),
        ("last_price", "last_price", 1000, 7700),
        ("book", "qty", (1000, 0, 3), 137),
        ("book", "orders", (1000, 1, 3), 7),
        ("queue", "queue", (1000, 0, 0), 1),
    ],
)
def test_one_wrong_value_in_a_snapshot_fails_its_check_alone(clean, check, column, index, by):
    report = with_snapshot_changed(clean, column, index, by).check()
    assert (report.ok, failing(report)) == (False, {check})
    assert errors(report)[["check", "snapshot"]].to_numpy().tolist() == [[check, 1000]]
    assert not report.by_snapshot.loc[1000, check]


def test_falling_volume_fails_with_snapshots_alone():
    day = made.day(
        [], [snapshot(f"10:00:0{k}", [(10, 1)], last=10, volume=volume) for k, volume in enumerate((100, 300, 200))]
    )
    assert day.check().summary.loc["cum_volume", ["checked", "failed"]].tolist() == [3, 1]
    assert day.book("10:00:05").cum_volume == 300


def test_tolerance_forgives_a_level_that_is_off_by_no_more(clean):
    day = with_snapshot_changed(clean, "qty", (1000, 0, 3), 37)
    assert [day.check(tolerance).ok for tolerance in (0, 36, 37)] == [False, False, True]
    with pytest.raises(ValueError, match="tolerance"):
        day.check(-1)


def test_wrong_indication_fails_auction(clean):
    k = int((clean.replay.snapshots.shapes() == Shape.INDICATION).argmax()) + 5
    assert failing(with_snapshot_changed(clean, "qty", (k, slice(None), 0), 7).check()) == {"auction"}


def test_auction_that_trades_at_the_wrong_price_fails():
    def day(price):
        orders = [add("09:15:01", BUY, 10.04, 100, 1), add("09:15:02", SELL, 10, 100, 2)]
        return made.day([*orders, trade("09:25:00.5", made.NONE, price, 100, buy=1, sell=2)], **SSE)

    assert day(10.02).check().summary.loc["auction", "status"] == "passed"
    assert failing(day(10.01).check()) == {"auction"}


def test_shifted_trades_are_one_finding_of_sell_pressure(clean):
    report = faults.shift(clean, "4s").check()
    assert failing(report) == {"sell_pressure"}
    assert errors(report)[["cause", "actual"]].to_numpy().tolist() == [["shifted clock", 4]]


@pytest.mark.parametrize(
    ("surge", "label"), [(18, "pressure first"), (20, "same interval"), (23, "pressure after"), (24, "no surge")]
)
def test_heavy_selling_is_labelled_by_when_the_offer_surged(surge, label):
    trades = [trade(f"10:00:{k:02}", SELL, 10, 5000 if k == 20 else 100) for k in range(1, 30)]
    shown = [
        snapshot(
            f"10:00:{k:02}",
            [(10, 100)],
            [(10.01, 300 if k == surge else 100)],
            10 * (k > 0),
            100 * k + 4900 * (k >= 20),
        )
        for k in range(30)
    ]
    shown, trades = shown[10:], trades[10:]
    report = made.day(trades, shown).check()
    assert report.episodes[["label", "sold"]].to_numpy().tolist() == [[label, 5000]]
    assert report.ok


@pytest.mark.parametrize("second", [add(T, SELL, 10, 100, 2), add(T, SELL, 10.01, 100, 2)])
def test_trade_that_skips_the_head_or_a_better_price_fails_priority(second):
    report = made.day(
        [add(T, SELL, 10, 100, 1), second, trade(T, BUY, second["price"], 100, buy=3, sell=2)], **SSE
    ).check()
    assert failing(report) == {"priority"}
    assert errors(report)[["expected", "actual"]].to_numpy().tolist() == [[1, 2]]


def numbered(numbers, **options):
    return made.day(
        [add(f"10:00:{k:02}", BUY, 10, 100, k + 1, seq=seq) for k, seq in enumerate(numbers)], **SSE, **options
    )


def test_gap_in_consecutive_numbers_fails_and_shows_on_the_timeline():
    report = numbered([*range(1, 10), *range(12, 30)]).check()
    assert errors(report)[["check", "seq", "cause"]].to_numpy().tolist() == [["sequence", 10, "lost row"]]
    missing = report.timeline[report.timeline["state"] == "missing"]
    assert missing["start"].dt.second.tolist() == [8]


def test_one_symbol_cut_from_a_channel_has_no_gaps_unless_its_channel_had():
    day = numbered([5, 90, 91, 400, 1234])
    assert day.check().ok
    assert not numbered([5, 90, 91, 400, 1234], gaps=(Gap(100, 101, *day.replay.events.time[2:4]),)).check().ok


def test_time_running_backwards_fails_sequence():
    assert failing(made.day([add("10:00:05", BUY, 10, 100, 1), add("10:00:01", BUY, 10, 100, 2)], **SSE).check()) == {
        "sequence"
    }


def test_repeated_and_late_rows_are_put_right_and_only_noted(clean):
    for broken, cause in (
        (faults.repeat(clean, share=0.01), "repeated row"),
        (faults.reorder(clean, "add", by=50), "late row"),
    ):
        assert broken.digest == clean.digest
        assert broken.check().ok
        assert cause in set(broken.check().findings["cause"])


@pytest.mark.parametrize(
    ("event", "field"),
    [
        (cancel(T, BUY, 10, 100, 9), "unknown order id"),
        (add(T, BUY, 9.99, 100, 1), "repeated order id"),
        (trade(T, SELL, 10, 150, buy=1, sell=2), "overfill"),
        (trade(T, SELL, 9.5, 100, buy=1, sell=2), "fill price"),
        (add(T, BUY, 10, -100, 2), "size"),
        (add(T, SELL, 9.99, 100, 2), "crossed book"),
        (add(T, BUY, 9.995, 100, 2), "price off the tick"),
    ],
)
def test_impossible_event_fails_integrity_and_names_its_line(event, field):
    report = made.day([add("09:59:59", BUY, 10, 100, 1), event], **SSE).check()
    assert errors(report)[["check", "field", "seq", "line"]].to_numpy().tolist() == [["integrity", field, 2, 3]]


def test_a_price_past_the_limit_is_an_error_only_where_the_data_states_the_limit():
    feed = made.feed([add("09:59:59", BUY, 10, 100, 1), add(T, SELL, 11.01, 100, 2), add(T, SELL, 30, 100, 3)], **SSE)
    unstated = Day(feed).check()
    assert unstated.ok
    assert unstated.findings[["field", "actual"]].to_numpy().tolist() == [["price past the limit", 2]]
    stated = Day(replace(feed, instrument=replace(feed.instrument, limit_down=90_000, limit_up=110_000))).check()
    assert stated.summary.loc["integrity", "failed"] == 2
    assert errors(stated)[["field", "line"]].to_numpy().tolist() == [["price past the limit", 3]]


@pytest.mark.parametrize("ordering", [Ordering.SHARED, Ordering.FILE])
def test_amending_a_cancelled_order_is_an_error(ordering):
    events = [add(T, BUY, 10, 100, 1), cancel("10:00:01", BUY, 10, 100, 1), made.modify("10:00:02", BUY, 10, 70, 1)]
    found = errors(made.day(events, ordering=ordering).check())
    assert found[["cause", "line"]].to_numpy().tolist() == [["order already ended", 4]]


def test_a_book_that_stays_crossed_while_trades_go_on_is_no_auction():
    events = [
        add(T, BUY, 105, 5, 1),
        add(T, BUY, 99, 5, 2),
        add("10:00:01", SELL, 100, 5, 3),
        cancel("10:00:30", SELL, 100, 5, 3),
        add("10:00:31", SELL, 101, 5, 4),
        trade("10:00:32", SELL, 99, 1, flags=flag.TAPE_ONLY),
    ]
    report = made.day(events, ordering=Ordering.FILE, from_open=True).check()
    assert not report.ok
    assert report.findings[["cause", "line"]].to_numpy().tolist() == [["lost row", 2]]


def test_order_that_has_ended_is_no_order_from_before_a_late_start():
    events = [add(T, BUY, 10, 100, 1), cancel(T, BUY, 10, 100, 1)]
    assert made.day([*events, cancel("10:00:01", BUY, 10, 100, 7)]).check().ok
    assert failing(made.day([*events, cancel("10:00:01", BUY, 10, 100, 1)]).check()) == {"integrity"}


def test_crossed_snapshot_fails_integrity_without_any_events():
    assert failing(made.day([], [snapshot(T, [(10.05, 100)], [(10.01, 100)])]).check()) == {"integrity"}


def test_what_the_data_cannot_support_is_not_checked_with_a_reason():
    summary = made.day([trade(T, BUY, 10, 100)]).check().summary
    assert summary.loc["book"].tolist() == [0, 0, "not checked", "the data has no orders to rebuild a book from"]
    assert set(summary.index[summary["status"] == "passed"]) == {"sequence", "integrity"}


def test_real_day_passes_with_its_known_counts(moutai):
    report = moutai.check()
    assert report.ok
    counts = report.summary["checked"]
    assert counts[["book", "cum_volume", "last_price", "queue", "priority"]].tolist() == [4889] * 4 + [26_572]
    assert report.by_snapshot["auction"].sum() == 188
    assert report.episodes["label"].value_counts(sort=False).tolist() == [31, 12, 26, 58]
    assert report.latency.loc["continuous", "median"] < 1


@pytest.mark.parametrize(
    ("symbol", "opening", "closing"),
    [
        ("600536", (51.21, 61_090), (50.73, 175_007)),
        ("600761", (21.30, 30_700), (21.50, 14_200)),
        ("600961", (9.11, 580_100), (9.15, 312_300)),
        ("601825", (5.48, 2_800), (5.48, 25_000)),
        ("605580", (14.56, 197_700), (14.50, 327_500)),
    ],
)
def test_real_auctions_are_computed_from_the_orders(real_data, symbol, opening, closing):
    day = tickscope.load(real_data / "insight-sse", symbol=symbol)
    assert (day.book("09:24:59.999").auction[:2], day.book("14:59:59.999").auction[:2]) == (opening, closing)
    assert day.check().ok
    assert day.check().summary.loc["auction", "checked"] == 2
