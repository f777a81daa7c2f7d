"""A case's export, opened from a file in Chromium and Firefox."""

import re
from contextlib import contextmanager
from itertools import combinations

import pandas as pd
import pytest
from playwright.sync_api import expect

import tickscope
from tests.analysis.test_anatomy import story
from tests.browser.firefox import Firefox
from tests.browser.screen import Screen, number
from tests.views.test_export import embedded
from tickscope.views.export import recording

HOSTILE = (
    '<script>window.ran = 1</script> <img src=x onerror="window.ran = 1"> [link](javascript:window.ran=1) '
    "![picture](http://127.0.0.1:9/a.png) </script><!-- **bold**"
)


@contextmanager
def opened(chromium, path, width=1280, height=720):
    """The page, which may raise no error and ask for nothing but its own file."""
    page, asked, errors = chromium.new_page(viewport={"width": width, "height": height}, offline=True), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", errors.append)
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    try:
        page.goto(path.as_uri())
        page.locator(".ts-player.ts-live").wait_for()
        yield page
    finally:
        page.close()
    assert [url for url in asked if not url.startswith(("blob:", "data:"))] == [path.as_uri()]
    assert errors == []


def test_a_ten_minute_real_dive_is_small_and_plays_offline(real_data, tmp_path, browser):
    day = tickscope.load(real_data / "insight-sse", symbol="605580")
    case = day.case(tmp_path / "dive.yaml")
    case.note("09:34:53", "The trough.")
    path = case.export(tmp_path / "dive.html")
    assert path.stat().st_size < 10_000_000
    text, data = embedded(path)
    assert "09:29:53" in text and "09:39:53" in text and "embeds market data" in text
    for private in (str(tmp_path), str(real_data), "insight-sse", "dive.yaml"):
        assert private not in text + data
    with opened(browser, path) as page:
        timer = page.get_by_role("timer")
        page.get_by_role("button", name="Play", exact=True).click()
        page.wait_for_function(
            "([timer, time]) => timer.textContent > time", arg=[timer.element_handle(), timer.inner_text()]
        )
        expect(page.locator("main .js-plotly-plot")).to_have_count(2)
        shown = page.locator("main").inner_text()
    for row in (0, 1):
        assert all(sentence in shown for sentence in day.anatomy(row).sentences)


def test_hostile_notes_stay_text(tmp_path, browser):
    day = story()
    case = day.case(tmp_path / "dive.yaml", title=HOSTILE)
    case.note(day.dives().iloc[0], HOSTILE, price=9.9, tags=[HOSTILE])
    with opened(browser, case.export(tmp_path / "dive.html")) as page:
        page.locator("main .js-plotly-plot").wait_for()
        assert page.title() == HOSTILE
        assert (
            page.locator("main p", has_text="<script>window.ran = 1</script>").locator("strong").inner_text() == "bold"
        )
        assert page.locator("img[src=x], img[src^=http], [onerror], a[href^=javascript]").count() == 0
        assert page.evaluate("window.ran") is None
    assert not re.search(r"<script|<img|href=.javascript", case._repr_html_())


@pytest.fixture(scope="module")
def busy_page(tmp_path_factory):
    """A thinned export, with a long title and a note that is too wide for a phone."""
    folder = tmp_path_factory.mktemp("export")
    case = tickscope.sample().case(folder / "dive.yaml", title="Where the bids went, and who sold into them")
    code = "day.book(note).bids; " * 20
    case.note("10:30:05", f"Try this:\n\n```\n{code}\n```\n\n" + "More.\n" * 9, tags="code")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recording, "MOST_FRAMES", 200)
        return case.export(folder / "dive.html", "10:30", "10:35")


def test_a_thinned_page_never_pauses_on_a_book_from_before_its_clock(browser, busy_page):
    with opened(browser, busy_page) as page:
        screen, times = Screen(page), []

        def assert_true_book():
            page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame) }")
            times.append(screen.time)
            # Several steps can share a millisecond, and the frame may be any of them.
            before, after = (
                tickscope.sample().book(pd.Timestamp(f"2024-03-01 {times[-1]}") + pd.Timedelta(shift)).cum_volume
                for shift in (-1, 999_999)
            )
            assert before <= number(screen.root.locator(".ts-volume").inner_text().split()[0]) <= after

        screen.field("Speed").select_option("10")
        screen.button("Play").click()
        screen.passes("10:30:20")
        screen.button("Pause").click()
        assert_true_book()
        screen.field("Step by").select_option("1s")
        for _ in range(3):
            screen.button("Step forward").click()
            assert_true_book()
        screen.type_time("10:31:30.500")
        assert_true_book()
        assert times == sorted(set(times))


@pytest.mark.parametrize("size", [(1366, 650), (1280, 720)])
def test_play_and_the_chapters_are_on_a_laptops_first_screen(browser, busy_page, size):
    with opened(browser, busy_page, *size) as page:
        screen = Screen(page)
        for part in (page.locator("h1"), screen.timer, screen.button("Play"), screen.root.locator(".ts-chapters")):
            expect(part).to_be_in_viewport(ratio=1)


def test_nothing_widens_the_page_on_a_phone(browser, busy_page):
    with opened(browser, busy_page, 360, 740) as page:
        page.locator("main .js-plotly-plot").wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        texts = page.locator(
            ".ts-header :is(.ts-symbol, .ts-name, .ts-last, .ts-change, .ts-clock, .ts-volume, .ts-badge)"
        )
        boxes = [box for box in (text.bounding_box() for text in texts.all()) if box]
        assert len(boxes) > 5
        for a, b in combinations(boxes, 2):
            pairs = [(a, b), (b, a)]
            assert any(p["x"] + p["width"] <= q["x"] + 1 or p["y"] + p["height"] <= q["y"] + 1 for p, q in pairs)


def test_the_page_plays_in_firefox(busy_page, tmp_path):
    with Firefox(tmp_path) as firefox:
        firefox.open(busy_page.as_uri())
        firefox.wait_for("document.querySelector('[role=timer]')?.textContent == '10:30:05.000'")
        firefox.click("button[aria-label=Play]")
        firefox.wait_for("document.querySelector('[role=timer]').textContent > '10:30:06'")
        firefox.click("button[aria-label=Pause]")
        firefox.wait_for("document.querySelector('main .js-plotly-plot .bars')")
        firefox.wait_for("document.querySelector('[data-panel=heatmap] image')")
        assert firefox.value("document.querySelector('.ts-note-text').textContent").startswith("Try this")
        assert firefox.value("document.querySelector('.ts-chapters').getBoundingClientRect().bottom <= innerHeight")
        assert firefox.errors == []
