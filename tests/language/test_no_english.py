"""With Chinese set, no view of the samples holds an English word, let alone a sentence."""

import re

import pytest

import tickscope
from tests.language.shown import english_in, of_figure, of_html, of_view
from tests.views import days
from tickscope import faults
from tickscope.engine import moment_of
from tickscope.views.formatter import Formatter
from tickscope.views.scene import Scene

CHINESE = re.compile("[一-鿿]")


@pytest.fixture(autouse=True)
def in_chinese(nothing_configured):
    tickscope.configure(language="zh", units="lots")


@pytest.fixture
def assert_chinese(monkeypatch):
    def check(*views):
        texts = [view if isinstance(view, str) else of_view(view, monkeypatch) for view in views]
        assert english_in("\n".join(texts)) == []
        assert all(CHINESE.search(text) for text in texts)

    return check


@pytest.fixture(scope="module", params=["calm", "dive", "limit-down"])
def day(request):
    return tickscope.sample(request.param)


@pytest.fixture(scope="module")
def small():
    return tickscope.simulate(events=4000)


def test_english_is_noticed(monkeypatch):
    tickscope.configure(language="en")
    day = days.damaged()
    for view in (day, day.check(), day.book("10:00:09"), day.order(1), day.plot.depth("10:00:09")):
        assert english_in(of_view(view, monkeypatch))


def test_card_report_and_books(day, assert_chinese):
    report = day.check()
    assert_chinese(day, repr(day), report, repr(report), report.plot(), day.book("09:20"), day.book("10:31"))


def test_anatomies(day, assert_chinese):
    rows = [
        table.iloc[0]
        for table in (day.dives(0.005), day.dives(0.003, direction="up"), day.limit_queues())
        if len(table)
    ]
    assert rows
    for row in rows:
        found = day.anatomy(row)
        assert_chinese(found, repr(found))


def test_orders_and_ghosts(day, assert_chinese):
    orders, book = day.orders, day.book("09:45")
    stories = [day.order(row) for _, row in orders.groupby(["status", "inferred"], observed=True).head(1).iterrows()]
    ghosts = [
        day.what_if("buy", book.bids["price"][0], 1000, book),
        day.what_if("sell", None, 20_000, book),
        day.what_if("buy", book.bids["price"][5], 500, "09:17", until="09:31"),
    ]
    assert_chinese(*stories, *ghosts)


def test_plots(day, assert_chinese):
    plot = day.plot
    assert_chinese(plot.heatmap(), plot.tape(), plot.volume(), plot.trust(), plot.auction(), plot.intraday())
    assert_chinese(plot.candles(), plot.limit_queue(), plot.volume_by_price(), repr(plot))
    assert_chinese(*(draw("10:31") for draw in (plot.depth, plot.ladder, plot.queue, plot.trades)))


def test_the_players_words_captions_and_panels(day, assert_chinese):
    scene = Scene(Formatter(day.replay))
    moments = [moment_of(day.replay, row) for row in day.events.iloc[::997].itertuples()]
    words = [re.sub("{.*?}", "", text) for text in scene.setup()["words"].values()]
    captions = [frame["body"]["caption"] for frame in scene.frames(moments)]
    assert_chinese("\n".join(words), "\n".join(captions), of_figure(list(scene.layers(None, moments[-1]).values())))


def test_a_drafted_case_and_its_page(assert_chinese, tmp_path):
    day = tickscope.sample("dive")
    case = day.case(tmp_path / "案例.yaml")
    case.draft(day.dives().iloc[0])
    page = case.export(tmp_path / "案例.html", "10:30", "10:31", dives=day.dives())
    assert_chinese(case, repr(case), of_html(page.read_text(encoding="utf-8")))


def test_a_rerun(small, assert_chinese):
    book = small.book("10:00")
    orders = [("buy", book.asks["price"][0], 500, "10:00"), ("buy", book.asks["price"][0], 150, "10:01")]
    other = small.rerun(without=[int(small.orders["order_id"].iloc[300])], orders=orders)
    views = (other, other.account, small.compare(other))
    assert_chinese(*views, *map(repr, views), other.check())


@pytest.mark.parametrize(
    "break_it",
    [
        lambda day: faults.lose(day, "trade", at="10:00"),
        lambda day: faults.lose(day, share=0.03),
        lambda day: faults.repeat(day, "add", share=0.01),
        lambda day: faults.reorder(day, "add", at="10:00"),
        lambda day: faults.shift(day, "1min", "trade", start="10:00", end="10:30"),
        lambda day: faults.rescale(day, "qty", 100, start="10:00", end="10:05"),
    ],
)
def test_findings(small, break_it, assert_chinese):
    broken = break_it(small)
    report = broken.check()
    assert_chinese(re.sub("qty", "", repr(broken)), report, report.text(None), report.explain(), report.plot())


@pytest.mark.parametrize("make", [days.lesson, days.coins, days.level_updates])
def test_days_that_show_less(make, assert_chinese):
    day = make()
    assert_chinese(day, day.check(), *day.limit_queues().attrs["notes"])


def test_the_exchange_and_its_refusals(assert_chinese):
    exchange = tickscope.Exchange()
    receipts = [
        exchange.limit("buy", 10, 500, "09:16"),
        exchange.limit("sell", 10, 300),
        exchange.cancel(1, "09:21"),
        exchange.market("buy", 100, "best_five"),
        exchange.limit("sell", 10.02, 300, "09:31"),
        exchange.limit("buy", 10, 150),
        exchange.limit("buy", 10.9, 100),
        exchange.limit("buy", 12, 100),
        exchange.market("buy", 1000),
        exchange.cancel(1),
        exchange.halt(),
        exchange.call(),
        exchange.uncross(),
        exchange.limit("buy", 10, 100, "12:00"),
    ]
    assert_chinese(*receipts, exchange, exchange.day())
    assert receipts[2].rejected == "no cancels are taken from 09:20 to 09:25"


def test_what_draws_on_many_days(assert_chinese, tmp_path):
    day = tickscope.sample("dive")
    day.save(tmp_path / "dive")
    tickscope.convert(tmp_path / "dive", tmp_path / "store")
    dives = tickscope.scan(tmp_path / "store", "dives", workers=0)
    page = dives.browse()._page
    assert_chinese(dives.event_study(before="1min", after="1min"), day.anatomy(peers=tmp_path / "store"))
    assert_chinese(page["range"], *page["words"].values())
