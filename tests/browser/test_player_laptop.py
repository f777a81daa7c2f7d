"""Fit, focus and keys in real JupyterLab, on a screen of 1280 by 720."""

import pytest
from playwright.sync_api import expect

from tests.browser.screen import show

_OUTSIDE_THE_PANE = """root => {
  root.scrollIntoView({ block: "nearest" });
  const pane = root.closest(".jp-WindowedPanel-outer").getBoundingClientRect();
  const parts = root.querySelectorAll("[role=timer], .ts-panel, .ts-touch, .ts-footer, .ts-chapters, [role=alert]");
  return [root, ...parts]
    .filter((part) => {
      // Charts that are too many for their column scroll inside it.
      const column = part.closest(".ts-times, .ts-books");
      const scrolls = column && getComputedStyle(column).overflowY === "auto";
      const { top, bottom, right, height } = (scrolls ? column : part).getBoundingClientRect();
      const squashed = part.matches(".ts-panel:not(.ts-idle)") && part.offsetHeight < 60;
      return squashed || (height && (top < pane.top - 1 || bottom > pane.bottom + 1 || right > pane.right));
    })
    .map((part) => part.dataset.panel ?? part.className);
}"""
_OVERLAPPING = """root => {
  const boxes = [...root.querySelectorAll(".ts-header span:not(:has(span))")].map((span) => {
    const range = new Range();
    range.selectNodeContents(span);
    return [span.textContent, range.getBoundingClientRect()];
  });
  const meet = (a, b) => a.left + 1 < b.right && b.left + 1 < a.right && a.top + 4 < b.bottom && b.top + 4 < a.bottom;
  const edge = root.getBoundingClientRect().right;
  return boxes.filter(([, a]) => a.right > edge || boxes.some(([, b]) => a !== b && meet(a, b))).map(([text]) => text);
}"""


@pytest.fixture
def file_browser(notebook):
    """JupyterLab as it first opens, with the file browser taking a quarter of the width."""
    notebook.page.evaluate("jupyterapp.shell.expandLeft()")
    yield
    notebook.page.evaluate("jupyterapp.shell.collapseLeft()")


@pytest.mark.parametrize("options", ["", "panels='all', levels=50", "panels='heatmap tape queue ladder'"])
def test_the_whole_player_and_its_messages_fit_the_pane(notebook, file_browser, tmp_path, options):
    notebook.python(f"case = day.case({str(tmp_path / 'case.yaml')!r}); case.note('10:30', 'A line.\\n\\n' * 30)")
    screen = show(notebook, f"day.player('10:31', case=case, follow=day.orders.iloc[9000], {options})")
    screen.figure("tape")
    screen.type_time("banana")
    expect(screen.root.get_by_role("alert")).to_contain_text("10:31:05.120")
    assert screen.root.evaluate(_OUTSIDE_THE_PANE) == []
    for best in ("Ask 1", "Bid 1"):
        expect(screen.panel("ladder").get_by_text(best, exact=True)).to_be_in_viewport(ratio=0.9)


def test_full_screen_fills_the_screen_and_comes_back(notebook):
    screen = show(notebook, "days.lesson().player()")
    before = screen.root.bounding_box()
    screen.button("Full screen").click()
    notebook.page.wait_for_function("document.fullscreenElement?.matches('.ts-player')")
    screen.figure("tape", "layout.width > 900")
    assert screen.root.bounding_box() == {"x": 0, "y": 0, "width": 1280, "height": 720}
    notebook.page.keyboard.press("f")
    screen.figure("tape", "layout.width < 900")
    assert screen.root.bounding_box()["height"] == before["height"]


@pytest.mark.parametrize("width", [340, 600, 800])
def test_the_headers_texts_never_overprint(notebook, width):
    player = "tickscope.sample('limit-down').player('14:30')"
    screen = show(notebook, f"ipywidgets.VBox([{player}], layout={{'width': '{width}px'}})")
    assert screen.root.evaluate(_OVERLAPPING) == []


@pytest.mark.parametrize("panel", ["tape", "depth", "ladder"])
def test_a_click_on_a_panel_takes_the_keys_from_the_cell_being_edited(notebook, panel):
    code = "player = day.player(); player"
    screen, editor = show(notebook, code), notebook.page.locator(".jp-CodeCell .cm-content")
    screen.figure("tape")
    editor.click()
    screen.panel(panel).click()
    notebook.page.keyboard.type("+ ")
    notebook.until("player.playing and player.speed == 2")
    expect(editor).to_have_text(code)


def test_space_plays_after_the_mouse_has_used_a_button(notebook):
    screen = show(notebook, "player = day.player(); player")
    screen.button("Heatmap").click()
    notebook.page.keyboard.press(" ")
    notebook.until("player.playing and 'heatmap' in player.panels")


def test_a_field_lets_save_through_and_keeps_every_other_key(notebook):
    screen, page = show(notebook, "player = days.lesson().player(speed=0.1); player  # not saved yet"), notebook.page
    screen.field("Go to time").fill("10:00:05")
    with page.expect_response(lambda answer: answer.request.method == "PUT" and notebook.path.name in answer.url):
        page.keyboard.press("Control+s")
    assert "not saved yet" in notebook.path.read_text(encoding="utf-8")
    page.keyboard.press("Shift+Enter")
    screen.at("10:00:05.000")
    expect(screen.root).to_be_focused()
    assert page.locator(".jp-CodeCell").count() == 1


def test_a_typed_time_outside_the_data_is_named_and_moves_nothing(notebook):
    screen = show(notebook, "days.lesson().player('10:00:05')")
    for typed, named in (("1:30", "01:30:00"), ("23:00", "23:00:00")):
        screen.type_time(typed)
        expect(screen.root.get_by_role("alert")).to_have_text(
            f"{named} is outside this data, which runs from 10:00:01 to 10:00:09."
        )
        screen.at("10:00:05.000")
    screen.type_time("10:00")
    screen.at("10:00:01.000")


@pytest.mark.parametrize("typed", ["100005", "１０：００：０５"])
def test_a_time_may_be_typed_without_colons_or_in_full_width(notebook, typed):
    screen = show(notebook, "days.lesson().player()")
    screen.type_time(typed)
    screen.at("10:00:05.000")


def test_the_table_of_trades_shows_its_last_row(notebook):
    notebook.run("day.plot.trades('10:31', language='zh')")
    table = notebook.page.locator(".js-plotly-plot .table")
    last = table.locator(".y-column").first.locator(".column-cell", has_text=":").last
    window = table.locator(".scroll-background").bounding_box()
    assert last.text_content() == notebook.python(
        value="day.trades.time[day.trades.time <= day.book('10:31').time].iloc[-20].strftime('%T.%f')[:-3]"
    )
    assert last.bounding_box()["y"] + last.bounding_box()["height"] <= window["y"] + window["height"]


def test_play_is_in_sight_below_the_cell_that_opened_the_player(notebook):
    screen = show(notebook, "day.player('10:31', panels='quote')")
    screen.root.evaluate("root => root.closest('.jp-WindowedPanel-outer').scrollTo(0, 0)")
    expect(screen.button("Play")).to_be_in_viewport(ratio=1)
