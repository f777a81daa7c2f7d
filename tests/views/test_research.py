import re

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from tests.analysis.days import PRECISIONS, simulated
from tests.analysis.test_anatomy import story
from tests.analysis.test_ghost import DAY
from tickscope.views.research import summaries


def words(html):
    return " ".join(re.sub(r"<[^>]+>", " ", html).split())


def test_the_waterfall_runs_from_the_starting_depth_to_the_ending():
    bars = story().anatomy().figure().data[-1]
    assert [words(label) for label in bars.y] == [
        "starting 2,100",
        "added +100",
        "executed -1,000",
        "cancelled -1,000",
        "ending 200",
    ]
    assert np.add(bars.base, bars.x).tolist() == [2100, 2200, 1200, 200, 200]


@pytest.mark.parametrize("precision", PRECISIONS)
def test_an_anatomy_draws_only_what_its_data_shows(precision):
    day = simulated(precision)
    found = day.anatomy()
    traces = {trace.name: trace for trace in found.figure(theme="dark").data}
    assert ("bids pulled" in traces) == day.replay.has_orders
    assert ("bids" in traces) == (precision != "trades")
    assert ("largest sell orders" in traces) == (precision != "snapshots")
    assert sum(traces["sold"].y) == found.series["traded"][1:].sum()
    assert min(traces["trade price"].y) <= found.trough_price
    assert ("cannot be shown" in summaries.anatomy_tables(day.replay, found)) == (not day.replay.has_orders)


def test_a_notebook_shows_sentences_a_figure_and_tables():
    shell = InteractiveShell.instance()
    try:
        shell.user_ns["found"] = found = story(remainders=True).anatomy()
        with capture_output() as shown:
            shell.run_cell("from IPython.display import display; display(found)")
    finally:
        InteractiveShell.clear_instance()
    assert shown.outputs[0].data["text/plain"] == repr(found)
    assert any("application/vnd.plotly.v1+json" in output.data for output in shown.outputs)
    assert "10:00:30.000 10 (inferred) 700 70.0% 2 9.98 to 9.90" in words(shown.outputs[-1].data["text/html"])


def test_orders_and_ghosts_show_their_marks():
    inferred, ghost = DAY.order(9), DAY.what_if("buy", 10.00, 400, at="10:00:01")
    assert words(inferred._repr_html_()).startswith("Order 9 inferred")
    assert "inferred" in inferred.figure().layout.title.text
    assert "inferred" not in DAY.order(3)._repr_html_()
    assert "does not react" in ghost._repr_html_()
    traces = {trace.name: list(trace.y) for trace in ghost.figure().data}
    assert (traces["shares ahead"], traces["fills"]) == ([500, 300, 0, 0, 0], [10.00, 10.00])


@pytest.mark.parametrize("precision", ["snapshots", "trades"])
def test_a_ghost_without_orders_is_marked_as_an_estimate(precision):
    day = simulated(precision)
    ghost = day.what_if("buy", day.replay.market.limits[0] / 10_000, 100, at="10:00")
    assert words(ghost._repr_html_()).startswith("Ghost order simulated estimate")
    assert "an unknown number of shares" in repr(ghost)
    assert len(ghost.figure().data[0].x) < 2100
