"""The tour as a new user meets it: opened by `tickscope lab`, read, and then run whole."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.lab import Notebook
from tests.browser.screen import Screen
from tests.browser.server import PATIENCE, Server

KERNELS_USED = """sorted({
    f"{module.__name__}.{name}{signature}"
    for module in list(sys.modules.values()) if module.__name__.startswith("tickscope")
    for name, value in vars(module).items() if type(getattr(value, "_cache", None)).__name__ == "_SourceCache"
    if value.__module__ == module.__name__
    for signature in value.signatures
})"""

BUSY_UNTIL_TOLD = """
import pathlib
from tickscope.compile_notice import announce_compiling
announce_compiling()
while not pathlib.Path("enough").exists():
    sum(number for number in range(500_000))
"""


class TickscopeLab(Server):
    def arguments(self):
        return ["tickscope", "lab", ".", *self.jupyter_options()]


@pytest.fixture
def tour(browser, tmp_path):
    with TickscopeLab(tmp_path) as lab, browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(PATIENCE * 1000)
        notebook = Notebook(context.new_page(), tmp_path / "01_tour.ipynb")
        notebook.open(lab.url(""))
        yield notebook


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
    plays_on_while_a_cell_runs_and_says_that_it_compiles(tour, screen)
    uses_only_what_the_warm_up_compiles(tour)
    assert tour.errors == []


def plays_on_while_a_cell_runs_and_says_that_it_compiles(tour, screen):
    notice = tour.page.get_by_text("tickscope is compiling")
    tour.page.evaluate(
        """source => {
          const notebook = jupyterapp.shell.currentWidget.content;
          notebook.activeCellIndex = notebook.widgets.length - 1;
          notebook.activeCell.model.sharedModel.setSource(source);
          jupyterapp.commands.execute("notebook:run-cell");
        }""",
        BUSY_UNTIL_TOLD,
    )
    expect(notice).to_be_attached()
    screen.type_time("14:00")  # the browser can have no frame of that time yet
    screen.passes("14:00:10")
    expect(notice).to_be_attached()
    tour.path.with_name("enough").touch()
    expect(notice).to_have_count(0)
    screen.button("Pause").click()


def uses_only_what_the_warm_up_compiles(tour):
    script = f"import sys; from tickscope.cli.warm_up import warm_up; warm_up(); print(*{KERNELS_USED}, sep='\\n')"
    warmed = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    used = tour.python("import sys", KERNELS_USED)
    assert used and set(used) - set(warmed) == set()
