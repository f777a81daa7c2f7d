import pandas as pd
import pytest

from tests import made
from tests.analysis.days import simulated
from tests.made import BUY, SELL, add, cancel, modify, trade


def test_a_story_worked_by_hand():
    day = made.day(
        [
            add("10:00:00", BUY, 10.00, 300, 1),
            add("10:00:01", BUY, 10.00, 200, 2),
            add("10:00:02", BUY, 10.00, 500, 3),
            add("10:00:03", BUY, 10.00, 700, 4),
            cancel("10:00:04", BUY, 10.00, 200, 2),
            trade("10:00:05", SELL, 10.00, 300, 1, 5),
            trade("10:00:05", SELL, 10.00, 100, 3, 5),
            cancel("10:00:09", BUY, 10.00, 400, 3),
        ],
        remainders=True,
    )
    story = day.order(3)
    places = story.queue[["remaining", "ahead", "orders_ahead", "behind"]].to_numpy().tolist()
    assert places == [[500, 500, 2, 0], [500, 500, 2, 700], [500, 300, 1, 700], [400, 0, 0, 700], [0, 0, 0, 700]]
    assert story.fills[["price", "qty", "against", "aggressive"]].to_numpy().tolist() == [[10.0, 100, 5, False]]
    assert repr(story).splitlines() == [
        "Order 3, to buy 500 shares at 10.00, arrived at 10:00:02.",
        "It joined the queue at 10.00 behind 500 shares.",
        "While resting it traded 100 shares in 1 trade, at 10.00.",
        "It was cancelled at 10:00:09, after 7 s, with 400 shares unfilled.",
    ]
    seller = day.order("5")
    assert (seller.inferred, seller.side, seller.qty, seller.queue.empty) == (True, "sell", 400, True)
    assert "inferred" in repr(seller)


def test_a_modify_that_loses_priority_goes_to_the_back():
    events = [add("10:00:00", SELL, 10.0, 100, 1), add("10:00:01", SELL, 10.1, 300, 2)]
    story = made.day([*events, modify("10:00:02", SELL, 10.1, 150, 1)]).order(1)
    assert story.events[["event", "price", "qty"]].to_numpy().tolist() == [["add", 10.0, 100], ["modify", 10.1, 150]]
    assert story.queue[["price", "ahead", "remaining"]].to_numpy().tolist() == [[10.0, 0, 100], [10.1, 300, 150]]
    assert story.status == "open"


def test_a_reused_id_is_told_apart_by_its_row():
    day = made.day(
        [add("10:00:00", BUY, 10.0, 100, 1), cancel("10:00:01", BUY, 10.0, 100, 1), add("10:00:02", SELL, 11.0, 50, 1)]
    )
    assert (day.order(1).status, day.order(day.orders.iloc[1]).side) == ("cancelled", "sell")
    assert "2 orders had this id" in repr(day.order(1))


@pytest.mark.parametrize("precision", ["shanghai", "shenzhen", "damaged", "trades"])
def test_stories_agree_with_the_orders_table_and_the_book(precision):
    day = simulated(precision)
    for row in day.orders.sample(40, random_state=0).itertuples():
        story = day.order(row)
        for name in ("side", "time", "position", "remaining", "status", "inferred"):
            if not (precision in ("damaged", "trades") and name == "status"):
                assert getattr(story, name) == getattr(row, name), (name, row)
        if precision in ("shanghai", "shenzhen"):
            assert (story.qty, story.filled, story.cancelled) == (row.qty, row.filled, row.cancelled)
        for place in story.queue[story.queue["remaining"] > 0].tail(1).itertuples():
            queue = day.book(place).queue(place.price, story.side)
            assert place.ahead == queue["qty"][: queue["order_id"].eq(row.order_id).idxmax()].sum()


def test_an_order_from_before_the_data_is_inferred():
    day = made.day([trade("10:00:00", SELL, 10.0, 100, 1, 2), add("10:00:01", BUY, 9.0, 100, 3)], remainders=True)
    story = day.order(1)
    assert (story.inferred, story.status, story.side) == (True, "unknown", "buy")


def test_an_unknown_order_says_why():
    with pytest.raises(KeyError, match="no order 1"):
        simulated().order(10**15)
    with pytest.raises(KeyError, match="names no orders"):
        simulated("snapshots").order(1)
    with pytest.raises(ValueError, match="order id"):
        simulated().order(pd.NA)
