"""The scan table, the player and notes in each host besides JupyterLab."""

import textwrap
from contextlib import contextmanager
from importlib.util import find_spec

import nbformat
import pytest
from playwright.sync_api import expect

import tickscope
from tests.batch.markets import small_market
from tests.browser.lab import Notebook
from tests.browser.screen import Screen, clock
from tests.browser.server import PATIENCE, Server
from tests.conftest import lacking

CELLS = [
    "import tickscope",
    "tickscope.scan('store', lambda day: day.trades[50:51], workers=0, progress=False).browse()",
    "tickscope.load('store', symbol=1).case('case.yaml').player('10:31', panels='tape ladder')",
]


class JupyterNotebook(Server):
    module = "notebook"

    def arguments(self):
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, CELLS)], metadata=kernel)
        nbformat.write(notebook, self.folder / "app.ipynb")
        return [self.module, *self.options()]

    def options(self):
        return self.jupyter_options()

    def run_cells(self, page):
        page.goto(self.url("notebooks/app.ipynb"))
        notebook = Notebook(page, self.folder / "app.ipynb")
        notebook.wait_for_kernel()
        notebook.command("notebook:run-all-cells")


class Voila(JupyterNotebook):
    module = "voila"

    def options(self):
        return ["app.ipynb", "--no-browser", "--Voila.ip=127.0.0.1", f"--port={self.port}", f"--token={self.token}"]

    def run_cells(self, page):
        page.goto(self.url(""))


class Marimo(Server):
    module = "marimo"

    def arguments(self):
        cells = [f"@app.cell\ndef _():\n{textwrap.indent(code, '    ')}\n" for code in CELLS]
        (self.folder / "app.py").write_text("\n".join(["import marimo\napp = marimo.App()", *cells]), encoding="utf-8")
        options = ["--headless", "--host=127.0.0.1", f"--port={self.port}", f"--token-password={self.token}"]
        return ["marimo", "run", "app.py", *options]

    def run_cells(self, page):
        page.goto(self.url("").replace("token=", "access_token="))


@contextmanager
def opened(host, folder, browser):
    if not find_spec(host.module):
        lacking(f"{host.module} is not installed")
    tickscope.convert(small_market(folder / "20240301", copies=2), folder / "store", progress=False)
    with host(folder) as server, browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(PATIENCE * 1000)
        page = context.new_page()
        server.run_cells(page)
        yield page


@pytest.mark.parametrize("host", [JupyterNotebook, Voila, Marimo], ids=lambda host: host.module)
def test_notes_are_written_and_a_row_of_a_scan_is_played(host, browser, tmp_path):
    with opened(host, tmp_path, browser) as page:
        screen = Screen(page)
        screen.button("Add note").click()
        page.keyboard.type("a b **b**")  # keys that are also the player's and the host's
        screen.button("Save").click()
        expect(screen.root.locator(".ts-note-text")).to_have_text("a b b")
        case = tickscope.load(tmp_path / "store", symbol=1).case(tmp_path / "case.yaml")
        assert [note.text for note in case.notes] == ["a b **b**"]
        case.note("10:32", "From a colleague")
        expect(screen.root.locator(".ts-note-label")).to_contain_text("1 / 2")

        table = page.locator(".ts-results")
        table.get_by_role("button", name="symbol").click()
        table.get_by_role("button", name="symbol").click()
        expect(table.locator("td:first-child")).to_have_text(["000004", "000003", "000002", "000001"])
        for symbol in ("000004", "000003"):
            table.get_by_text(symbol).click()
            expect(page.locator(".ts-player .ts-symbol")).to_have_text([symbol, "000001"])
        screen, trade = Screen(page), tickscope.load(tmp_path / "store", symbol=3).trades.iloc[50]
        screen.at(clock(trade["time"]))
        screen.button("Play").click()
        screen.passes(clock(trade["time"]))
