import numpy as np
import pytest

from tests import made
from tests.analysis.days import PRECISIONS, clock, simulated
from tests.made import BUY, SELL, add, cancel, snapshot, trade

EVENTS = [
    add("10:00:00", BUY, 10.00, 300, 1),
    add("10:00:00", BUY, 10.00, 200, 2),
    add("10:00:00", BUY, 9.98, 900, 3),
    add("10:00:00", SELL, 10.02, 100, 4),
    add("10:00:00", SELL, 10.04, 400, 5),
    add("10:00:02", BUY, 10.00, 100, 6),
    cancel("10:00:03", BUY, 10.00, 200, 2),
    trade("10:00:04", SELL, 10.00, 300, 1, 7),
    trade("10:00:05", SELL, 10.00, 100, 6, 8),
    trade("10:00:06", SELL, 9.98, 500, 3, 9),
    add("10:00:20", SELL, 10.00, 100, 10),
]
DAY = made.day(EVENTS, remainders=True, from_open=True)


def rows(table, *columns):
    return table[list(columns)].to_numpy().tolist()


def test_a_resting_ghost_worked_by_hand():
    ghost = DAY.what_if("buy", 10.00, 400, at="10:00:01", horizons=["1s", "1min"])
    assert rows(ghost.queue, "ahead", "remaining") == [[500, 400], [300, 400], [0, 400], [0, 300], [0, 0]]
    assert rows(ghost.fills, "price", "qty", "against") == [[10.00, 100, 6], [9.98, 300, 3]]
    assert (ghost.status, clock([ghost.end]), ghost.average_price, ghost.exact) == ("filled", ["10:00:06"], 9.985, True)
    # A second after each fill the mid is 10.00; the data does not last a minute.
    assert ghost.markout["per_share"].tolist() == pytest.approx([300 * 0.02 / 400, np.nan], nan_ok=True)
    assert ghost.markout["bps"]["1s"] == pytest.approx(1e4 * 0.015 / 9.985)
    assert "The market does not react to it" in repr(ghost)


def test_a_cancelled_ghost_stops_filling():
    ghost = DAY.what_if("buy", 10.00, 400, at="10:00:01", until="10:00:05.5")
    assert (ghost.status, ghost.filled, ghost.queue["remaining"].iloc[-1]) == ("cancelled", 100, 300)


def test_a_price_at_which_nobody_stood_is_first_in_line():
    ghost = DAY.what_if("buy", 10.01, 1000, at="10:00:01")
    assert (ghost.queue["ahead"].max(), ghost.filled, ghost.status) == (0, 900, "open")


def test_a_sweep_worked_by_hand():
    ghost = DAY.what_if("buy", None, 300, at="10:00:01")
    assert rows(ghost.fills, "price", "qty", "against") == [[10.02, 100, 4], [10.04, 200, 5]]
    assert (ghost.sweep_cost, ghost.slippage) == pytest.approx((3010, 3010 / 300 - 10.01))
    assert ghost.queue.empty
    assert (DAY.what_if("buy", None, 900, at="10:00:01").status, ghost.status) == ("cancelled", "filled")
    limited = DAY.what_if("BUY", 10.03, 300, at="10:00:01")
    assert rows(limited.fills, "price", "qty", "aggressive") == [[10.02, 100, True], [10.00, 200, False]]


def test_a_one_sided_book_has_a_cost_but_no_slippage():
    day = made.day(EVENTS[:3])
    ghost = day.what_if("sell", None, 100, at="10:00:01")
    assert (ghost.sweep_cost, np.isnan(ghost.slippage), "one-sided" in repr(ghost)) == (1000, True, True)
    assert day.what_if("buy", None, 100, at="10:00:01").filled == 0


def test_among_level_totals_cancels_come_from_behind():
    day = made.day([event | {"id": 0, "buy_id": 0, "sell_id": 0} for event in EVENTS], remainders=True)
    ghost = day.what_if("buy", 10.00, 400, at="10:00:01")
    assert ghost.queue["ahead"].tolist() == [500, 400, 100, 0, 0]
    assert (rows(ghost.fills, "price", "qty"), ghost.exact) == ([[9.98, 400]], False)


