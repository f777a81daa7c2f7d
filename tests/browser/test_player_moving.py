"""Steps, keys, loops, marks and links, in real JupyterLab."""

import pytest
from playwright.sync_api import expect

import tickscope
from tests.browser.screen import Screen, clock, show
from tests.views import days

_RECORD_CLOCK = """timer => {
  window.painted = [];
  new MutationObserver(() => painted.push(timer.textContent)).observe(timer, { characterData: true, subtree: true });
}"""


@pytest.fixture(scope="module")
def day():
    return tickscope.sample()


def test_each_kind_of_step_goes_both_ways_as_a_cursor_does(notebook, day):
    screen, cursor = show(notebook, "player = day.player('10:30:20'); player"), day.cursor()
    cursor.seek("10:30:20")
    for by in ("step", "event", "trade", "snapshot", "10s"):
        screen.field("Step by").select_option(by)
        for name, count in (("Step forward", 1), ("Step forward", 1), ("Step back", -1)):
            screen.button(name).click()
            book = cursor.step(count, by)
        notebook.until(f"player.position == {book.position}")
        screen.assert_shows(book)


def test_keys_work_with_focus_and_leave_the_notebooks_own_alone(notebook):
    screen = show(notebook, "player = days.lesson().player('10:00:05'); player")
    keyboard, cells = screen.page.keyboard, screen.page.locator(".jp-CodeCell")
    screen.timer.click()
    keyboard.press("ArrowRight")
    expect(screen.caption).to_have_text(
        "A sell of 1,200 took 800 at 10.01 and 400 at 10.00; the best bid fell to 9.99."
    )
    keyboard.press("ArrowRight")
    expect(screen.panel("ladder").locator(".ts-changed")).to_contain_text("−200")
    assert screen.figure("depth")["data"]["Just changed"]["x"] == [9.99]
    for key, time in (("End", "10:00:09.000"), ("ArrowLeft", "10:00:08.000"), ("Home", "10:00:01.000")):
        keyboard.press(key)
        screen.at(time)
    for key in "--- ":
        keyboard.press(key)
    notebook.until("player.playing and player.speed == 0.1")
    keyboard.press(" ")
    notebook.until("not player.playing")
    assert cells.count() == 1
    keyboard.press("b")
    expect(cells).to_have_count(2)


def test_a_loop_repeats_its_range_and_never_leaves_it(notebook):
    screen = show(notebook, "player = day.player('10:30', speed=100); player")
    screen.timer.click()
    screen.page.keyboard.press("[")
    screen.type_time("10:30:30")
    screen.at("10:30:30.000")
    screen.timer.click()
    screen.page.keyboard.press("]")
    notebook.until("[t.strftime('%T') for t in player.loop] == ['10:30:00', '10:30:30']")
    screen.timer.evaluate(_RECORD_CLOCK)
    screen.button("Play").click()
    screen.page.wait_for_function("painted.filter((time, i) => time < painted[i - 1]).length >= 2")
    painted = screen.page.evaluate("painted")
    assert (min(painted), max(painted)) == ("10:30:00.000", "10:30:30.000")
    screen.button("Loop the range in view").click()
    screen.passes("10:31")


def test_a_seek_outside_the_loop_ends_it_and_says_so(notebook):
    screen = show(notebook, "player = day.player(loop=('10:30', '10:31'), playing=True); player")
    screen.type_time("14:00")
    screen.passes("14:00:00.100")
    expect(screen.root.get_by_role("alert")).to_have_text("The loop is off.")
    expect(screen.button("Loop the range in view")).to_have_attribute("aria-pressed", "false")


@pytest.mark.parametrize("button", ["Step forward", "Play"])
def test_stepping_or_playing_after_a_zoom_goes_on_inside_it(notebook, button):
    screen = show(notebook, "player = day.player(); player")
    screen.drag(screen.point("tape", 0.3), screen.point("tape", 0.32))
    notebook.until("player.window")
    notebook.python("zoomed = player.window")
    screen.button(button).click()
    notebook.until("player.time >= zoomed[0]")
    screen.button("Step forward").click()
    notebook.until("zoomed[0] < player.time < zoomed[1] and player.window == zoomed")


