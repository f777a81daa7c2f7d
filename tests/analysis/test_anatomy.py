import pandas as pd
import pytest

import tickscope
from tests import made
from tests.analysis.days import PRECISIONS, clock, simulated
from tests.made import BUY, SELL, add, cancel, trade


def story(remainders=False, offers_at="10:00:10", pulled_at="10:00:20", sold_at="10:00:30", mirrored=False):
    """A trade at 10.00, three acts at the given times, a last sale down to 9.80, and a recovery."""

    def arrival(*order):
        return [] if remainders else [add(*order)]

    events = [
        add("09:50:00", BUY, 10.00, 100, 1),
        add("09:50:00", BUY, 9.98, 200, 15),
        add("09:50:00", BUY, 9.95, 1000, 2),
        add("09:50:00", BUY, 9.90, 400, 3),
        add("09:50:00", BUY, 9.80, 500, 4),
        add("09:50:00", BUY, 9.70, 900, 5),
        add("09:50:00", SELL, 10.01, 200, 6),
        *arrival("10:00:00", SELL, 10.00, 100, 7),
        trade("10:00:00", SELL, 10.00, 100, 1, 7),
        add(offers_at, SELL, 10.02, 5000, 8),
        cancel(pulled_at, BUY, 9.95, 1000, 2),
        add("10:00:02", BUY, 9.90, 100, 9),
        *arrival(sold_at, SELL, 9.90, 700, 10),
        trade(sold_at, SELL, 9.98, 200, 15, 10),
        trade(sold_at, SELL, 9.90, 400, 3, 10),
        trade(sold_at, SELL, 9.90, 100, 9, 10),
        add("10:00:35", SELL, 9.99, 100, 20),
        *arrival("10:00:36", BUY, 9.99, 100, 21),
        trade("10:00:36", BUY, 9.99, 100, 21, 20),
        *arrival("10:00:40", SELL, 9.80, 300, 11),
        trade("10:00:40", SELL, 9.80, 300, 4, 11),
        cancel("10:00:50", SELL, 10.02, 5000, 8),
        add("10:01:00", BUY, 10.00, 2000, 12),
        *arrival("10:02:00.5", BUY, 10.01, 100, 13),
        trade("10:02:00.5", BUY, 10.01, 100, 13, 6),
        add("10:10:00", BUY, 9.00, 100, 14),
    ]
    if mirrored:
        swap = {"buy_id": "sell_id", "sell_id": "buy_id"}
        events = [
            {swap.get(k, k): v for k, v in e.items()} | {"side": -e["side"], "price": 20 - e["price"]} for e in events
        ]
    return made.day(sorted(events, key=lambda event: event["time"]), remainders=remainders)


def balance(ledger):
    ledger = ledger.fillna(0)
    came = ledger["starting"] + ledger["added"] + ledger["repaired"] + ledger["unexplained"]
    return came - ledger["executed"] - ledger["cancelled"] - ledger["ending"]


@pytest.mark.parametrize("remainders", [False, True])
def test_an_anatomy_worked_by_hand_in_both_feed_styles(remainders):
    found = story(remainders).anatomy()
    terms = {"starting": 2100, "added": 100, "executed": 1000, "cancelled": 1000, "repaired": 0, "unexplained": 0}
    assert found.depth.to_dict() == {**terms, "ending": 200}
    by_level = found.levels[["price", "executed", "cancelled"]].to_numpy().tolist()
    assert by_level == [[9.98, 200, 0], [9.95, 0, 1000], [9.9, 500, 0], [9.8, 300, 0]]
    sweeps = found.sweeps[["order_id", "qty", "share", "levels", "inferred"]].to_numpy().tolist()
    assert sweeps == [[10, 700, 0.7, 2, remainders], [11, 300, 0.3, 1, remainders]]
    assert found.recovery["took"].dt.total_seconds().to_dict() == {"price": 80.5, "spread": 20, "depth": 20}
    assert found.recovery["before"].tolist() == [10.0, 0.01, 2200]
    assert ("(10, inferred)" in repr(found)) == remainders


@pytest.mark.parametrize(
    ("times", "first"),
    [
        (("10:00:10", "10:00:20", "10:00:30"), "offers piled up"),
        (("10:00:20", "10:00:10", "10:00:30"), "bids were pulled"),
    ],
)
def test_the_sign_that_came_first_is_named(times, first):
    found = story(False, *times).anatomy()
    assert list(found.signs.index[[0, 2]]) == [first, "heavy selling"]
    assert clock(found.signs["time"][:2]) == ["10:00:09", "10:00:19"]
    assert f"First: {first}" in repr(found)


