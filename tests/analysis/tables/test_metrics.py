from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tickscope
from tests import made
from tests.analysis.days import PRECISIONS, clock, simulated
from tests.made import BUY, SELL, add, cancel, trade
from tickscope.day import Day
from tickscope.model import Snapshots

BOOK = [
    add("10:00:00", BUY, 10.00, 300, 1),
    add("10:00:00", BUY, 9.99, 500, 2),
    add("10:00:00", SELL, 10.02, 100, 3),
    add("10:00:00", SELL, 10.04, 400, 4),
]
SWEEP = [trade("10:00:01.5", BUY, 10.02, 100, 6, 3), trade("10:00:01.5", BUY, 10.04, 200, 6, 4)]
NEEDS_BOTH_SIDES = ["spread", "mid", "weighted_mid", "imbalance", "ofi"]


def worked(remainders):
    events = [
        *BOOK,
        add("10:00:00.3", BUY, 10.00, 200, 5),
        cancel("10:00:00.6", BUY, 9.99, 100, 2),
        *([] if remainders else [add("10:00:01.5", BUY, 10.04, 300, 6)]),
        *SWEEP,
        *([] if remainders else [add("10:00:01.8", SELL, 10.00, 100, 7)]),
        trade("10:00:01.8", SELL, 10.00, 100, 1, 7),
        add("10:00:02.5", SELL, 10.01, 50, 8),
        add("10:00:04", SELL, 10.10, 50, 9),
    ]
    return made.day(events, remainders=remainders).metrics("1s", sizes=(500, 2000, 3000), horizon="1s")


# Row 1: 200 join the best bid and 100 leave the second. Row 2: a buy takes 100 at 10.02 and 200 at 10.04 from a mid
# of 10.01, then a sale takes 100 at 10.00 from a mid of 10.02; a second after each, the mid is 10.005.
BY_HAND = {
    "spread": (0.02, 0.04),
    "mid": (10.01, 10.02),
    "weighted_mid": ((10.00 * 100 + 10.02 * 500) / 600, (10.00 * 200 + 10.04 * 400) / 600),
    "bid_depth": (900, 800),
    "ask_depth": (500, 200),
    "imbalance": (400 / 1400, 600 / 1000),
    "ofi": (200, 100 - 100),
    "added": (200, 0),
    "cancelled": (100, 0),
    "cancel_ratio": (0.5, np.nan),
    "volume": (0, 400),
    "vwap": (np.nan, (1002 + 2008 + 1000) / 400),
    "day_vwap": (np.nan, (1002 + 2008 + 1000) / 400),
    "trade_flow": (0, 200),
    "flow_small": (0, 0),
    "flow_medium": (0, -100),
    "flow_large": (0, 0),
    "flow_xlarge": (0, 300),
    "effective_spread": (np.nan, 2 * (100 * 0.01 + 200 * 0.03 + 100 * 0.02) / 400),
    "realised_spread": (np.nan, 2 * (100 * 0.015 + 200 * 0.035 + 100 * 0.005) / 400),
}


@pytest.mark.parametrize("remainders", [False, True])
def test_each_metric_worked_by_hand_in_both_feed_styles(remainders):
    table = worked(remainders)
    by_side = {f"{side}_{term}" for side in ("bid", "ask") for term in ("added", "cancelled")}
    others = {"time", "phase", "position", "degraded", "limit_up_queue", "limit_down_queue"}
    assert set(table) == {*BY_HAND, *by_side, *others}
    for name, expected in BY_HAND.items():
        assert table[name][1:3].tolist() == pytest.approx(expected, nan_ok=True), name


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (add("10:00:01", BUY, 10.01, 70, 9), 70),
        (cancel("10:00:01", BUY, 10.00, 300, 1), -300),
        (add("10:00:01", SELL, 10.01, 70, 9), -70),
        (add("10:00:01", SELL, 10.02, 70, 9), -70),
        (cancel("10:00:01", SELL, 10.02, 100, 3), 100),
        (add("10:00:01", SELL, 10.03, 70, 9), 0),
    ],
)
def test_order_flow_imbalance_follows_cont_kukanov_and_stoikov(event, expected):
    assert made.day([*BOOK, event]).metrics()["ofi"].iloc[-1] == expected


