import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tickscope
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
    assert rows(ghost.fills, "price", "qty", "against") == [[10.00, 100, 6], [10.00, 300, 3]]
    assert (ghost.status, clock([ghost.end]), ghost.average_price, ghost.exact) == ("filled", ["10:00:06"], 10.0, True)
    # A second after each fill the mid is 10.00; the data does not last a minute.
    assert ghost.markout["per_share"].tolist() == pytest.approx([0, np.nan], nan_ok=True)
    dearer = DAY.what_if("buy", 10.01, 300, at="10:00:01", horizons="1s")
    assert rows(dearer.fills, "price", "qty") == [[10.01, 300]]
    later = DAY.what_if("buy", 10.01, 300, at="10:00:05", horizons="1s").markout.loc["1s"]
    assert (later["per_share"], later["bps"]) == pytest.approx((-0.01, -1e4 * 0.01 / 10.01))
    assert "The market does not react to it" in repr(ghost)


def test_a_cancelled_ghost_stops_filling():
    ghost = DAY.what_if("buy", 10.00, 400, at="10:00:01", until="10:00:05.5")
    assert (ghost.status, ghost.filled, ghost.queue["remaining"].iloc[-1]) == ("cancelled", 100, 300)


def test_a_price_at_which_nobody_stood_is_first_in_line():
    ghost = DAY.what_if("buy", 10.01, 1500, at="10:00:01")
    assert (ghost.queue["ahead"].max(), ghost.filled, ghost.status) == (0, 1000, "open")


def test_a_sweep_worked_by_hand():
    ghost = DAY.what_if("buy", None, 300, at="10:00:01")
    assert rows(ghost.fills, "price", "qty", "against") == [[10.02, 100, 4], [10.04, 200, 5]]
    assert (ghost.sweep_cost, ghost.slippage) == pytest.approx((3010, 3010 / 300 - 10.01))
    assert ghost.queue.empty
    assert (DAY.what_if("buy", None, 900, at="10:00:01").status, ghost.status) == ("cancelled", "filled")
    limited = DAY.what_if("BUY", 10.03, 300, at="10:00:01")
    assert rows(limited.fills, "price", "qty", "aggressive") == [[10.02, 100, True], [10.03, 200, False]]


def test_a_one_sided_book_has_a_cost_but_no_slippage():
    day = made.day(EVENTS[:3])
    ghost = day.what_if("sell", None, 100, at="10:00:01")
    assert (ghost.sweep_cost, np.isnan(ghost.slippage), "one-sided" in repr(ghost)) == (1000, True, True)
    assert day.what_if("buy", None, 100, at="10:00:01").filled == 0


def test_among_level_totals_cancels_come_from_behind():
    day = made.day([event | {"id": 0, "buy_id": 0, "sell_id": 0} for event in EVENTS], remainders=True)
    ghost = day.what_if("buy", 10.00, 400, at="10:00:01")
    assert ghost.queue["ahead"].tolist() == [500, 400, 100, 0, 0]
    assert (rows(ghost.fills, "price", "qty"), ghost.exact) == ([[10.00, 400]], False)


def test_among_snapshots_it_waits_for_all_that_was_shown():
    trades = [trade("10:00:04", SELL, 10.00, 450), trade("10:00:05", SELL, 9.98, 50)]
    shown = [snapshot("10:00:00", [(10.00, 500)], [(10.02, 100)]), snapshot("10:00:03", [(10.00, 400)], [(10.02, 100)])]
    ghost = made.day(trades, shown).what_if("buy", 10.00, 400, at="10:00:01")
    assert ghost.queue["ahead"].tolist() == [500, 400, 0, 0]
    assert (rows(ghost.fills, "price", "qty"), ghost.exact) == ([[10.00, 50], [10.00, 50]], False)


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


@pytest.mark.parametrize("symbol", ["000029", "600058"])
def test_the_identity_holds_under_the_price_cage_and_at_a_limit(real_data, symbol):
    check_identity(tickscope.load(real_data / "wind" / "20251209", symbol=symbol), 150)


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
        (("buy", 20.005, 100), "tick, 0.01"),
        (("buy", 500.0, 100), "limits are"),
        (("buy", float("nan"), 100), "price"),
        (("buy", 30.0, 37), "lots of 100"),
        (("buy", None, 37), "lots of 100"),
        (("buy", 32.6, 100), "cage"),
        (("sell", 27.5, 100), "cage"),
        (("sell", 30.0, 2_000_000), "size"),
        (("buy", 20.0, 0), "qty"),
        (("buy", 20.0, 1.5), "qty"),
    ],
)
def test_an_impossible_order_is_refused(order, words):
    with pytest.raises(ValueError, match=words):
        simulated().what_if(*order, at="10:00")


@pytest.mark.parametrize(
    ("at", "until", "words"),
    [
        ("09:16", "09:22", "cancel.* from 09:20 to 09:25"),
        ("14:50", "14:58", "cancel.* from 14:57 to 15:00"),
        ("11:00", "12:00", "cancel.*lunch"),
        ("09:00", None, "opens at 09:15"),
        ("09:27", None, "pauses"),
        ("15:00", None, "closed"),
    ],
)
def test_the_phase_must_admit_it_and_its_cancel(at, until, words):
    with pytest.raises(ValueError, match=words):
        simulated().what_if("buy", 27.00, 100, at=at, until=until)


def test_a_ghost_that_has_filled_sends_no_cancel():
    bid = simulated().book("11:00").asks["price"][0]
    assert simulated().what_if("buy", bid, 100, at="11:00", until="12:00").status == "filled"


