"""Users' series, marks and panels, and the candle that grows, as a browser draws them."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import tickscope
from tests.browser.screen import Screen, clock, show
from tests.test_docs import ROOT, examples

_LABEL = "<img src=x onerror=alert(1)>"
_OWN = f"""
flow = real.metrics("3s").set_index("time")["trade_flow"].fillna(0).cumsum()
large = real.trades.nlargest(6, "qty").sort_values("position").assign(label={_LABEL!r})
"""


def test_series_and_marks_on_a_real_day_follow_zoom_clicks_keys_and_teaching(notebook, real_data):
    load = f"real = tickscope.load({str(real_data / 'wind' / '20251209' / '000029.SZ.zip')!r})"
    here = {"tickscope": tickscope}
    exec(load + _OWN, here)
    flow, large = here["flow"], here["large"]
    screen = show(notebook, f"{load}{_OWN}player = real.player(series={{{_LABEL!r}: flow}}, marks=large); player")
    (whole,) = screen.figure("series-1")["data"].values()
    assert (min(whole["y"]), max(whole["y"])) == (flow.min(), flow.max())
    assert len(whole["y"]) < len(flow)
    assert [clock(x) for x in screen.figure("tape")["data"]["Marks"]["x"]] == list(map(clock, large["time"]))
    expect(screen.panel("series-1").locator(".ts-heading")).to_have_text(_LABEL)
    expect(screen.root.locator("img")).to_have_count(0)

    screen.page.mouse.click(*screen.point("tape", 0.01))
    screen.page.keyboard.type("nn")
    notebook.until(f"player.position == {large['position'].iloc[1]}")
    expect(screen.panel("tape").locator(".ts-legend")).to_contain_text(f"{clock(large['time'].iloc[1])} {_LABEL}")
    expect(screen.panel("series-1").locator(".ts-legend b")).to_have_text(
        f"{flow.asof(large['time'].iloc[1]):,.0f}".replace("-", "−")
    )
    marker = screen.panel("tape").locator(".trace").filter(has=screen.page.locator(".textpoint")).locator(".point").last
    box = marker.bounding_box()
    screen.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    notebook.until(f"player.position in {large['position'][large['time'] == large['time'].iloc[-1]].tolist()}")

    screen.drag(screen.point("series-1", 0.2), screen.point("series-1", 0.3))
    (zoomed,) = screen.figure("series-1", "data[0].x[0] > '2025-12-09T09:40'")["data"].values()
    times = pd.DatetimeIndex(zoomed["x"]).tz_localize(flow.index.tz)
    inside = flow[times[0] : times[-1]]
    assert len(inside) > 400
    assert set(inside.index) <= set(times)
    assert zoomed["y"] == flow.asof(times).tolist()

    notebook.python("player.window = None; player.seek('11:00'); player.teaching = True")
    taught = screen.figure("series-1", "data[0].x.at(-1).includes('T11:00:00')")
    past = flow[:"2025-12-09 11:00:00"]
    assert np.ptp(taught["y"]) < 1.2 * np.ptp(past) < np.ptp(flow)
    known = large["time"][large["time"] <= past.index[-1]]
    assert len(screen.figure("tape")["data"].get("Marks", {"x": []})["x"]) == len(known) < len(large)
    expect(screen.root.locator(".ts-mark-own")).to_have_count(len(known))

    notebook.python("player.teaching = False; player.series = None; player.panels = 'limit_queue'")
    screen.figure("limit_queue")
    screen.button("Zoom to the next queue").click()
    screen.at("11:26:36.740")


def test_the_candle_at_the_cursor_grows(notebook):
    screen = show(notebook, "player = day.player('10:30:20', panels='candles', window=('10:00', '11:00')); player")
    screen.figure("candles")
    screen.field("Bar size").select_option("5min")
    screen.figure("candles", "layout.meta.bars == '5min'")
    wick, heights = screen.root.locator(".ts-wick"), []
    for time in ("10:30:20.000", "10:32:30.000"):
        screen.type_time(time)
        screen.at(time)
        heights.append(wick.bounding_box()["height"])
    low = notebook.python(value="float(day.bars('5min').set_index('time').between_time('10:35', '10:35').low.iloc[0])")
    expect(screen.panel("candles").locator(".ts-legend")).to_contain_text(f"L{low:.2f}")
    assert heights[1] > 3 * heights[0] > 0


@pytest.mark.parametrize("where", ["player", "export"])
def test_the_panels_of_the_docs_work(notebook, tmp_path, where):
    code = examples(ROOT / "docs" / "own-ideas.md")[-1].split("day.player(")[0]
    options = "panels=panels, series='ofi', marks={'10:30:05.001': 'Here'}"
    with notebook.page.context.new_page() as tab:
        if where == "player":
            notebook.page.bring_to_front()
            screen = show(notebook, f"{code}day.player('10:30', window=('10:30', '10:31'), {options})")
        else:
            page = tmp_path / "page.html"
            case = f"day.case({str(tmp_path / 'case.yaml')!r})"
            notebook.python(f"{code}{case}.export({str(page)!r}, '10:30:00', '10:30:30', {options})")
            tab.goto(page.as_uri())
            screen = Screen(tab)
        sizes = notebook.python(
            value="day.trades.set_index('time').between_time('10:30', '10:30:30').query('qty >= 5000').qty.tolist()"
        )
        assert sizes
        assert screen.figure("large")["data"]["5,000 or more"]["y"][: len(sizes)] == sizes
        screen.figure("series-1")
        screen.root.press("n")
        screen.at("10:30:05.001")
        bids = notebook.python(value="day.book('10:30:05.001').bids.nlargest(5, 'qty').qty.tolist()")
        assert [int(qty) for _, qty in screen.rows("walls")] == bids