def test_a_speed_from_a_slider_is_shown_rounded(notebook):
    screen = show(notebook, "days.lesson().player(speed=10 ** 0.7)")
    expect(screen.field("Speed").locator("option:checked")).to_have_text("5.01×")


def test_dragging_the_seek_bar_queues_no_stale_frames(notebook, day):
    screen = show(notebook, "player = day.player(); seen = []; player.observe(seen.append, 'time'); player")
    screen.field("Seek").evaluate(
        """slider => {
          for (let second = 1; second <= 100; second++) {
            slider.value = second * 1000;
            slider.dispatchEvent(new Event("input"));
          }
        }"""
    )
    screen.assert_shows(day.book("09:16:40"))
    assert notebook.python(value="len(seen)") == 2


def test_marks_on_the_trust_timeline_seek_and_a_snapshot_lies_over_the_depth(notebook):
    screen, day = show(notebook, "player = days.damaged().player(); player"), days.damaged()
    finding = day.check().findings.iloc[0]
    screen.root.locator(".ts-mark-finding").click()
    screen.assert_shows(day.book(finding))
    expect(screen.root.locator(".ts-badges")).to_contain_text("Degraded")
    assert screen.root.locator(".ts-mark-mismatched").count() == 1

    screen.field("Settings").click()
    screen.field("Overlay the snapshot").check()
    shown = screen.figure("depth", "data[3].x.length")["data"]["Snapshot"]
    assert list(zip(shown["x"], shown["y"], strict=True)) == [(10.00, 500), (9.99, 800), (10.02, 400)]


def test_a_dives_mark_seeks_and_the_time_panels_follow_the_cursor(notebook, day):
    screen = show(notebook, "player = day.player(window=('09:40', '09:45')); player")
    screen.root.locator(".ts-mark-dive").click()
    screen.assert_shows(day.book(day.dives().iloc[0]))
    notebook.until("player.window[0] < player.time < player.window[1]")
    assert notebook.python(value="(player.selection.time.max() - player.selection.time.min()).seconds") in range(
        290, 301
    )


def test_python_and_linked_widgets_drive_the_player_and_follow_it(notebook, day):
    screen = show(
        notebook,
        "player, label = day.player(), ipywidgets.Label()\n"
        "ipywidgets.dlink((player, 'time'), (label, 'value'), lambda time: f'at {time:%T}')\n"
        "ipywidgets.VBox([player, label])",
    )
    notebook.python("player.seek(day.events.iloc[5000])")
    screen.assert_shows(day.book(day.events.iloc[5000]))
    notebook.python("player.time = '13:30'; player.speed = 60; player.playing = True")
    screen.passes("13:30:10")
    expect(screen.field("Speed")).to_have_value("60")
    paused = clock(notebook.python("player.playing = False", "str(player.time)"))
    screen.assert_shows(day.book(paused))
    expect(screen.page.locator(".widget-label", has_text="at 1")).to_have_text(f"at {paused[:8]}")


def test_two_linked_players_paint_the_same_time_in_every_frame(notebook):
    first = show(notebook, "a, b = day.player(speed=100), tickscope.sample('calm').player(); a.link(b); display(a, b)")
    second = Screen(notebook.page, 1)
    second.button("Play").click()
    first.passes("09:30:10")
    times = notebook.page.evaluate(
        """async () => {
          const times = [];
          while (new Set(times.map(String)).size < 10) {
            await new Promise(requestAnimationFrame);
            times.push([...document.querySelectorAll("[role=timer]")].map((timer) => timer.textContent));
          }
          return times;
        }"""
    )
    assert all(a == b for a, b in times)
    first.button("Pause").click()
    expect(second.button("Play")).to_be_visible()
    first.type_time("14:00")
    second.assert_shows(tickscope.sample("calm").book("14:00"))

    second.button("Loop the range in view").click()
    expect(first.button("Loop the range in view")).to_have_attribute("aria-pressed", "true")
    expect(first.root.get_by_text("Linked with")).to_have_text(f"Linked with {tickscope.sample('calm').symbol}")
    notebook.python("b.unlink()")
    expect(first.root.locator(".ts-linked")).to_be_hidden()