@pytest.mark.parametrize("style", ["shanghai", "shenzhen"])
def test_it_fills_at_its_own_limit_from_what_trades_behind_it_and_what_rests_across_it(style):
    exchange = tickscope.Exchange()
    exchange.limit("sell", 10.05, 100, at="10:00")
    exchange.limit("buy", 10.04, 200, at="10:01")
    exchange.limit("buy", 10.05, 400, at="10:02")  # takes 100, and rests 300
    exchange.market("buy", 500, "ioc", at="10:03")  # finds nothing, and does not rest
    exchange.limit("buy", 10.01, 900, at="10:04")
    ghost = exchange.day(style).what_if("sell", 10.02, 1000, at="10:00:30")
    assert rows(ghost.fills, "price", "qty") == [[10.02, 200], [10.02, 100], [10.02, 300]]
    assert clock(ghost.fills["time"]) == ["10:01:00", "10:02:00", "10:02:00"]


@pytest.mark.parametrize("style", ["shanghai", "shenzhen"])
def test_each_opposite_share_fills_it_once(style):
    exchange = tickscope.Exchange()
    exchange.limit("buy", 10.03, 100, at="14:50")  # the ghost sweeps this
    exchange.limit("buy", 10.04, 200, at="14:56")  # and this rests across it
    exchange.limit("buy", 10.03, 400, at="14:58")
    exchange.limit("sell", 10.03, 500, at="14:59")  # the auction trades the first two again, and half of the third
    exchange.wait("15:01")
    ghost = exchange.day(style).what_if("sell", 10.02, 5000, at="14:55")
    assert rows(ghost.fills, "price", "qty") == [[10.03, 100], [10.02, 200], [10.03, 200], [10.03, 200]]


def test_an_order_that_moves_across_it_twice_fills_it_once():
    moves = [made.modify(f"10:00:0{k}", BUY, price, 200, 1) for k, price in enumerate([10.03, 10.00, 10.04], 2)]
    day = made.day([add("10:00:00", BUY, 10.00, 200, 1), *moves], from_open=True)
    assert day.what_if("sell", 10.02, 1000, at="10:00:01").filled == 200


def test_an_order_across_it_in_a_call_fills_it_only_when_the_call_ends():
    exchange = tickscope.Exchange()
    withdrawn = exchange.limit("buy", 10.04, 500, at="09:17")
    exchange.cancel(withdrawn, at="09:18")
    exchange.limit("buy", 10.02, 200, at="09:19")
    exchange.limit("buy", 9.00, 100, at="09:31")
    ghost = exchange.day().what_if("sell", 10.02, 1000, at="09:16")
    assert (rows(ghost.fills, "price", "qty"), clock(ghost.fills["time"])) == ([[10.02, 200]], ["09:25:00"])
    assert exchange.day().what_if("sell", 10.02, 1000, at="09:16", until="09:19:30").filled == 0


def test_among_snapshots_it_fills_from_what_is_shown_across_it():
    asks = [[(10.02, 100)], [(10.00, 200)], [(10.00, 200), (10.01, 100)], [(10.02, 100)]]
    shown = [snapshot(f"10:00:0{3 * k}", [(9.98, 500)], levels) for k, levels in enumerate(asks)]
    assert rows(made.day([], shown).what_if("buy", 10.01, 900, at="10:00:01").fills, "price", "qty") == [
        [10.01, 200],
        [10.01, 100],
    ]


def test_outside_a_cage_that_holds_orders_it_waits_as_a_real_one_does():
    def play(with_order):
        exchange = tickscope.Exchange("309999", "2022-06-01")
        cheap = exchange.limit("sell", 10.00, 100, at="10:00")
        exchange.limit("sell", 10.40, 100)
        if with_order:
            exchange.limit("buy", 10.50, 100, at="10:01")
        exchange.cancel(cheap, at="10:02")
        return exchange.day()

    ghost = play(False).what_if("buy", 10.50, 100, at="10:01")
    assert rows(ghost.fills, "time", "price", "qty") == rows(play(True).trades, "time", "price", "qty") != []
    assert "held off the book until 10:02:00" in repr(ghost)
    assert play(False).what_if("buy", 10.50, 100, at="10:01", until="10:01:30").filled == 0


LIMIT_ORDER = st.tuples(st.sampled_from(["buy", "sell"]), st.integers(995, 1005), st.integers(1, 4))


@given(
    st.lists(LIMIT_ORDER, min_size=2, max_size=8),
    LIMIT_ORDER,
    st.lists(LIMIT_ORDER, min_size=4, max_size=12),
    st.sampled_from(["609999", "009999"]),
)
def test_its_first_fill_is_the_one_that_a_real_order_gets(before, ours, after, symbol):
    """Until an order first trades, the market is the same with it as without it."""

    def play(*real):
        exchange, receipts = tickscope.Exchange(symbol), []
        for start, orders in (("10:00", before), ("10:01", real), ("10:02", after)):
            exchange.wait(start)
            receipts += [exchange.limit(side, cents / 100, lots * 100) for side, cents, lots in orders]
        return exchange.day(), receipts

    side, cents, lots = ours
    ghost = play()[0].what_if(side, cents / 100, lots * 100, at="10:01:01", horizons=())
    day, receipts = play(ours)
    real = day.trades[day.trades[f"{side}_order_id"] == receipts[len(before)].order_id]
    assert rows(ghost.fills[:1], "time", "price") == rows(real[:1], "time", "price")
