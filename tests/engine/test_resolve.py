"""Each rule for turning events into a book, on cases worked by hand."""

import datetime as dt

import numpy as np
import pytest

import tickscope
from tests import made
from tests.made import BUY, NONE, SELL, add, cancel, levels, modify, queue, trade
from tickscope.day import Day
from tickscope.model import Events, Feed, Instrument, Kind, flag

T, END = "10:00:00", "14:00"
SHENZHEN = {"symbol": "000001", "venue": "SZSE", "from_open": True}
CHINEXT = {"symbol": "300001", "venue": "SZSE", "from_open": True, "date": dt.date(2022, 6, 1), "prev_close": 10}


def book_after(*events, **options):
    return made.day(events, **{"from_open": True, **options}).book(END)


def test_queue_is_first_in_first_out_and_an_empty_level_disappears():
    book = book_after(
        add(T, BUY, 10, 100, 1), add(T, BUY, 10, 200, 2), add(T, BUY, 9.9, 50, 3), cancel(T, BUY, 9.9, 50, 3)
    )
    assert levels(book.bids) == [(10, 300)]
    assert book.bids["orders"].tolist() == [2]
    assert queue(book, 10) == [(1, 100), (2, 200)]
    assert queue(book, 9.9) == queue(book, 123) == []


def test_named_order_is_filled_wherever_it_stands():
    book = book_after(add(T, SELL, 10, 100, 1), add(T, SELL, 10, 200, 2), trade(T, BUY, 10, 50, sell=2))
    assert queue(book, 10) == [(1, 100), (2, 150)]
    assert (book.last_price, book.last_side, book.cum_volume, book.turnover) == (10, "buy", 50, 500)


def test_trade_without_ids_takes_from_the_head_of_the_opposite_queue():
    assert queue(book_after(add(T, SELL, 10, 100, 1), add(T, SELL, 10, 200, 2), trade(T, BUY, 10, 150)), 10) == [
        (2, 150)
    ]


def test_trade_without_ids_also_fills_the_order_that_crossed():
    book = book_after(add(T, SELL, 10, 100, 1), add("10:00:01", BUY, 10.02, 300, 2), trade("10:00:01", BUY, 10, 100))
    assert (levels(book.bids), levels(book.asks)) == ([(10.02, 200)], [])


def test_auction_trade_without_ids_fills_the_best_of_both_sides():
    book = book_after(
        add(T, SELL, 9.9, 100, 1), add(T, BUY, 10.1, 60, 2), add(T, BUY, 10, 60, 3), trade(T, NONE, 10, 100)
    )
    assert (levels(book.bids), levels(book.asks), book.last_side) == ([(10, 20)], [], None)


def test_orders_without_ids_give_level_totals():
    book = book_after(add(T, BUY, 10, 500), cancel(T, BUY, 10, 100), trade(T, SELL, 10, 150))
    assert queue(book, 10) == [(None, 250)]
    assert book.bids["orders"].isna().all()
    assert book.precision == "level totals"


@pytest.mark.parametrize(
    ("flags", "qty", "left"),
    [(0, 30, 70), (flag.REMAINS, 30, 30), (flag.REMAINS, 0, 0), (flag.WHOLE, 0, 0), (0, 500, 0)],
)
def test_cancel_size_means_what_the_layout_says(flags, qty, left):
    assert book_after(add(T, BUY, 10, 100, 1), cancel(T, NONE, 0, qty, 1, flags=flags)).bids["qty"].sum() == left


def test_impossible_events_are_dropped():
    book = book_after(
        add(T, BUY, 10, 100, 1),
        add(T, BUY, 9, 100, 1),
        add(T, BUY, 8, -5, 2),
        trade(T, SELL, 10, -7, buy=1),
        cancel(T, BUY, 10, 50, 9),
    )
    assert (levels(book.bids), book.cum_volume) == ([(10, 100)], 0)


def test_modify_keeps_its_place_only_when_it_shrinks():
    orders = [add(T, BUY, 10, 100, number) for number in (1, 2, 3, 4)]
    book = book_after(*orders, modify(T, BUY, 10, 40, 1), modify(T, BUY, 10, 200, 2), modify(T, BUY, 9, 100, 3))
    assert (queue(book, 10), queue(book, 9)) == ([(1, 40), (4, 100), (2, 200)], [(3, 100)])


def test_clear_empties_the_book_and_frees_its_ids():
    book = book_after(
        add(T, BUY, 10, 100, 1), add(T, SELL, 11, 100), {"time": T, "kind": Kind.CLEAR}, add(T, BUY, 9, 5, 1)
    )
    assert (levels(book.bids), levels(book.asks)) == ([(9, 5)], [])


