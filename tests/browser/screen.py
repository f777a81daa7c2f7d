"""A player on a page: its controls by their accessible names, and what it has drawn."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

_ROWS = "rows => rows.map(row => [...row.querySelectorAll('[role=cell]')].map(cell => cell.textContent))"
_DRAWN = "plot => ({data: plot.data, x: plot.layout.xaxis.range, y: plot.layout.yaxis.range})"


def show(notebook, code):
    """Run a cell that ends in a player."""
    notebook.run(code)
    return Screen(notebook.page)


def number(text):
    return float(text.replace(",", "").replace("−", "-"))


def clock(stamp):
    return pd.Timestamp(stamp).strftime("%H:%M:%S.%f")[:-3]


class Screen:
    def __init__(self, page, index=0):
        self.page, self.root = page, page.locator(".ts-player").nth(index)
        self.timer, self.caption = self.root.get_by_role("timer"), self.root.locator(".ts-caption")
        self.timer.filter(has_text=":").wait_for()

    @property
    def time(self):
        return self.timer.inner_text()

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def field(self, name):
        return self.root.get_by_label(name, exact=True)

    def panel(self, name):
        return self.root.locator(f"[data-panel={name}]")

    def at(self, time):
        expect(self.timer).to_have_text(time)

    def passes(self, time):
        self.page.wait_for_function(
            "([timer, time]) => timer.textContent > time", arg=[self.timer.element_handle(), time]
        )

    def type_time(self, text):
        self.field("Go to time").fill(text)
        self.field("Go to time").press("Enter")

    def figure(self, name, once="true"):
        """A Plotly panel's traces and ranges, once a condition on its `data` and `layout` holds."""
        plot = self.panel(name).locator(".js-plotly-plot")
        self.page.wait_for_function(f"({{data, layout}}) => {once}", arg=plot.element_handle())
        drawn = plot.evaluate(_DRAWN)
        return {**drawn, "data": {trace.get("name"): trace for trace in drawn["data"]}}

    def point(self, name, across):
        """The pixel so far across a time panel's axis."""
        self.figure(name)
        self.panel(name).scroll_into_view_if_needed()
        box = self.panel(name).locator(".ts-overlay").bounding_box()
        return box["x"] + across * box["width"], box["y"] + box["height"] / 2

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def rows(self, name):
        return self.panel(name).locator("[role=rowgroup] [role=row]").evaluate_all(_ROWS)

    def assert_shows(self, book):
        """The header, the depth curves and the ladder are those of a book."""
        self.at(clock(book.time))
        last = self.root.locator(".ts-last")
        expect(last).to_have_text("–" if book.last_price is None else f"{book.last_price:.2f}")
        expect(self.root.locator(".ts-volume")).to_have_text(f"{book.cum_volume:,} shares")
        curves, rows = list(self.figure("depth")["data"].values()), self.rows("ladder")
        for side, curve, rungs in ((book.bids, curves[0], rows[10:]), (book.asks, curves[1], rows[9::-1])):
            top = side[:10]
            drawn = [(number(price), number(size)) for _, price, size, *_ in rungs if price]
            assert drawn == list(zip(top["price"], top["qty"], strict=True))
            if book.auction is None:
                assert curve["x"][1:11][: len(top)] == pytest.approx(top["price"].tolist())
                assert curve["y"][1:11][: len(top)] == np.cumsum(top["qty"]).tolist()
