"""The panels, teaching mode and looks, in real JupyterLab."""

import pytest
from playwright.sync_api import expect

import tickscope
from tests.browser.screen import clock, number, show

_OVERFLOWING = """root => [...root.querySelectorAll(".ts-header, .ts-row, .ts-line, .ts-touch, .ts-caption")]
  .filter((node) => node.scrollWidth > node.clientWidth + 1 || node.scrollHeight > node.clientHeight + 1)
  .map((node) => node.textContent)"""


@pytest.fixture(scope="module")
def day():
    return tickscope.sample()


def test_a_call_shows_demand_and_supply_crossing(notebook, day):
    screen, book = show(notebook, "day.player('09:24')"), day.book("09:24")
    drawn = screen.figure("depth")["data"]
    assert (drawn["Indicative price"]["x"], drawn["Indicative price"]["y"]) == (
        [book.auction.price],
        [book.auction.volume],
    )
    assert min(drawn["Supply"]["x"]) < book.auction.price < max(drawn["Demand"]["x"])


def test_panels_turn_on_and_the_heatmap_sharpens_to_single_stamps(notebook, day):
    screen = show(notebook, "player = day.player('10:30:20'); player")
    screen.button("Heatmap").click()
    assert len(screen.figure("heatmap")["data"]["Best bid"]["x"]) > 300
    for _ in range(7):
        screen.button("Zoom in").click()
    bid = screen.figure("heatmap", "data[0].x[0].slice(11) > '10:30:16'")["data"]["Best bid"]
    stamps = notebook.python(value="sorted(set(player.selection.time.dt.strftime('%FT%T.%f')))")
    assert bid["x"][1:-1] == stamps
    assert bid["y"][1:-1] == [day.book(stamp).bids["price"][0] for stamp in stamps]


def test_a_click_follows_an_order_through_its_life(notebook):
    screen = show(notebook, "player = days.lesson().player('10:00:05', panels='queue trades tape'); player")
    blocks, story = (
        screen.panel("queue").locator(".ts-line.ts-buy").first.locator(".ts-block"),
        screen.root.locator(".ts-following"),
    )
    assert blocks.all_inner_texts() == ["500", "300"]
    blocks.nth(1).click()
    expect(story).to_have_text("Order 2, a buy: 300 at 10.01, with 500 ahead.")
    expect(screen.root.locator(".ts-followed")).to_have_text("300")
    screen.field("Step by").select_option("order")
    screen.button("Step forward").click()
    expect(story).to_have_text("Order 2, a buy: not on the book; 300 filled.")
    assert screen.figure("tape", "data.at(-1).name == 'Order 2'")["data"]["Order 2"]["customdata"] == [300]
    screen.button("Stop following").click()
    expect(story).to_be_hidden()


def test_the_list_of_trades_is_the_tape_and_a_row_seeks(notebook, day):
    screen = show(notebook, "player = day.player('10:31', panels='trades'); player")
    latest = day.trades[day.trades["position"] <= day.book("10:31").position][-30:][::-1]
    drawn = [(time, number(price), number(size), mark) for time, price, size, mark in screen.rows("trades")]
    assert drawn == [(clock(row.time), row.price, row.qty, row.side[0].upper()) for row in latest.itertuples()]
    screen.panel("trades").get_by_role("row").nth(3).click()
    notebook.until(f"player.position == {latest['position'].iloc[3]}")


def test_teaching_hides_the_future_in_every_panel_and_its_axes(notebook, day):
    screen = show(notebook, "day.player('10:00', panels='all')")
    expect(screen.root.locator(".ts-mark-dive")).to_have_count(1)
    screen.field("Settings").click()
    screen.field("Hide the future").check()
    expect(screen.root.locator(".ts-mark-dive")).to_have_count(0)
    for time in ("10:31:00.000", "10:00:00.000"):
        screen.type_time(time)
        known = day.trades[day.trades["position"] <= day.book(time).position]
        volume = screen.figure("volume", f"data[0].y.at(-1) == {known['qty'].sum()}")
        assert volume["y"][1] < 1.1 * known["qty"].sum()
        for name in ("tape", "heatmap"):
            drawn = screen.figure(name)
            assert drawn["y"][0] > known["price"].min() - 0.15 > day.trades["price"].min()
            assert max(clock(x) for side in ("Buy", "Sell") for x in drawn["data"][side]["x"]) <= time