def test_a_one_sided_book_leaves_gaps_not_zeros():
    gone = [cancel("10:00:01", SELL, 10.02, 100, 3), cancel("10:00:01", SELL, 10.04, 400, 4)]
    table = made.day([*BOOK, *gone, add("10:00:03", BUY, 9.00, 100, 9)]).metrics()[1:]
    assert table[[*NEEDS_BOTH_SIDES, "ask_depth"]].isna().all(axis=None)
    assert table["bid_depth"].tolist() == [800, 800, 900]


@pytest.mark.parametrize("every", ["1s", "1min"])
def test_auctions_and_breaks_have_no_values(every):
    table = simulated().metrics(every).set_index("time").drop(columns=["phase", "position", "degraded"])
    for start, end in (("09:00", "09:29:59"), ("11:30:01", "12:59:59"), ("14:57:01", "15:30")):
        assert table.between_time(start, end).isna().all(axis=None)
    assert len(table.between_time("09:00", "09:29:59")) > 5
    assert table.between_time("11:25:01", "11:30")["realised_spread"].isna().all()
    assert table.between_time("11:00", "11:25")["realised_spread"].notna().any()


@pytest.mark.parametrize("every", [None, "700ms", "7min", "5h"])
def test_flows_add_up_to_continuous_trading_on_any_grid(every):
    day = simulated()
    trades, table = day.trades.dropna(subset="side"), day.metrics(every)
    assert table["volume"].sum() == trades["qty"].sum()
    assert table["trade_flow"].sum() == (trades["qty"] * np.where(trades["side"] == "buy", 1, -1)).sum()
    assert table["cancelled"].sum() == day.metrics("1min")["cancelled"].sum() > 0


def test_only_the_realised_spread_looks_ahead():
    day = simulated()
    feed, cut = day.replay.feed, day.replay.instrument.midnight + pd.Timedelta("10:32:00").value
    early = Day(replace(feed, events=feed.events.take(feed.events.time <= cut), snapshots=Snapshots.build())).metrics()
    whole = day.metrics()[: len(early)]
    assert [name for name in early if not early[name].equals(whole[name])] == ["realised_spread"]


def test_the_feed_style_changes_nothing():
    exchange, random = tickscope.Exchange(), np.random.default_rng(0)
    for _ in range(300):
        exchange.limit(
            str(random.choice(["buy", "sell"])), int(random.integers(995, 1006)) / 100, int(random.integers(1, 9)) * 100
        )
    tables = [
        exchange.day(style).metrics("3s", horizon="3s").drop(columns="position") for style in ("shanghai", "shenzhen")
    ]
    pd.testing.assert_frame_equal(*tables)
    assert tables[0]["realised_spread"].notna().any()


@pytest.mark.parametrize("precision", PRECISIONS)
def test_what_a_precision_cannot_give_is_missing_and_explained(precision):
    day = simulated(precision)
    table = day.metrics("1min")
    lacking = {name for name in ("mid", "ofi", "cancel_ratio", "trade_flow", "vwap") if table[name].isna().all()}
    expected = {
        "trades and snapshots": {"cancel_ratio"},
        "snapshots": {"cancel_ratio", "trade_flow"},
        "trades": {"mid", "ofi", "cancel_ratio"},
    }
    assert lacking == expected.get(precision, set())
    assert bool(table.attrs["notes"]) == bool(lacking)
    assert table["degraded"].any() == (precision == "damaged")
    assert day.book(table.iloc[70]).position == table["position"].iloc[70]


def test_snapshots_alone_give_the_vwap_of_their_turnover():
    full, coarse = (simulated(precision).metrics("30min")["vwap"] for precision in ("shanghai", "snapshots"))
    assert coarse.dropna().tolist() == pytest.approx(full.dropna().tolist(), abs=0.003)


