"""The user's own Chrome or Edge, without a window and without a network, to print and photograph our pages."""

import asyncio
import base64
import importlib
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from tickscope.language import Message

if TYPE_CHECKING:
    from anyio.from_thread import BlockingPortal
    from playwright.async_api import Browser, BrowserType, CDPSession, Page

_PATIENCE_MS = 120_000
_PROGRAMS = ("google-chrome", "chromium", "chromium-browser", "microsoft-edge")
_NO_LIBRARY = Message(
    'This form of export needs {name}. Install it with: pip install "tickscope[export]"',
    '导出这种格式需要 {name}。请先安装：pip install "tickscope[export]"',
)
_NO_BROWSER = Message(
    "This form of export needs Chrome, Edge or Chromium, and none would start. Install one, or set TICKSCOPE_BROWSER "
    "to its program. An export to .html needs none. ({reason})",
    "导出这种格式需要 Chrome、Edge 或 Chromium，但都未能启动。请安装其中之一，或把 TICKSCOPE_BROWSER 设为它的程序路径。"
    "导出 .html 不需要浏览器。（{reason}）",
)
_NO_FONT = Message(
    "This computer has no Chinese font, so the text would come out as boxes. Install one, such as fonts-noto-cjk.",
    "本机没有中文字体，文字会显示为方框。请先安装中文字体，如 fonts-noto-cjk。",
)
_LACKS_CHINESE_FONT = """() => {
  const picture = (character) => {
    const canvas = document.createElement("canvas");
    canvas.getContext("2d").fillText(character, 10, 20);
    return canvas.toDataURL();
  };
  // Without a font, every character is the same box.
  return /[一-鿿]/.test(document.body.innerText) && picture("买") === picture("卖");
}"""


class Tab(NamedTuple):
    """An open page. Playwright runs in a thread of its own, since a notebook's thread already has an event loop."""

    page: "Page"
    devtools: "CDPSession"
    portal: "BlockingPortal"
    sharpness: float

    def run(self, function: str, argument: object = None) -> object:
        """Call a JavaScript function in the page, and wait for its result."""
        return self.portal.call(self.page.evaluate, function, argument)

    def wait_for(self, selector: str) -> None:
        self.portal.call(self.page.wait_for_selector, selector)

    def picture(self) -> bytes:
        """The whole page as a PNG."""
        return self.portal.call(lambda: self.page.screenshot(full_page=True))

    def frame(self) -> bytes:
        """What is in view, as a PNG that is larger than a `picture` but much quicker to take."""
        view = {"x": 0, "y": 0, **(self.page.viewport_size or {}), "scale": self.sharpness}
        shot = self.portal.call(self.devtools.send, "Page.captureScreenshot", {"optimizeForSpeed": True, "clip": view})
        return base64.b64decode(shot["data"])

    def pdf(self, scale: float) -> bytes:
        """The page's own CSS gives the paper and its margins."""
        return self.portal.call(
            lambda: self.page.pdf(
                scale=scale, print_background=True, prefer_css_page_size=True, outline=True, tagged=True
            )
        )


def optional_library(name: str) -> ModuleType:
    """Import a module of the `export` extra, or say how to install it."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(_NO_LIBRARY(name=name.partition(".")[0])) from error


@contextmanager
def opened(html: str, width: int, height: int, sharpness: float = 1) -> Iterator[Tab]:
    """A tab of this size in CSS pixels. The page never lies in a file, so nothing made from it can name one."""
    playwright = optional_library("playwright.async_api")
    threads = optional_library("anyio.from_thread")
    # On Windows, Jupyter chooses a kind of event loop that cannot start programs.
    loop: dict[str, object] = {}
    if sys.platform == "win32":
        loop["loop_factory"] = asyncio.ProactorEventLoop
    with (
        threads.start_blocking_portal(backend_options=loop) as portal,
        portal.wrap_async_context_manager(playwright.async_playwright()) as driver,
        portal.wrap_async_context_manager(portal.call(_launch, driver.chromium)) as browser,
    ):
        size = {"width": width, "height": height}
        page = portal.call(lambda: browser.new_page(viewport=size, device_scale_factor=sharpness, offline=True))
        page.set_default_timeout(_PATIENCE_MS)
        portal.call(page.set_content, html)
        tab = Tab(page, portal.call(page.context.new_cdp_session, page), portal, sharpness)
        if tab.run(_LACKS_CHINESE_FONT):
            raise OSError(_NO_FONT())
        yield tab


async def _launch(chromium: "BrowserType") -> "Browser":
    """The browser that TICKSCOPE_BROWSER names; else the first that starts of those on PATH or in their usual place."""
    from playwright.async_api import Error

    choices: list[tuple[str | None, str | None]]
    if chosen := os.environ.get("TICKSCOPE_BROWSER"):
        choices = [(shutil.which(chosen) or chosen, None)]
    else:
        choices = [(program, None) for program in map(shutil.which, _PROGRAMS) if program]
        choices += [(None, "chrome"), (None, "msedge")]
    reasons = []
    for program, channel in choices:
        try:
            return await chromium.launch(executable_path=program, channel=channel, args=["--disable-gpu"])
        except Error as error:
            reasons.append(error.message.splitlines()[0])
    raise OSError(_NO_BROWSER(reason=reasons[0]))
