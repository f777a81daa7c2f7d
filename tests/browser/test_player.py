"""Playing and moving, in real JupyterLab. What is drawn is compared with a day that this process rebuilt."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import tickscope
from tests.browser.screen import clock, show


@pytest.fixture(scope="module")
def day():
    return tickscope.sample()


def test_play_change_speed_pause_and_seek_each_draw_the_engines_book(notebook, day):
    screen = show(notebook, "player = day.player(); player")
    screen.assert_shows(day.book("09:30"))

    screen.button("Play").click()
    screen.passes("09:30:00.300")
    screen.field("Speed").select_option("1000")
    screen.passes("09:50")
    screen.button("Pause").click()
    notebook.until("not player.playing and player.speed == 1000")
    paused = clock(notebook.python(value="str(player.time)"))
    screen.assert_shows(day.book(paused))
    assert notebook.python(value=f"player.book == day.book('{paused}')")

    screen.type_time("10:31:05.120")
    screen.assert_shows(day.book("10:31:05.120"))
    screen.field("Seek").fill(str(5 * 60_000))
    screen.assert_shows(day.book("09:20"))
    notebook.python("player.seek('14:00')")
    screen.assert_shows(day.book("14:00"))


def test_tape_and_volume_span_the_day(notebook, day):
    screen = show(notebook, "day.player()")
    tape, volume = screen.figure("tape")["data"], screen.figure("volume")["data"]
    by_side = day.trades.groupby("side")["qty"].sum()
    assert (sum(tape["Bought"]["customdata"]), sum(tape["Sold"]["customdata"])) == (by_side["buy"], by_side["sell"])
    assert (min(tape["Last"]["y"]), max(tape["Last"]["y"])) == (day.trades["price"].min(), day.trades["price"].max())
    assert volume["Cumulative volume"]["y"][-1] == day.trades["qty"].sum()


def test_zooming_one_time_axis_zooms_the_other_and_a_click_on_either_seeks(notebook, day):
    screen = show(notebook, "player = day.player(); player")
    screen.drag(screen.point("tape", 0.1), screen.point("tape", 0.3))
    notebook.until("player.window")
    start, end = (
        pd.Timestamp(time).tz_localize(None) for time in notebook.python(value="tuple(map(str, player.window))")
    )
    # The day plays for 250 minutes: ten of the call, and then from 09:30.
    assert [time.hour * 60 + time.minute for time in (start, end)] == pytest.approx(
        [9 * 60 + 45, 10 * 60 + 35], abs=1.5
    )
    for name, across in (("tape", 0.25), ("volume", 0.75)):
        shown = screen.figure(name, "data.every(trace => trace.x[0].slice(11) > '09:40')")["x"]
        assert [abs(pd.Timestamp(a) - b).total_seconds() < 0.001 for a, b in zip(shown, (start, end), strict=True)] == [
            True
        ] * 2
        before = screen.time
        screen.page.mouse.click(*screen.point(name, across))
        expect(screen.timer).not_to_have_text(before)
        book = day.book(screen.time)
        assert abs(book.time.tz_localize(None) - (start + (end - start) * across)).total_seconds() < 10
        screen.assert_shows(book)

    screen.page.mouse.dblclick(*screen.point("tape", 0.5))
    notebook.until("player.window is None")
    screen.at(clock(book.time))


def test_lunch_takes_no_room_and_no_playing_time(notebook):
    screen = show(notebook, "day.player(at='11:29:59.500', window=('11:20', '13:10'))")
    screen.page.mouse.click(*screen.point("tape", 0.75))
    screen.passes("13:04:50")
    assert screen.time < "13:05:10"
    screen.type_time("11:29:59.500")
    screen.at("11:29:59.500")
    screen.button("Play").click()
    screen.passes("13:00:00.100")


def test_playing_stops_at_the_end_and_starts_again_from_the_top(notebook):
    screen = show(notebook, "player = days.lesson().player(speed=30); player")
    screen.button("Play").click()
    screen.at("10:00:09.000")
    expect(screen.button("Play")).to_be_visible()
    notebook.python("player.speed = 0.1")
    screen.button("Play").click()
    expect(screen.timer).to_contain_text("10:00:01.")
