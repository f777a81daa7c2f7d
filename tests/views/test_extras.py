"""Users' own series, marks, peers and panels, without a browser."""

import datetime as dt
import json

import numpy as np
import pandas as pd
import plotly.express as px
import pytest

import tickscope
from tests.views import days
from tickscope.engine import moment_of
from tickscope.views import assets

TIMES = ["10:00:02", "10:00:04", "10:00:08"]
STAMPS = pd.DatetimeIndex([f"2024-03-01 {time}" for time in TIMES])
VALUES = pd.Series([1.0, -2.5, 900.0], STAMPS, name="Mine")


@pytest.fixture(scope="module")
def day():
    return days.lesson()


def drawn(player):
    """The figures and the frame that a browser would get."""
    scene, now = player._scene, player._moment
    return json.loads(assets.encode([scene.layers(player._range("window"), now), scene.frames([now])[0]["body"]]))


@pytest.mark.parametrize(
    "given",
    [
        VALUES,
        VALUES[::-1].astype("Float64"),
        VALUES.astype(object),
        VALUES.tz_localize("Asia/Shanghai").tz_convert("UTC"),
        VALUES.set_axis(STAMPS.as_unit("s")),
        VALUES.set_axis(TIMES),
        VALUES.set_axis(STAMPS.time),
        VALUES.set_axis(pd.to_timedelta(TIMES)),
        VALUES.rename_axis("Time").reset_index().assign(note="text"),
        pd.concat([VALUES, pd.Series(7.0, pd.DatetimeIndex([None, "2024-02-29 10:00"]))]).rename("Mine"),
        {"Mine": VALUES.rename("other")},
    ],
)
def test_a_series_is_the_same_however_its_times_are_written(day, given):
    layers, frame = drawn(day.player("10:00:05", series=given))
    (line,) = layers["series-1"]["data"]
    assert ([x[11:19] for x in line["x"]], line["y"]) == ([*TIMES, "10:00:09"], [1, -2.5, 900, 900])
    assert frame["readouts"]["series-1"] == {"Mine": "−2.5"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"series": "ofl"}, "'ofi'"),
        ({"series": VALUES.reset_index(drop=True)}, "set_index"),
        ({"series": VALUES.shift(freq="3D")}, "2024-03-04 10:00.*none of that"),
        ({"series": VALUES.astype(str)}, "no numbers"),
        ({"series": {"a": np.arange(3)}}, "'a' must be a pandas"),
        ({"series": [VALUES] * 13}, "limit is 12"),
        ({"marks": ["noon"]}, "not a time"),
        ({"marks": pd.DataFrame({"time": TIMES, "symbol": "600000"})}, "600000"),
        ({"peers": ["600000"]}, "must be a Day"),
        ({"panels": [tickscope.Panel("tape", frames=list)]}, "taken"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_cause(day, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        day.player(**options)


def test_a_million_points_keep_their_extremes_and_their_gaps(day):
    values = pd.Series(np.sin(np.arange(1e6)), pd.date_range(STAMPS[0], STAMPS[-1], periods=1_000_000))
    values.iloc[[123_457, 876_543]] = 50, -60
    values.iloc[400_000:600_000] = np.nan
    (line,) = day.plot.series(values).data
    assert len(line.y) < 1500
    assert (np.nanmax(line.y), np.nanmin(line.y)) == (50, -60)
    assert np.isnan(line.y[np.searchsorted(line.x, "2024-03-01T10:00:05")])


def test_in_teaching_nothing_of_a_users_future_is_drawn_or_sets_an_axis(day):
    def picture(values):
        chart = tickscope.Panel("own", over_time=lambda _: px.scatter(x=values.index, y=values, text=values))
        marks = values.map(str)
        options = {"series": values, "over_price": values + 10, "marks": marks, "peers": values.abs()}
        player = day.player("10:00:07", panels=["all", chart], teaching=True, **options)
        return drawn(player), player._scene.seek_bar_marks(player._moment)

    assert picture(VALUES) == picture(VALUES[:2])
    assert picture(VALUES) != picture(VALUES[:1])


def test_a_series_changes_between_events_and_an_edit_in_place_is_read_again(day):
    values = pd.Series([1.0, 2.0], ["10:00:06.500", "10:00:07"], name="v")
    player = day.player(series=values)
    moments = [moment_of(day.replay, time) for time in values.index]
    assert [frame["body"]["readouts"]["series-1"]["v"] for frame in player._scene.frames(moments)] == ["1", "2"]
    values.iloc[1] = 5
    player.series = values
    assert drawn(player)[0]["series-1"]["data"][0]["y"] == [1, 5, 5]


def test_a_column_named_position_is_drawn_only_if_it_is_a_holding(day):
    holding = pd.DataFrame({"time": TIMES, "position": [100, 300, 0]})
    assert [trace.name for trace in day.plot.series(holding).data] == ["position"]
    assert [trace.name for trace in day.plot.series(day.trades[["time", "qty", "position"]]).data] == ["qty"]


def test_stepping_by_mark_is_exact_to_the_event(day):
    player, seen = day.player(marks=day.trades), []
    for count in (1, 1, 5, 1, -1):
        player.step(count, "mark")
        seen.append(player.book.cum_volume)
    assert seen == [500, 800, 1200, 1200, 800]


@pytest.mark.parametrize(
    "given",
    [TIMES[:2], STAMPS[:2], pd.Series(STAMPS[:2]), VALUES < 2, dict.fromkeys(TIMES[:2], "a"), VALUES[:2].map(str)],
)
def test_marks_may_be_times_labels_or_flags(day, given):
    assert [x[11:19] for x in day.plot.tape(marks=given).data[-1].x] == TIMES[:2]


def test_labels_stay_text_in_a_figure(day):
    label = "<a href=x>$y$ %{x}"
    figure = day.plot.tape(series={label: VALUES}, over_price={label: VALUES}, marks={TIMES[0]: label}).to_dict()
    for trace in figure["data"]:
        trace.pop("meta", None)  # never drawn
    text = str(figure)
    assert "&lt;a href=x&gt;&#36;y&#36; &#37;{x}" in text
    assert "<a " not in text


def test_peers_are_changes_from_their_own_close_on_this_days_clock(day):
    other = days.changed(day, {"symbol": "B", "prev_close": 80_000})
    earlier = days.lesson(date=dt.date(2024, 2, 28))
    _, frame = drawn(day.player("10:00:09", peers=[day, other, earlier, VALUES.abs()]))
    expected = {"DEMO": "−0.50%", "B": "+25.00%", "DEMO 2024-02-28": "−0.50%", "Mine*": "+89900.00%"}
    assert frame["readouts"]["peers"] == expected
    _, frame = drawn(day.player("10:00:09", peers=[other] * 5 + [earlier]))
    assert frame["readouts"]["peers"] == {"DEMO": "−0.50%", "Median of 6": "+25.00%"}


def test_a_users_chart_of_prices_gets_marks_and_reads_out_at_the_cursor(day):
    panel = tickscope.Panel(
        "fills",
        over_time=lambda window: px.line(window.rows(window.day.trades), x="time", y="price"),
        readout=lambda batch: {"Traded": np.array([book.cum_volume / 7 for book in batch.books])},
        shows_prices=True,
    )
    layers, frame = drawn(day.player("10:00:08", panels=panel, marks={"10:00:07": "after"}))
    assert [trace["y"] for trace in layers["fills"]["data"]] == [[10.01, 10.01, 10], [10]]
    assert frame["readouts"]["fills"] == {"Traded": "171.429", "Marks": "10:00:07.000 after"}


def test_a_failing_panel_is_named(day):
    with pytest.raises(RuntimeError, match=r"'broken' failed.*KeyError"):
        day.plot.panel(tickscope.Panel("broken", over_time=lambda window: window.day.trades["nope"]))
