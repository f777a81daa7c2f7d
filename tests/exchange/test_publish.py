import numpy as np
import pytest

import tickscope
from tests.exchange.flows import errors, random_flow, state_of_book
from tickscope.model import SECOND, Kind, Phase, Shape, flag

ADD, TRADE, CANCEL = Kind.ADD, Kind.TRADE, Kind.CANCEL


@pytest.fixture
def scenario():
    exchange = tickscope.Exchange()
    exchange.limit("sell", 10.01, 200)
    exchange.limit("buy", 10.01, 500)
    exchange.market("sell", 400, "ioc")
    exchange.cancel(exchange.limit("buy", 9.99, 100))
    return exchange


def rows(events, *names):
    return list(zip(*(getattr(events, name).tolist() for name in names), strict=True))


def test_shenzhen_publishes_whole_orders_before_their_fills(scenario):
    events = scenario.feed("shenzhen").events
    assert rows(events, "seq", "kind", "qty", "id", "flags", "source") == [
        (1, ADD, 200, 1, 0, 0),
        (2, ADD, 500, 2, 0, 0),
        (3, TRADE, 200, 3, 0, 1),
        (4, ADD, 400, 4, flag.MARKET, 0),
        (5, TRADE, 300, 5, 0, 1),
        (6, CANCEL, 100, 4, flag.WHOLE, 1),
        (7, ADD, 100, 7, 0, 0),
        (8, CANCEL, 100, 7, flag.WHOLE, 1),
    ]
    assert events.price[3] != events.price[4]
    assert not events.price[events.of(CANCEL)].any()


def test_shanghai_publishes_fills_and_then_only_what_rests(scenario):
    assert rows(
        scenario.feed("shanghai").events, "seq", "kind", "qty", "id", "buy_id", "sell_id", "source", "line"
    ) == [
        (1, ADD, 200, 1, 0, 0, 0, 2),
        (2, TRADE, 200, 1, 2, 1, 1, 2),
        (3, ADD, 300, 2, 0, 0, 0, 3),
        (4, TRADE, 300, 2, 2, 4, 1, 3),
        (5, ADD, 100, 7, 0, 0, 0, 4),
        (6, CANCEL, 100, 7, 0, 0, 0, 5),
    ]


def test_call_snapshots_show_the_indication_and_shanghai_stamps_its_trades_late():
    exchange = tickscope.Exchange("609999")
    exchange.limit("buy", 10.00, 500, at="09:16")
    exchange.limit("sell", 10.00, 200)
    exchange.uncross()
    feed = exchange.feed()
    shown = feed.snapshots.take(feed.snapshots.shapes() == Shape.INDICATION)
    assert shown.price[-1, :, :2].tolist() == [[100_000, 0], [100_000, 0]]
    assert shown.qty[-1, :, :2].tolist() == [[200, 300], [200, 0]]
    assert exchange.day().trades["time"].dt.strftime("%H:%M:%S.%f").tolist() == ["09:25:00.940000"]
    assert exchange.day().trades["side"].isna().all()


@pytest.mark.parametrize("name", ["calm", "dive"])
def test_snapshot_stamps_drift_so_that_a_join_on_time_fails(name):
    replay = tickscope.sample(name).replay
    snapshots = replay.snapshots.take(replay.snapshots.phase == Phase.CONTINUOUS)
    by_stamp = np.searchsorted(replay.events.time[replay.events.of(TRADE)], snapshots.time, "right")
    assert not (snapshots.time % SECOND).any()
    assert 0.15 < (by_stamp != snapshots.trades).mean() < 0.7
    assert (replay.events.received > replay.events.time).all()


@pytest.mark.parametrize("style", ["shanghai", "shenzhen"])
def test_short_scenario_survives_saving(scenario, style, tmp_path):
    day = tickscope.load(scenario.day(style).save(tmp_path / "day"))
    assert errors(day) == []
    assert day.trades["qty"].tolist() == [200, 300]
    assert day.book("09:30:01").bids["qty"].tolist() == [300]


@pytest.mark.parametrize(
    ("style", "market"),
    [
        ("shanghai", {"symbol": "609999"}),
        ("shenzhen", {"symbol": "609999"}),
        ("shanghai", {}),
        ("shenzhen", {}),
        ("shenzhen", {"symbol": "309999", "date": "2022-06-01", "prev_close": 1.0, "reach": 10}),
    ],
)
def test_whole_day_survives_saving(style, market, tmp_path):
    flow = random_flow("saved", **market)
    day = tickscope.load(flow.exchange.day(style).save(tmp_path / "day"))
    assert errors(day) == []
    for time, state in list(flow.states.items())[::3]:
        assert state_of_book(day.book(time)) == state, time
