import pytest
from playwright.sync_api import expect

import tickscope
from tests.browser.screen import Screen
from tickscope.views.offline import page


@pytest.fixture(scope="module")
def day():
    return tickscope.sample()


def test_a_page_plays_steps_and_seeks_to_the_engines_books(browser, day, tmp_path):
    path = tmp_path / "page.html"
    path.write_text(page(day.replay, "10:30:00", "10:30:20", sections=[day.plot.depth("10:30")]), encoding="utf-8")
    with browser.new_context(offline=True) as context:
        tab, cursor = context.new_page(), day.cursor()
        tab.goto(path.as_uri())
        screen = Screen(tab)
        screen.assert_shows(day.book("10:30:00"))
        screen.type_time("10:30:10.500")
        screen.assert_shows(cursor.seek("10:30:10.500"))
        for by, name, count in (("step", "Step forward", 1), ("trade", "Step back", -1), ("1s", "Step forward", 1)):
            screen.field("Step by").select_option(by)
            screen.button(name).click()
            screen.assert_shows(cursor.step(count, by))
        screen.type_time("14:00")
        screen.at("10:30:20.000")

        screen.field("Speed").select_option("30")
        screen.button("Play").click()
        expect(screen.button("Play")).to_be_visible()
        screen.assert_shows(day.book("10:30:20"))
        expect(tab.locator("main .js-plotly-plot")).to_have_count(1)