def test_a_sign_that_did_not_happen_is_not_reported():
    found = story(offers_at="10:00:45").anatomy()
    assert not found.signs.loc["offers piled up", "seen"]
    assert "no burst of offers piling up" in repr(found)


def test_a_spike_mirrors_a_dive():
    day = story(mirrored=True)
    spike = day.anatomy(day.dives(direction="up").iloc[0])
    assert spike.depth.equals(story().anatomy().depth)
    assert list(spike.signs.index) == ["bids piled up", "offers were pulled", "heavy buying"]
    assert "Offers at or below 10.20" in repr(spike)


def test_a_dive_that_is_one_sweep_includes_all_of_it():
    book = [add("10:00:00", BUY, price, 100, id) for id, price in ((1, 10.0), (2, 9.9), (3, 9.8))]
    day = made.day([*book, *(trade("10:00:05", SELL, e["price"], 100, e["id"], 9) for e in book)], remainders=True)
    found = day.anatomy()
    assert (found.depth["starting"], found.depth["executed"], found.sweeps["levels"].tolist()) == (300, 300, [3])
    assert found.start == found.trough == day.dives()["start"][0]
    assert len(day.book(found).bids) == 3
    assert "no recovery can be seen" in repr(found)


@pytest.mark.parametrize("precision", PRECISIONS[:-1])
@pytest.mark.parametrize("scenario", ["dive", "limit-down"])
def test_the_ledger_balances_between_two_real_books(precision, scenario):
    day = simulated(precision, scenario)
    dives = day.dives(0.008).nlargest(2, "drop")
    assert len(dives)
    for dive in dives.itertuples():
        found = day.anatomy(dive)
        assert balance(found.depth) == 0
        assert (balance(found.levels) == 0).all()
        for name, moment in (("starting", dive), ("ending", {"time": dive.trough, "position": dive.trough_position})):
            assert found.depth[name] == day.book(moment).bids.query("price >= @dive.trough_price")["qty"].sum()
        if precision in ("shanghai", "shenzhen", "level totals", "trades and snapshots"):
            trades = day.trades.query("@dive.position < position <= @dive.trough_position and side == 'sell'")
            assert found.depth["executed"] == trades["qty"].sum()


def test_a_repair_is_a_term_of_its_own():
    clean, damaged = simulated("shanghai").anatomy(), simulated("damaged").anatomy()
    assert (clean.depth["repaired"], clean.degraded) == (0, False)
    assert damaged.depth["repaired"] > 0
    assert "repairs made a difference" in repr(damaged)
    assert "degraded" in damaged.unknown[-1]


@pytest.mark.parametrize(
    ("precision", "lacking", "words"),
    [
        ("trades and snapshots", ["added", "cancelled"], "cannot tell added bids from cancelled"),
        ("snapshots", ["added", "executed", "cancelled"], "cannot show sell orders"),
        ("trades", ["starting", "added", "executed", "cancelled", "repaired", "unexplained", "ending"], "has no book"),
    ],
)
def test_it_says_what_the_data_cannot_show(precision, lacking, words):
    found = simulated(precision).anatomy()
    assert list(found.depth.index[found.depth.isna()]) == lacking
    assert found.signs.loc["bids were pulled", "seen"] is pd.NA
    assert words in " ".join(found.unknown)


def test_any_span_can_be_taken_apart_and_a_bad_one_is_explained():
    day = story()
    assert day.anatomy(("10:00:00", "10:00:40")).depth.equals(day.anatomy(day.dives()).depth)
    for dive, words in ((3, "has 1 dive"), (("10:01", "10:00"), "ends before"), (("10:05", "10:06"), "Nothing traded")):
        with pytest.raises(ValueError, match=words):
            day.anatomy(dive)
    with pytest.raises(TypeError, match="pair"):
        day.anatomy("10:00")


def test_real_ledgers_balance_with_nothing_unexplained(real_data):
    day = tickscope.load(real_data / "insight-sse", symbol="600961")
    ledgers = pd.DataFrame([day.anatomy(dive).depth for dive in day.dives().itertuples()])
    assert len(ledgers) > 1
    assert (balance(ledgers) == 0).all()
    assert (ledgers[["repaired", "unexplained"]] == 0).all(axis=None)


def test_a_dive_that_ends_as_a_buyer_sweeps_upwards_keeps_its_trough():
    rebound = [made.trade("10:01:00", made.BUY, price, 100) for price in (9.80, 9.90, 10.00)]
    day = made.day([made.trade("10:00:00", made.SELL, 10.00, 100), *rebound])
    assert day.anatomy(0).trough_price == day.dives()["trough_price"][0] == 9.80
