"""The player from Python, without a browser."""

import ipywidgets
import pandas as pd
import pytest

import tickscope
from tests import made
from tests.views import days


@pytest.fixture(scope="module")
def day():
    return tickscope.sample()


def test_it_opens_at_the_start_of_trading_or_after_a_scenarios_first_step(day):
    assert str(day.player().time) == "2024-03-01 09:30:00+08:00"
    assert days.lesson().player().position == 1


def test_a_futures_session_opens_when_it_trades_and_counts_contracts():
    day = days.evening_session()
    player = day.player(window=(None, None))
    assert [f"{time:%d %R}" for time in (day.player().time, *player.window)] == ["25 17:00", "25 16:10", "25 17:30"]
    assert day.plot.volume().layout.yaxis.title.text == "Size (contracts)"


def test_a_day_without_phases_opens_at_its_first_trade():
    rows = [made.add("01:00:00", made.BUY, 10, 1, id) for id in range(1, 600)]
    assert made.day([*rows, made.trade("18:00:00", made.SELL, 10, 1, buy=1)]).player().time.hour == 18


def test_a_row_of_any_table_seeks_exactly(day):
    player = day.player()
    for table in (
        day.events,
        day.trades,
        day.orders,
        day.snapshots,
        day.depth(),
        day.dives(),
        day.metrics(every="1min"),
    ):
        row = table.iloc[len(table) // 2]
        player.seek(row)
        assert player.position == player.book.position == row["position"]


def test_observers_see_the_new_book_and_time_and_position_follow_each_other():
    player, seen = days.lesson().player(), []
    player.observe(lambda change: seen.append((change.new.second, player.position, player.book.cum_volume)), "time")
    player.time = "10:00:06"
    player.position = 2
    player.step(by="trade")
    player.back(by="event")
    assert seen == [(6, 9, 1200), (2, 2, 0), (6, 9, 1200)]
    assert player.book.cum_volume == 800


def test_traits_link_to_ordinary_widgets():
    player, slider, picker = days.lesson().player(), ipywidgets.IntSlider(max=11), ipywidgets.DatetimePicker()
    ipywidgets.link((player, "position"), (slider, "value"))
    ipywidgets.link((player, "time"), (picker, "value"))
    slider.value = 7
    assert (player.book.cum_volume, picker.value.second) == (500, 6)
    picker.value = pd.Timestamp("2024-03-01 02:00:03", tz="UTC").to_pydatetime()
    assert slider.value == 3


def test_linked_players_of_different_dates_keep_the_time_of_day_until_unlinked(day):
    first, second = day.player(), days.lesson(date=None).player()
    first.link(second)
    second.seek("10:00:06")
    first.speed, first.playing = 5, True
    assert (str(first.time), second.speed, second.playing) == ("2024-03-01 10:00:06+08:00", 5, True)
    second.unlink()
    first.seek("11:00")
    assert (second.time.hour, first.playing) == (10, False)


def test_linked_players_share_a_loop_and_a_seek_outside_it_ends_it_for_both(day):
    first, second = day.player(loop=("11:00", "11:05")), days.lesson(date=None).player()
    first.link(second)
    assert [time.strftime("%T") for time in second.loop] == ["11:00:00", "11:05:00"]
    second.loop = ("10:00:02", "10:00:05")
    first.seek("10:00:05")
    assert [str(time) for time in first.loop] == ["2024-03-01 10:00:02+08:00", "2024-03-01 10:00:05+08:00"]
    first.seek("10:00:06")
    assert (first.loop, second.loop) == (None, None)


def test_selection_is_the_zoomed_events_and_in_teaching_only_the_past():
    day = days.lesson()
    player = day.player(window=("10:00:03", "10:00:06"), at="10:00:04")
    pd.testing.assert_frame_equal(player.selection, day.events[2:9])
    player.teaching = True
    assert player.selection["order_id"].tolist() == [3, 4]


def test_stepping_by_order_visits_its_life():
    player = days.lesson().player(follow=2)
    times = []
    for count in (1, 1, 1, -1):
        player.step(count, "order")
        times.append(player.time.second)
    assert times == [2, 6, 6, 2]
    player.follow = None
    with pytest.raises(ValueError, match="follow"):
        player.step(by="order")


def test_a_day_past_midnight_seeks_into_its_second_date():
    player = days.overnight().player(window=("23:59:58", "00:00:10"))
    player.seek("00:00:06")
    assert (player.time.day, player.book.cum_volume, len(player.selection)) == (2, 2, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"speed": 5000}, "0.1 to 1000"),
        ({"panels": ["dept"]}, "'depth'"),
        ({"language": "cn"}, "'zh'"),
        ({"theme": "black"}, "'dark'"),
        ({"levels": 0}, "levels"),
        ({"loop": ("10:00:05", "10:00:02")}, "start before it ends"),
        ({"window": "10:00:05"}, "a start and an end"),
        ({"at": "noon"}, "not a time"),
        ({"follow": 99}, "no order 99"),
        ({"ghost": 5}, "what_if"),
    ],
)
def test_a_bad_option_says_what_would_do(options, message):
    with pytest.raises((ValueError, KeyError, TypeError), match=message):
        days.lesson().player(**options)


def test_a_case_of_another_day_is_refused(day, tmp_path):
    with pytest.raises(ValueError, match="another day"):
        days.lesson().player(case=day.case(tmp_path / "case.yaml"))
