"""The table of results, in real JupyterLab."""

import pytest
from playwright.sync_api import expect

import tickscope
from tests.batch.markets import small_market
from tests.browser.screen import Screen, clock


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    for date in ("20240301", "20240304"):
        tickscope.convert(small_market(folder / date), folder / "store")
    return folder / "store"


def test_a_click_opens_the_player_on_that_symbol_date_and_moment(notebook, store):
    scan = f"tickscope.scan({str(store)!r}, lambda day: day.dives().nlargest(1, 'drop'), workers=1, progress=False)"
    notebook.run(f"browser = {scan}.browse(rows=3); browser")
    table = notebook.page.locator(".ts-results")
    symbols = table.locator("td:first-child")
    expect(symbols).to_have_text(["000001", "000003", "000001"])
    for _ in range(2):
        table.get_by_role("button", name="symbol").click()
    expect(symbols).to_have_text(["000003", "000003", "000001"])

    day = tickscope.load(store, symbol=3, date="2024-03-04")
    dive = day.dives().nlargest(1, "drop").iloc[0]
    symbols.nth(1).click()
    Screen(notebook.page).assert_shows(day.book(dive))
    assert notebook.python(value="[browser.day.digest, browser.player.position]") == [day.digest, dive["position"]]
    table.locator("tr[aria-current=true]").get_by_text(clock(dive["trough"])).click()
    Screen(notebook.page).at(clock(dive["trough"]))

    table.get_by_role("button", name="Next page").click()
    expect(table).to_contain_text("4–4 of 4")
    table.locator("tbody tr").press("Enter")
    expect(notebook.page.locator(".ts-player .ts-symbol")).to_have_text(["000001"])
    assert notebook.python(value="str(browser.day.date)") == "2024-03-04"


def test_text_stays_text_and_failures_show(notebook, store):
    notebook.python(
        f"""
import warnings
with warnings.catch_warnings(action="ignore"):
    fn = lambda day: {{"<i>note</i>": "<img src=x onerror=alert(1)>", "n": 1 / (int(day.symbol) - 2)}}
    found = tickscope.scan({str(store)!r}, fn, workers=0, progress=False)
found.loc[0, "symbol"] = "600519"
"""
    )
    notebook.run("found.browse()")
    table = notebook.page.locator(".ts-results")
    expect(table.get_by_role("alert")).to_contain_text("2 of 8 days failed:\n000002 on 2024-03-01: ZeroDivisionError")
    expect(table.locator("td").nth(2)).to_have_text("<img src=x onerror=alert(1)>")
    assert table.locator("img, i").count() == 0
    table.locator("td").first.click()
    expect(table.get_by_role("status")).to_contain_text("nothing for 600519")


def test_on_a_laptop_the_player_opens_in_sight_and_a_lost_kernel_is_named(lab, browser, store):
    with lab.notebook(browser, 1280, 720) as notebook:
        scan = f"tickscope.scan({str(store)!r}, lambda day: day.trades[50:52], workers=0, progress=False)"
        table = notebook.page.locator(".ts-results")
        status = table.get_by_role("status")
        notebook.run(f"import tickscope; {scan}.browse(rows=16)")
        for row, symbol in ((0, "000001"), (1, "000001"), (2, "000002")):
            table.locator("td:first-child").nth(row).click()
            expect(status).to_contain_text("Click a row")
            expect(notebook.page.locator(".ts-player .ts-symbol")).to_have_text([symbol])
            expect(notebook.page.locator(".ts-player")).to_be_in_viewport(ratio=0.95)

        notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        table.locator("td").first.click(force=True)
        expect(status).to_contain_text("restarted or stopped")
        expect(status).to_be_in_viewport()

        notebook.wait_for_kernel()
        notebook.run(f"import tickscope; {scan}.browse()")
        expect(status).to_contain_text("Click a row")
        notebook.shut_down_kernel()
        expect(status).to_contain_text("restarted or stopped")
        assert notebook.errors == []
