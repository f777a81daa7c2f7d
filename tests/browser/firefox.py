"""The system's Firefox, driven over WebDriver BiDi. Playwright drives only a build of its own."""

import json
import shutil
import subprocess
import time

import websocket

from tests.conftest import lacking

PATIENCE = 90


class Firefox:
    """One headless tab, with a profile of its own in `folder`."""

    def __init__(self, folder):
        self.folder, self.errors = folder, []
        self.executable = shutil.which("firefox-esr") or shutil.which("firefox") or lacking("no Firefox on PATH")

    def __enter__(self):
        command = [self.executable, "--headless", "--no-remote", "--profile", self.folder, "--remote-debugging-port=0"]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            address = self.folder / "WebDriverBiDiServer.json"
            self._wait(lambda: address.exists() and address.stat().st_size, "Firefox has started")
            url = f"ws://127.0.0.1:{json.loads(address.read_text())['ws_port']}/session"
            self.socket = websocket.create_connection(url, PATIENCE, suppress_origin=True, http_no_proxy=["127.0.0.1"])
            self.send("session.new", capabilities={})
            self.send("session.subscribe", events=["log.entryAdded"])
            self.tab = self.send("browsingContext.create", type="tab")["context"]
            self.send("browsingContext.setViewport", context=self.tab, viewport={"width": 1280, "height": 720})
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(PATIENCE)

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv()))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, expression):
        answer = self.send("script.evaluate", expression=expression, target={"context": self.tab}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"]

    def value(self, expression):
        return self.evaluate(expression)["value"]

    def click(self, selector):
        element = {"sharedId": self.evaluate(f"document.querySelector({selector!r})")["sharedId"]}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": {"type": "element", "element": element}}
        steps = [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self.send("input.performActions", context=self.tab, actions=[{"type": "pointer", "id": "m", "actions": steps}])

    def wait_for(self, expression):
        self._wait(lambda: self.value(f"Boolean({expression})"), expression)

    def _wait(self, condition, meaning):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"never true: {meaning}; errors: {self.errors}"
            time.sleep(0.1)
