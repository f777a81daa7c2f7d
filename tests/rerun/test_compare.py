"""Comparing a rerun with its day, and how a rerun is labelled."""

import pytest

import tickscope
from tickscope.language import using


@pytest.fixture(scope="module")
def days():
    """A seller of 300 takes two bids. Without that seller they stay until one is pulled and the other is taken."""
    exchange = tickscope.Exchange()
    exchange.limit("buy", 10.00, 200, at="09:30")
    second = exchange.limit("buy", 9.99, 400, at="09:30")
    exchange.limit("sell", 10.02, 500, at="09:30")
    seller = exchange.limit("sell", 9.99, 300, at="09:31")
    exchange.cancel(second, at="09:32")
    exchange.limit("sell", 10.00, 200, at="09:33")
    exchange.cancel(exchange.queue(10.00)["order_id"][0], at="09:34")
    exchange.limit("buy", 10.02, 100, at="09:40")
    day = exchange.day()
    return day, day.rerun(without=seller.order_id)


def test_a_comparison_gives_trough_volume_and_depth_and_when_the_books_meet(days):
    found = days[0].compare(days[1], end="09:40")
    assert found.summary.loc["trough"].tolist() == [9.99, 10.0, 0.01]
    assert found.summary.loc["volume"].tolist() == [400, 300, -100]
    # The bids are 600 and 300 for a minute each, against 600 for two minutes and 200 for one.
    assert found.summary.loc["bid_depth"].tolist() == pytest.approx([90, 140, 50])
    assert [time.strftime("%H:%M") for time in (found.parted, found.together)] == ["09:31", "09:34"]
    assert (found.apart, found.kept) == pytest.approx((0.3, 1 / 3))
    day, other = found.figure().data[:2]
    assert (list(day.y), list(other.y)) == ([10.0, 9.99, 10.02], [10.0, 10.02])


def test_an_unchanged_rerun_never_parts(days):
    found = days[0].compare(days[0].rerun())
    assert (found.parted, found.together, found.kept) == (None, None, 1)
    assert not found.summary["difference"].any()


def test_both_days_play_on_one_clock(days):
    real, rerun = days[0].compare(days[1]).player().players
    rerun.seek("09:31:30")
    assert (real.time, real.book.bids["price"][0], rerun.book.bids["price"][0]) == (rerun.time, 9.99, 10.0)


def test_another_day_is_refused(days):
    other = tickscope.Exchange("009998")
    other.limit("buy", 10.0, 100)
    with pytest.raises(ValueError, match="another version of the same day"):
        days[0].compare(other.day())


def test_a_rerun_is_labelled_everywhere_and_says_what_it_means(days, tmp_path):
    day, other = days
    saved = tickscope.load(other.save(tmp_path / "saved"))
    assert saved.digest == other.digest
    tickscope.convert(tmp_path / "saved", tmp_path / "store")
    for each in (other, saved, tickscope.load(tmp_path / "store")):
        assert "rerun" in repr(each).splitlines()[0]
        assert "do not react" in repr(each)
        assert "rerun" in each._repr_html_()
        assert "rerun" in repr(each.check())
    assert "differ from 09:31:00.000 on, and 1 of the 3 real ones recur" in repr(other)
    assert "Rerun" in other.plot.tape().to_json()
    assert "rerun" in other.order(1)._repr_html_()
    other.case(tmp_path / "case.yaml").export(tmp_path / "case.html", "09:30", "09:35")
    assert "A rerun shows mechanical impact" in (tmp_path / "case.html").read_text(encoding="utf-8")
    assert "rerun" not in repr(day).lower()
    with using("zh"):
        assert "与历史的偏离" in repr(other)


def test_only_a_rerun_has_an_account(days):
    assert days[1].account.fills.empty
    with pytest.raises(AttributeError, match=r"day\.rerun"):
        days[0].account  # noqa: B018