def test_shanghai_remainder_is_not_reduced_by_its_own_fills_and_unpublished_orders_are_recovered():
    events = [
        add(T, SELL, 10, 100, 1),
        add(T, SELL, 10.01, 100, 2),
        trade("10:00:01", BUY, 10, 60, buy=3, sell=1),
        trade("10:00:02", BUY, 10, 40, buy=4, sell=1),
        trade("10:00:02", BUY, 10.01, 100, buy=4, sell=2),
        add("10:00:02", BUY, 10.01, 60, 4),
    ]
    day = made.day(events, remainders=True, from_open=True)
    assert levels(day.book(END).bids) == [(10.01, 60)]
    orders = day.orders.set_index("order_id")
    assert orders.loc[3, ["qty", "price", "status", "inferred"]].tolist() == [60, 10, "filled", True]
    assert orders.loc[4, ["qty", "filled", "remaining", "inferred"]].tolist() == [200, 140, 60, False]
    assert day.trades["aggressor_inferred"].tolist() == [True, False, False]
    assert day.events["step"].tolist() == [1, 2, 3, 4, 4, 4]


def test_shenzhen_arrival_and_its_fills_are_one_step_that_can_be_opened():
    events = [
        add(T, SELL, 10, 100, 1),
        add("10:00:01", BUY, 10.02, 300, 2),
        trade("10:00:01", BUY, 10, 100, buy=2, sell=1),
    ]
    day = made.day(events, **SHENZHEN)
    cursor = day.cursor()
    book = cursor.step(2)
    assert (levels(book.bids), levels(book.asks), cursor.at_end) == ([(10.02, 200)], [], True)
    inside = cursor.back(by="event")
    assert (levels(inside.bids), levels(inside.asks)) == ([(10.02, 300)], [(10, 100)])
    depth = day.depth(1, every=None)
    assert len(depth) == 2
    assert not (depth["bid_price_1"] >= depth["ask_price_1"]).any()


def test_market_order_rests_at_its_last_fill_and_not_at_its_price_field():
    events = [
        add(T, SELL, 10, 200, 1),
        add("10:00:01", BUY, 99, 700, 2, flags=flag.MARKET),
        trade("10:00:01", BUY, 10, 200, buy=2, sell=1),
    ]
    day = made.day(events, **SHENZHEN)
    assert queue(day.book(END), 10) == [(2, 500)]
    assert day.book(day.events.iloc[1]).bids.empty
    assert day.orders.iloc[1][["type", "price", "qty"]].tolist() == ["market", 10, 700]


def test_market_order_whose_remainder_is_cancelled_never_rests():
    events = [
        add(T, SELL, 10, 200, 1),
        add("10:00:01", BUY, 0, 700, 2, flags=flag.MARKET),
        trade("10:00:01", BUY, 10, 200, buy=2, sell=1),
        cancel("10:00:01", BUY, 0, 500, 2, flags=flag.WHOLE),
    ]
    day = made.day(events, **SHENZHEN)
    assert all(day.book(row).bids.empty for row in day.events.itertuples())


def test_own_best_order_joins_its_sides_best_or_waits_for_its_cancel():
    own = {"flags": flag.OWN_BEST}
    book = book_after(
        add(T, BUY, 9.9, 100, 1),
        add(T, BUY, 10, 100, 2),
        add(T, BUY, 0, 300, 3, **own),
        add(T, SELL, 5, 100, 4, **own),
        **SHENZHEN,
    )
    assert (queue(book, 10), levels(book.asks)) == ([(2, 100), (3, 300)], [])


def test_held_order_stays_off_the_book_until_a_cancel_moves_the_cage():
    events = [
        add(T, SELL, 10, 100, 1),
        add(T, SELL, 10.2, 100, 2),
        add("10:00:01", BUY, 10.3, 300, 3),
        cancel("10:00:02", SELL, 0, 100, 1, flags=flag.WHOLE),
        trade("10:00:02", BUY, 10.2, 100, buy=3, sell=2),
    ]
    day = made.day(events, **CHINEXT)
    assert day.book("10:00:01").bids.empty
    assert queue(day.book("10:00:02"), 10.3) == [(3, 200)]
    assert day.check().ok


def test_held_order_joins_the_closing_call_without_any_message():
    day = made.day([add(T, SELL, 10, 100, 1), add(T, BUY, 10.3, 300, 2), add("14:59:00", SELL, 11, 100, 3)], **CHINEXT)
    assert day.book("14:56:59").bids.empty
    assert day.book("14:57:00").auction == (10.3, 100, 200)


def test_undated_chinext_orders_ask_for_the_date():
    with pytest.raises(tickscope.DataError, match="date="):
        made.day([add(T, SELL, 10, 100, 1)], **{**CHINEXT, "date": None})


def test_many_prices_and_sparse_ids_outgrow_every_table():
    count, random = 60_000, np.random.default_rng(0)
    ids, prices = random.integers(1, 2**63 - 1, count), (random.permutation(count) + 1) * 100
    gone = random.permutation(count)[: count // 2]
    events = Events.build(
        np.arange(count + len(gone)),
        seq=np.arange(count + len(gone)),
        kind=np.repeat([Kind.ADD, Kind.CANCEL], [count, len(gone)]),
        side=BUY,
        price=np.append(prices, 0 * gone),
        qty=7,
        id=np.append(ids, ids[gone]),
    )
    bids = Day(Feed(Instrument("DEMO"), events, from_open=True)).book(END).bids
    assert bids["price"].tolist() == (np.sort(np.delete(prices, gone))[::-1] / 10_000).tolist()
