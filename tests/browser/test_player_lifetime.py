"""What is left after a player: in the page, in a saved notebook, and when its kernel has gone."""

from playwright.sync_api import expect

from tests.browser.screen import Screen, show

# Counts what the player's code and its Plotly, both loaded from blobs, have started and not ended.
_WATCH = """() => {
  const live = (window.live = new Set());
  const ours = () => new Error().stack.includes("blob:");
  for (const start of ["setTimeout", "setInterval", "requestAnimationFrame"]) {
    const stop = start.replace("set", "clear").replace("request", "cancel");
    const [begin, end] = [window[start], window[stop]];
    window[start] = (callback, ...more) => {
      if (!ours()) return begin(callback, ...more);
      const id = begin((...args) => (start === "setInterval" || live.delete(start + id), callback(...args)), ...more);
      live.add(start + id);
      return id;
    };
    window[stop] = (id) => (live.delete(start + id), end(id));
  }
  const wrap = (owner, name, note) => {
    const original = owner[name];
    owner[name] = function (...args) {
      note(this, ...args);
      return original.apply(this, args);
    };
  };
  for (const { prototype } of [ResizeObserver, MutationObserver]) {
    wrap(prototype, "observe", (observer) => ours() && live.add(observer));
    wrap(prototype, "disconnect", (observer) => live.delete(observer));
  }
  for (const target of [window, document, document.body]) {
    wrap(target, "addEventListener", (_, type, listener) => ours() && live.add(listener));
    wrap(target, "removeEventListener", (_, type, listener) => live.delete(listener));
  }
}"""

_LINKED = """from tests.views import days
a, b = days.lesson().player(speed=0.1), days.lesson().player()
a.link(b)
display(a, b)"""


def test_running_a_cell_twenty_times_leaves_nothing_behind(notebook):
    page = notebook.page
    page.evaluate(_WATCH)
    for run in range(20):
        screen = show(notebook, f"days.lesson().player(speed=0.1, playing={run % 2 == 1}, panels='tape depth')")
    screen.passes("10:00:01.000")
    assert page.evaluate("live.size") >= 3
    assert page.evaluate("tickscope.transports.size") == 1
    notebook.run("pass")
    page.wait_for_function("live.size == 0 && tickscope.transports.size == 0")
    assert page.locator(".js-plotly-plot").count() == 0


def test_three_players_save_small_survive_a_reload_and_outlast_their_kernel_as_pictures(lab, browser):
    with lab.notebook(browser) as notebook:
        page = notebook.page
        stills = page.get_by_alt_text("Still picture")
        show(
            notebook,
            "import tickscope\nfor name in ('calm', 'dive', 'limit-down'): display(tickscope.sample(name).player())",
        )
        Screen(page, 2)
        expect(stills.filter(visible=True)).to_have_count(0)
        notebook.command("docmanager:save")
        assert 10_000 < notebook.path.stat().st_size < 100_000

        notebook.open(page.url)
        screen = Screen(page)
        screen.button("Play").click()
        screen.passes("09:30:00.100")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        expect(screen.root.get_by_role("status")).to_have_text(
            "The kernel was restarted or stopped. Run this cell again to play."
        )
        expect(screen.button("Play")).to_be_visible()
        assert notebook.errors == []

        notebook.open(page.url)
        expect(stills.filter(visible=True)).to_have_count(3)
        expect(page.get_by_text("model not found")).to_have_count(3)
        expect(page.get_by_text("model not found").filter(visible=True)).to_have_count(0)
        page.wait_for_function(
            "images => images.every(image => image.naturalWidth == 760)", arg=stills.element_handles()
        )

        first = show(notebook, _LINKED)
        second = Screen(page, 1)
        first.button("Play").click()
        second.passes("10:00:01.000")
        notebook.shut_down_kernel()
        for screen in (first, second):
            expect(screen.root.get_by_role("status")).to_contain_text("The kernel was restarted or stopped.")
