import base64
import json

import numpy as np
import pytest
from playwright.sync_api import expect

import tickscope
from tests.browser.screen import Screen
from tickscope.engine import moment_at
from tickscope.views import assets
from tickscope.views.export.packing import pack
from tickscope.views.formatter import Formatter
from tickscope.views.frames.columns import Records, rows
from tickscope.views.scene import Scene


@pytest.fixture(scope="module")
def day():
    return tickscope.sample()


def test_a_page_plays_steps_and_seeks_to_the_engines_books(browser, day, tmp_path):
    path = day.case(tmp_path / "case.yaml").export(tmp_path / "page.html", "10:30:00", "10:30:20")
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
        expect(screen.root.get_by_role("alert")).to_contain_text("from 10:30:00 to 10:30:20")
        screen.type_time("１０３０２０")
        screen.at("10:30:20.000")

        screen.field("Speed").select_option("30")
        screen.button("Play").click()
        expect(screen.button("Play")).to_be_visible()
        screen.assert_shows(day.book("10:30:20"))
        expect(tab.locator("main .js-plotly-plot")).to_have_count(1)


_UNPACKED = """([outline, bytes, count]) => {
  const row = unpackColumn(JSON.parse(outline), Uint8Array.from(atob(bytes), (each) => each.charCodeAt(0)).buffer);
  return JSON.stringify(Array.from({ length: count }, (_, index) => row(index)));
}"""


def test_the_browser_unpacks_the_frames_that_a_live_player_is_sent(browser, day):
    moments = [moment_at(day.replay, position) for position in day.replay.steps[::500].tolist()]
    bodies = Scene(Formatter(day.replay, "zh", "lots"), overlay=True).bodies(moments)
    extremes = [np.resize([0, edge, -edge], len(moments)) for edge in (63, 64, 127, 128, 2**15, 2**31, 2**51, 2**60)]
    column, numbers = Records(dict, body=bodies, **{str(k): values for k, values in enumerate(extremes)}), bytearray()
    outline = assets.encode(pack(column, numbers)).decode()
    with browser.new_context() as context:
        tab = context.new_page()
        tab.add_script_tag(content=assets.script("export/packing.js"))
        found = tab.evaluate(_UNPACKED, [outline, base64.b64encode(numbers).decode(), len(moments)])
    assert json.loads(found, parse_int=float) == json.loads(assets.encode(rows(column)), parse_int=float)