def test_a_pause_brings_the_zoom_and_the_teaching_figures_up_to_the_cursor(notebook, day):
    screen = show(notebook, "player = day.player(window=('09:30', '09:31'), teaching=True, speed=1000); player")
    screen.figure("volume")
    screen.button("Play").click()
    screen.passes("09:45")
    screen.button("Pause").click()
    notebook.until("not player.playing and player.window[0] <= player.time <= player.window[1]")
    screen.figure("volume", f"data[0]?.y.at(-1) == {notebook.python(value='player.book.cum_volume')}")


def test_language_units_palette_and_theme_change_in_place(notebook, day):
    screen, bid = show(notebook, "day.player('10:00')"), day.book("10:00").bids.iloc[0]
    best = screen.panel("ladder").locator(".ts-buy [role=row]").first
    expect(best.locator(".ts-cell-price")).to_have_css("color", "rgb(217, 45, 58)")
    screen.field("Settings").click()
    for name, value in (("Colours", "colorblind"), ("Sizes", "lots"), ("Language", "zh")):
        screen.field(name).select_option(value)
    expect(screen.button("播放")).to_be_visible()
    expect(best).to_contain_text(f"买一{bid['price']:.2f}{bid['qty'] / 100:,g}")
    expect(best.locator(".ts-cell-price")).to_have_css("color", "rgb(0, 114, 178)")
    for theme, paper in (("Dark", "#12161c"), ("Light", "#ffffff")):
        notebook.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        screen.figure("tape", f"layout.paper_bgcolor == '{paper}'")
        screen.page.locator("#jupyterlab-splash").wait_for(state="detached")


def test_the_layout_follows_the_width_and_every_control_has_a_name(notebook):
    screen = show(notebook, "tickscope.sample('limit-down').player('14:30', panels='all')")
    for width in (900, 1600, 1400):
        screen.page.set_viewport_size({"width": width, "height": 1100})
        for name in ("heatmap", "depth"):
            screen.figure(name, f"layout.width == document.querySelector('[data-panel={name}]').clientWidth")
        assert screen.root.evaluate(_OVERFLOWING) == []
    controls = screen.root.locator("button, select, input, textarea, summary")
    assert (
        controls.evaluate_all("all => all.filter(c => !(c.ariaLabel || c.labels?.length || c.textContent)).length") == 0
    )


def test_a_day_past_midnight_plays_into_its_second_date(notebook):
    screen = show(notebook, "player = days.overnight().player(speed=30, playing=True); player")
    screen.at("00:00:20.000")
    screen.page.mouse.click(*screen.point("tape", 0.75))
    notebook.until("player.time.strftime('%d %T') == '02 00:00:12'")


def test_the_clock_is_the_exchanges_on_both_sides_of_a_change(notebook):
    screen = show(notebook, "days.clocks_go_back().player()")
    screen.at("01:50:00.000")
    assert screen.figure("tape")["x"] == ["2023-11-05T00:50:00.000000", "2023-11-05T01:10:00.000000"]
    expect(screen.panel("volume").locator(".xtick").first).to_contain_text("EST")
    screen.button("Step forward").click()
    screen.at("01:10:00.000")


_CUT_OFF = """root => [...root.querySelectorAll(".ts-legend > span")]
  .filter((entry) => {
    const [own, head] = [entry, entry.closest(".ts-head")].map((node) => node.getBoundingClientRect());
    return own.top < head.top - 1 || own.bottom > head.bottom + 1 || own.right > head.right + 1;
  })
  .map((entry) => entry.textContent)"""


@pytest.mark.parametrize("width", [600, 720])
def test_a_narrow_player_shows_every_entry_of_its_legends(notebook, width):
    ghost = "day.what_if('buy', 30.2, 900, at='10:30')"
    player = f"day.player('10:30:20', panels='all', overlay=True, ghost={ghost})"
    screen = show(notebook, f"ipywidgets.VBox([{player}], layout={{'width': '{width}px'}})")
    screen.figure("heatmap")
    heatmap = screen.panel("heatmap")
    expect(heatmap.locator(".ts-legend")).to_contain_text("No side")
    assert screen.root.evaluate(_CUT_OFF) == []
    drawn = heatmap.locator(".js-plotly-plot").evaluate("plot => plot.layout.height")
    assert drawn == heatmap.locator(".ts-holder").evaluate("holder => holder.clientHeight")
