"""Each caption is written out here by hand, for events that were too."""

import pytest

import tickscope
from tests import made
from tests.made import BUY, NONE, SELL, add, cancel, modify, snapshot, status, trade
from tests.views import days
from tickscope.engine import moment_at, moved
from tickscope.model import Phase
from tickscope.views.formatter import Formatter
from tickscope.views.frames import caption
from tickscope.views.frames.frame_batch import FrameBatch


def captions(day, by="step", **looks):
    replay, moments = day.replay, [moment_at(day.replay, 0)]
    while moments[-1].position < replay.timeline.size:
        moments.append(moved(replay, moments[-1], 1, by))
    return caption.captions(FrameBatch(Formatter(replay, **looks), moments[1:], by=by))


def test_each_step_of_a_lesson():
    assert captions(days.lesson()) == [
        "A buy of 500 joined the queue at 10.01; the best bid is 10.01.",
        "A buy of 300 joined the queue at 10.01.",
        "A buy of 400 joined the queue at 10.00.",
        "A buy of 700 joined the queue at 9.99.",
        "A sell of 900 joined the queue at 10.03; the best ask is 10.03.",
        "A sell of 1,200 took 800 at 10.01 and 400 at 10.00; the best bid fell to 9.99.",
        "A buy of 200 at 9.99 was cancelled.",
        "A sell of 100 joined the queue at 10.02; the best ask fell to 10.02.",
    ]


def test_a_step_opened_up_tells_each_fill():
    said = captions(days.lesson(), "event")
    assert said[5].startswith("A sell of 1,200 arrived at 10.00")
    assert said[6] == "A sell took 500 at 10.01."
    assert said[7] == "A sell took 300 at 10.01; the best bid fell to 10.00."


def test_chinese_in_lots():
    said = captions(days.lesson(symbol="600000", venue="SSE"), language="zh", units="lots")
    assert said[5] == "一笔 12 手的卖单吃掉 10.01 的 8 手、10.00 的 4 手；买一降至 9.99。"


def test_an_unpublished_aggressor_is_called_inferred_and_one_that_rests_is_not():
    events = [
        add("10:00:00", SELL, 10, 300, 1),
        trade("10:00:01", BUY, 10, 100, buy=2, sell=1),
        trade("10:00:02", BUY, 10, 200, buy=3, sell=1),
        add("10:00:02", BUY, 10, 500, 3),
    ]
    assert captions(made.day(events, remainders=True))[1:] == [
        "An inferred buy of 100 took 100 at 10.00.",
        "A buy of 700 took 200 at 10.00, and 500 rests at 10.00; the best bid is 10.00; no ask is left.",
    ]


def test_modifies_and_announcements():
    events = [
        add("10:00:00", BUY, 10, 300, 1),
        modify("10:00:01", BUY, 10, 200, 1),
        modify("10:00:02", BUY, 10.01, 200, 1),
        cancel("10:00:03", BUY, 10.01, 200, 1),
        status("10:00:04", Phase.HALT),
    ]
    assert captions(made.day(events))[1:] == [
        "A buy at 10.00 shrank by 100.",
        "A buy at 10.00 became 200 at 10.01; the best bid rose to 10.01.",
        "A buy of 200 at 10.01 was cancelled; no bid is left.",
        "The exchange announced: Halted.",
    ]


@pytest.mark.parametrize("style", ["shanghai", "shenzhen"])
def test_an_auction_is_one_step(style):
    exchange = tickscope.Exchange()
    exchange.call()
    for side, price, qty in (("buy", 10.02, 300), ("sell", 10.02, 100), ("sell", 10.01, 200)):
        exchange.limit(side, price, qty)
    exchange.uncross()
    assert any(text.startswith("The auction matched 300 at 10.02") for text in captions(exchange.day(style=style)))


def test_a_trade_without_a_side_is_not_called_an_auction():
    assert captions(made.day([trade("10:00:00", NONE, 10, 100)])) == ["100 at 10.00 traded."]


def test_snapshots_say_how_they_compared():
    assert captions(days.damaged(), "snapshot")[1].startswith("Snapshot 10:00:09.000 differs.")
    assert "A snapshot disagreed with the rebuild, and repaired it." in captions(days.damaged())
    shown = [snapshot("10:00:00", [(10, 5)], [(11, 5)]), snapshot("10:00:03", [(10, 2)], [(11, 5)], last=10, volume=3)]
    assert captions(made.day([], shown))[1] == "A snapshot gave the book, with 3 traded and a last price of 10.00."


def test_a_span_of_time_is_summed():
    assert (
        captions(days.lesson(), "3s")[1]
        == "Over 3 steps, 1,200 traded; the best bid fell to 9.99; the best ask is 10.03."
    )