def test_among_snapshots_it_waits_for_all_that_was_shown():
    trades = [trade("10:00:04", SELL, 10.00, 450), trade("10:00:05", SELL, 9.98, 50)]
    shown = [snapshot("10:00:00", [(10.00, 500)], [(10.02, 100)]), snapshot("10:00:03", [(10.00, 400)], [(10.02, 100)])]
    ghost = made.day(trades, shown).what_if("buy", 10.00, 400, at="10:00:01")
    assert ghost.queue["ahead"].tolist() == [500, 400, 0, 0]
    assert (rows(ghost.fills, "price", "qty"), ghost.exact) == ([[10.00, 50], [9.98, 50]], False)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_a_bid_under_the_dive_fills_at_every_precision(precision):
    day = simulated(precision)
    price = round(day.book("10:25").last_price * 0.98, 2)
    ghost = day.what_if("buy", price, 1000, at="10:25")
    assert ghost.status == "filled"
    assert abs(ghost.end - simulated().what_if("buy", price, 1000, at="10:25").end).total_seconds() < 30
    assert ghost.degraded == ("degraded" in repr(ghost)) == (precision == "damaged")
    assert ghost.exact == day.replay.has_orders or len(day.replay.trust.anonymous.start)


def check_identity(day, count):
    """A ghost just ahead of a real order, with its size and its cancel, gets that order's fills."""
    events, trades = day.events, day.trades
    adds = events[events["kind"] == "add"]
    adds = adds[adds["price"].notna() & (adds.index > 0)].sample(count, random_state=1)
    cancels = events[events["kind"] == "cancel"].set_index("order_id")
    named = {side: trades.groupby(f"{side}_order_id").indices for side in ("buy", "sell")}
    position, price, qty = (trades[name].to_numpy() for name in ("position", "price", "qty"))
    filled = 0
    for real in adds.itertuples():
        until = cancels.loc[real.order_id] if real.order_id in cancels.index else None
        at = {"time": real.time, "position": real.position - 1}
        ghost = day.what_if(real.side, real.price, real.qty, at=at, until=until, horizons=())
        own = [row for row in named[real.side].get(real.order_id, []) if position[row] > real.position]
        assert ghost.fills["price"].tolist() == price[own].tolist(), real
        assert ghost.fills["qty"].tolist() == qty[own].tolist(), real
        resting = ~ghost.fills["aggressive"].to_numpy()
        assert ghost.fills["position"][resting].tolist() == position[own][resting].tolist(), real
        filled += bool(own)
    assert count // 4 < filled < count


@pytest.mark.parametrize("style", ["shanghai", "shenzhen"])
def test_the_identity_holds_in_both_feed_styles(style):
    check_identity(simulated(style), 200)


def test_the_identity_holds_for_a_thousand_real_orders(moutai):
    check_identity(moutai, 1000)


def test_in_an_auction_it_waits_and_fills_at_the_auction_price():
    day = simulated()
    ghost = day.what_if("buy", day.replay.market.limits[1] / 10_000, 100, at="09:20")
    assert (ghost.swept, ghost.average_price) == (0, day.trades["price"][0])
    with pytest.raises(ValueError, match="continuous trading"):
        day.what_if("buy", None, 100, at="09:20")


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (("bid", 20.0, 100), "side"),
        (("buy", 20.005, 100), "steps of 0.01"),
        (("buy", 500.0, 100), "limits are"),
        (("buy", float("nan"), 100), "price"),
        (("buy", 20.0, 0), "qty"),
        (("buy", 20.0, 1.5), "qty"),
    ],
)
def test_an_impossible_order_is_refused(order, words):
    with pytest.raises(ValueError, match=words):
        simulated().what_if(*order, at="10:00")
