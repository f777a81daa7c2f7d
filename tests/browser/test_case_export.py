"""A case's export, opened from a file in Chromium."""

import re
from contextlib import contextmanager

import tickscope
from tests.analysis.test_anatomy import story
from tests.views.test_export import embedded

HOSTILE = (
    '<script>window.ran = 1</script> <img src=x onerror="window.ran = 1"> [link](javascript:window.ran=1) '
    "![picture](http://127.0.0.1:9/a.png) </script><!-- **bold**"
)


@contextmanager
def opened(chromium, path):
    """The page, which may raise no error and ask for nothing but its own file."""
    page, asked, errors = chromium.new_page(viewport={"width": 1280, "height": 900}, offline=True), [], []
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
        page.locator("main .js-plotly-plot").wait_for()
        assert "The price fell 3.54%" in page.locator("main").inner_text()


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
