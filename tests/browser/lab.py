"""A real JupyterLab on the loopback address, and a notebook in it that a test or a benchmark can drive."""

import ast
import time
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect, sync_playwright

from tests.browser.server import PATIENCE, Server

_EXECUTE = """async ([code, expression]) => {
  const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
  const request = { code, user_expressions: { value: expression }, store_history: false, stop_on_error: false };
  return (await kernel.requestExecute(request).done).content;
}"""


@contextmanager
def chromium_browser(executable):
    expect.set_options(timeout=PATIENCE * 1000 / 3)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


class Lab(Server):
    count = 0
    """Of the notebooks that were opened."""

    def arguments(self):
        return ["jupyterlab", *self.jupyter_options()]

    @contextmanager
    def notebook(self, browser, width=1280, height=720, scale=1):
        """A new notebook of one empty cell, with a kernel, in a page of its own."""
        self.count += 1
        path = self.folder / f"notebook-{self.count}.ipynb"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata=kernel), path)
        # A zone far from any exchange's, so that a time read as the browser's own would show.
        size = {"viewport": {"width": width, "height": height}, "device_scale_factor": scale}
        with browser.new_context(timezone_id="America/Denver", **size) as context:
            context.set_default_timeout(PATIENCE * 1000)
            notebook = Notebook(context.new_page(), path)
            notebook.open(self.url(f"lab/workspaces/w{self.count}/tree/{path.name}"))
            yield notebook
            notebook.shut_down_kernel()


class Notebook:
    def __init__(self, page, path):
        self.page, self.path, self.errors = page, path, []
        page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))

    def open(self, url):
        self.page.goto(url)
        self.wait_for_kernel()
        self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")

    def wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected' && {kernel}.status === 'idle'")

    def shut_down_kernel(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def run(self, code):
        """Make this the only cell, and run it as a user would."""
        self.page.evaluate(
            """code => {
              const notebook = jupyterapp.shell.currentWidget.content;
              while (notebook.widgets.length > 1) notebook.model.sharedModel.deleteCell(notebook.widgets.length - 1);
              notebook.activeCellIndex = 0;
              notebook.activeCell.model.sharedModel.setSource(code);
            }""",
            code,
        )
        self.command("notebook:run-cell")
        failures = self.page.locator("[data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts()
        assert not failures, failures

    def python(self, code="", value="None"):
        """Run code in the kernel, outside any cell, and give the value of an expression that is made of literals."""
        reply = self.page.evaluate(_EXECUTE, [code, f"repr({value})"])
        result = reply["user_expressions"]["value"] if reply["status"] == "ok" else reply
        assert result["status"] == "ok", "\n".join(result["traceback"])
        return ast.literal_eval(ast.literal_eval(result["data"]["text/plain"]))

    def until(self, condition):
        """Wait for an expression to be true in the kernel."""
        deadline = time.monotonic() + PATIENCE / 3
        while not self.python(value=f"bool({condition})"):
            assert time.monotonic() < deadline, f"never true: {condition}"
            self.page.wait_for_timeout(30)
