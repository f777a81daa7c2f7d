import numpy as np
import plotly.graph_objects as go
import pytest

import tickscope
from tests import made
from tests.views import days
from tickscope.views.theme import palette_for, plain


@pytest.fixture(scope="module")
def day():
    return tickscope.sample()


def trace(figure, name):
    return next(figure.select_traces({"name": name}))


@pytest.mark.parametrize("kind", days.every_kind())
def test_every_plot_of_every_kind_of_day_is_a_figure_with_its_symbol(kind):
    day = days.every_kind()[kind]()
    end = day.replay.instrument.timestamp(day.replay.span[1])
    figures = [getattr(day.plot, name)() for name in ("heatmap", "tape", "volume", "trust")]
    figures += [
        getattr(day.plot, name)(end, language="zh", theme="dark") for name in ("depth", "ladder", "queue", "trades")
    ]
    assert all(type(figure) is go.Figure and day.symbol in figure.layout.title.text for figure in figures)


def test_depth_ladder_queue_and_trades_by_hand():
    plot = days.lesson().plot
    bids = trace(plot.depth("10:00:05"), "Bids")
    assert list(zip(bids.x, bids.y, strict=True))[:4] == [(10.01, 0), (10.01, 800), (10.00, 1200), (9.99, 1900)]
    assert trace(plot.ladder("10:00:05"), "Bids").x == (800, 400, 700)
    line = trace(plot.queue("10:00:05"), "Bid 1")
    assert (line.customdata, line.x, line.base) == (("1", "2"), (500, 300), (0, 500))
    assert list(plot.trades("10:00:07", 2).data[0].cells.values[2]) == ["400", "300"]


def test_the_auction_curves_cross_at_the_indicative_price(day):
    book, figure = day.book("09:24"), day.plot.auction("09:24")
    cross, demand, supply = (trace(figure, name) for name in ("Indicative price", "Demand", "Supply"))
    assert (cross.x[0], cross.y[0]) == book.auction[:2]
    for price, total in zip(demand.x[1:-1], demand.y[1:-1], strict=True):
        assert total == book.bids["qty"][book.bids["price"] >= price].sum()
    for price, total in zip(supply.x[1:-1], supply.y[1:-1], strict=True):
        assert total == book.asks["qty"][book.asks["price"] <= price].sum()
    assert min(demand.x) < cross.x[0] < max(supply.x)


@pytest.mark.parametrize(
    ("when", "after"), [(None, "09:29"), ("09:25", "09:29"), ("09:25:02", "09:29"), ("15:00:02", "15:30")]
)
def test_an_auction_that_has_just_ended_shows_what_it_matched(day, when, after):
    assert trace(day.plot.auction(when), "Indicative price").x[0] == day.book(after).last_price


def test_the_real_opening_auction(moutai):
    first = moutai.trades[moutai.trades["time"] == moutai.trades["time"][0]]
    cross = trace(moutai.plot.auction("09:25"), "Indicative price")
    assert (cross.x[0], cross.y[0]) == (first["price"][0], first["qty"].sum())


def test_bad_arguments_say_what_would_do(day):
    with pytest.raises(ValueError, match=r"09:15:00\.000 to 09:25:00\.000"):
        day.plot.auction("10:00")
    with pytest.raises(ValueError, match="no call auction"):
        days.lesson().plot.auction()
    with pytest.raises(ValueError, match="start before it ends"):
        day.plot.tape("11:00", "10:00")
    with pytest.raises(ValueError, match="'en', 'zh'"):
        day.plot.tape(language="fr")
    with pytest.raises(ValueError, match="levels"):
        day.plot.depth("10:00", 0)


def test_a_short_tape_has_each_trade_with_a_shape_for_its_side(day):
    figure, trades = day.plot.tape("10:20:00", "10:20:40"), day.trades
    trades = trades[trades["time"].between(day.book("10:20:00").time, day.book("10:20:40").time)]
    for name, side, symbol in (("Buy", "buy", "triangle-up"), ("Sell", "sell", "triangle-down")):
        drawn, own = trace(figure, name), trades[trades["side"] == side]
        assert drawn.marker.symbol == symbol
        assert np.column_stack([drawn.y, drawn.customdata]).tolist() == own[["price", "qty"]].to_numpy().tolist()


def test_a_dive_names_a_range(day):
    dive = day.dives().iloc[0]
    assert (
        day.plot.heatmap(dive).layout.xaxis.range == day.plot.heatmap(dive["start"], dive["trough"]).layout.xaxis.range
    )


def test_red_is_up_for_a_shares_and_down_elsewhere(day):
    ours, theirs = palette_for(day.replay), palette_for(days.lesson().replay)
    assert int(ours.buy[1:3], 16) > int(ours.buy[3:5], 16)
    assert (theirs.buy, theirs.sell) == (ours.sell, ours.buy)


def test_users_text_stays_text(tmp_path):
    assert plain("<a href='x'>$1$ %{x}</a>") == "&lt;a href='x'&gt;&#36;1&#36; &#37;{x}&lt;/a&gt;"
    day = made.day([made.trade("10:00:00", made.BUY, 10, 100)], symbol="<b>X")
    case = day.case(tmp_path / "case.yaml")
    case.note("10:00:00", '<a href="javascript:alert(1)">x</a>')
    figure = day.plot.tape(case=case)
    assert "<" not in figure.layout.title.text + trace(figure, "Notes").hovertext[0]
