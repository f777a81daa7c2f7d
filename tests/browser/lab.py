"""A real JupyterLab on the loopback address, and a notebook in it that a test or a benchmark can drive."""

import ast
import json
import os
import secrets
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

PATIENCE = 90
"""Seconds. Nothing waits this long unless it has failed, or the kernels are compiling on a busy machine."""

ROOT = Path(__file__).parents[2]
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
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


class Lab:
    """A server with its own settings and files, all under `folder`."""

    def __init__(self, folder):
        self.folder, self.token, self.count = Path(folder), secrets.token_hex(16), 0
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]

    def url(self, path):
        return f"http://127.0.0.1:{self.port}/{path}{'&' if '?' in path else '?'}token={self.token}"

    def __enter__(self):
        home = self.folder / ".home"
        for name, values in _SETTINGS.items():
            path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values), encoding="utf-8")
        folders = (
            "JUPYTER_CONFIG_DIR",
            "JUPYTER_DATA_DIR",
            "JUPYTER_RUNTIME_DIR",
            "JUPYTERLAB_WORKSPACES_DIR",
            "IPYTHONDIR",
        )
        environment = {**os.environ, **{name: str(home / name) for name in folders}}
        source = os.pathsep.join([str(ROOT), str(ROOT / "toolkit")])
        environment.update(JUPYTERLAB_SETTINGS_DIR=str(home / "settings"), PYTHONPATH=source)
        options = [
            *("--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1", f"--port={self.port}"),
            *("--ServerApp.port_retries=0", f"--IdentityProvider.token={self.token}", "--LabApp.news_url=None"),
            "--LabApp.extension_manager=readonly",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LanguageServerManager.autodetect=False",
        ]
        with (home / "log").open("wb") as log:
            command = [sys.executable, "-m", "jupyterlab", *options]
            self.server = subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log)
        deadline = time.monotonic() + PATIENCE
        while not self._answers():
            if self.server.poll() is not None or time.monotonic() > deadline:
                self.__exit__()
                raise RuntimeError("JupyterLab did not start:\n" + (home / "log").read_text(encoding="utf-8"))
            time.sleep(0.1)
        return self

    def _answers(self):
        try:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.url("api/status"), timeout=5).close()
        except OSError:
            return False
        return True

    def __exit__(self, *_):
        self.server.terminate()
        self.server.wait(PATIENCE)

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