def limit_day(remainders=False):
    events = [
        add("09:20:00", BUY, 11.00, 100, 1),
        add("09:20:00", SELL, 10.50, 100, 2),
        trade("09:25:00", made.NONE, 10.50, 100, 1, 2),
        add("09:40:00", SELL, 11.00, 200, 3),
        *([] if remainders else [add("09:50:00", BUY, 11.00, 100, 4)]),
        trade("09:50:00", BUY, 11.00, 100, 4, 3),
        *([] if remainders else [add("10:00:00", BUY, 11.00, 600, 5)]),
        trade("10:00:00", BUY, 11.00, 100, 5, 3),
        *([add("10:00:00", BUY, 11.00, 500, 5)] if remainders else []),
        add("10:01:00", BUY, 11.00, 400, 6),
        cancel("13:05:00", BUY, 11.00, 400, 6),
        *([] if remainders else [add("13:10:00", SELL, 11.00, 500, 7)]),
        trade("13:10:00", SELL, 11.00, 500, 5, 7),
        add("14:00:00", BUY, 11.00, 700, 8),
        add("14:30:00", BUY, 10.00, 100, 9),
    ]
    return made.day(events, symbol="600000", venue="SSE", prev_close=10.0, remainders=remainders)


@pytest.mark.parametrize("remainders", [False, True])
def test_a_limit_queue_worked_by_hand(remainders):
    day = limit_day(remainders)
    broken, held = day.limit_queues().itertuples()
    assert clock([broken.start, broken.end, held.start]) == ["10:00:00", "13:10:00", "14:00:00"]
    assert (broken.limit, broken.price, broken.peak_qty, broken.executed, broken.cancelled) == ("up", 11, 900, 500, 400)
    assert (broken.broke, held.broke, held.end) == (True, False, pd.NaT)
    assert made.levels(day.book(broken).bids) == [(11.00, 500)]
    queue = day.metrics("1min").set_index("time")["limit_up_queue"]
    sizes = [queue.at_time(time).item() for time in ("09:20", "09:59", "10:00", "10:01", "13:05", "13:10")]
    assert sizes == pytest.approx([np.nan, np.nan, 500, 900, 500, np.nan], nan_ok=True)


def test_a_queue_left_by_the_opening_auction_starts_with_trading():
    events = [add("09:20:00", SELL, 9.00, 900, 1), add("09:21:00", BUY, 9.00, 100, 2)]
    events += [trade("09:25:00", made.NONE, 9.00, 100, 2, 1), cancel("09:40:00", SELL, 9.00, 800, 1)]
    day = made.day(events, symbol="600000", venue="SSE", prev_close=10.0)
    (queue,) = day.limit_queues().itertuples()
    assert (clock([queue.start]), queue.limit, queue.peak_qty, queue.executed) == (["09:30:00"], "down", 800, 0)
    assert day.metrics("1min")["limit_down_queue"].max() == 800


def test_snapshots_alone_show_the_same_limit_queues():
    full, coarse = (simulated(precision, "limit-down").limit_queues() for precision in ("shanghai", "snapshots"))
    long = full[full["duration"] > "10min"]
    assert long["broke"].tolist() == coarse["broke"][coarse["duration"] > "10min"].tolist() == [True, False]
    assert abs(long["end"].iloc[0] - coarse["end"][coarse["duration"] > "10min"].iloc[0]) < pd.Timedelta("1min")


def test_a_real_limit_queue_is_found_without_stated_limits(real_data):
    day = tickscope.load(real_data / "szse-002095" / "002095_20160331.csv")
    queues, table = day.limit_queues(), day.metrics("1min")
    assert set(zip(queues["limit"], queues["price"], strict=True)) == {("up", 66.55)}
    sealed = table.dropna(subset="limit_up_queue")
    assert len(sealed) > 10
    assert sealed[NEEDS_BOTH_SIDES].isna().all(axis=None)
    assert tickscope.load(real_data / "szse-002095" / "002095_20160420.csv").limit_queues().query("limit == 'up'").empty


def test_unknown_limits_can_be_given():
    day = made.day([add("10:00:00", BUY, 11.00, 100, 1)], symbol="600000", venue="SSE")
    assert day.limit_queues().empty
    assert "limits=" in day.metrics().attrs["notes"][0]
    assert len(day.limit_queues(limits=(9, 11))) == 1
    assert made.day(BOOK).limit_queues().empty


@pytest.mark.parametrize(
    "options", [{"every": 1}, {"levels": 0}, {"sizes": (3, 2, 1)}, {"limits": 5}, {"horizon": "x"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        made.day(BOOK).metrics(**options)
