"""The tour as a new user meets it: copied into a folder, read, and then run whole in real JupyterLab."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import PATIENCE, Notebook
from tests.browser.screen import Screen
from tickscope.cli.course import copy_course


@pytest.fixture
def tour(lab, browser):
    path = copy_course(lab.folder / "course")[0]
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(PATIENCE * 1000)
        notebook = Notebook(context.new_page(), path)
        notebook.open(lab.url(f"lab/workspaces/tour/tree/course/{path.name}"))
        yield notebook
        notebook.shut_down_kernel()


def test_the_tour_reads_before_it_is_run_and_plays_after(tour):
    page = tour.page
    still = page.get_by_alt_text("Still picture")
    expect(still).to_be_visible()
    expect(page.locator(".jp-Notebook")).not_to_contain_text("Error displaying widget")

    tour.command("notebook:run-all-cells")
    screen = Screen(page)
    screen.passes(screen.time)
    expect(screen.button("Pause")).to_be_in_viewport()
    expect(screen.timer).to_be_in_viewport()
    expect(still).to_be_hidden()
    expect(page.locator(".jp-OutputArea-child .js-plotly-plot .hm image").first).to_be_attached()

    assert tour.python(value="player.playing and report.ok and len(episodes) > 0")
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts() == []
    assert "".join(screen.root.locator("[role=alert]").all_inner_texts()) == ""
    assert tour.errors == []
