"""How a limit broke, on a queue built by hand and on a real one."""

from functools import cache

import pandas as pd
import pytest

import tickscope
from tests.analysis.days import PRECISIONS, simulated
from tickscope.language import using


@cache
def broken_limit(style="shenzhen", up=True):
    """A queue of 900,000 loses 20,000 to a trade, 800,000 to two cancels, and its last 80,000 to a sweep."""
    own, other = ("buy", "sell") if up else ("sell", "buy")
    limit, inside = (11.0, 10.99) if up else (9.0, 9.01)
    exchange = tickscope.Exchange(date="2022-03-01")  # before the main board had a price cage
    exchange.limit(own, inside, 50_000, at="09:59:00")
    exchange.limit(own, limit, 100_000, at="10:00:00")
    ids = {"large": exchange.limit(own, limit, 500_000, at="10:00:01").order_id}
    ids["medium"] = exchange.limit(own, limit, 300_000, at="10:00:02").order_id
    ids["small"] = exchange.limit(other, limit, 20_000, at="10:00:03").order_id
    exchange.cancel(ids["medium"], at="10:00:04")
    exchange.cancel(ids["large"], at="10:00:06")
    ids["sweep"] = exchange.limit(other, inside, 90_000, at="10:00:08").order_id
    exchange.limit(own, limit, 1_000, at="10:00:20")
    return exchange.day(style), ids


@pytest.mark.parametrize("up", [True, False])
@pytest.mark.parametrize("style", ["shanghai", "shenzhen"])
def test_a_break_worked_by_hand(style, up):
    day, ids = broken_limit(style, up)
    found = day.anatomy(day.limit_queues().iloc[0])
    ledger = found.depth[["starting", "added", "executed", "cancelled", "ending"]]
    assert ledger.tolist() == [100_000, 800_000, 100_000, 800_000, 0] and found.peak_qty == 900_000
    assert found.withdrawals["order_id"].tolist() == [ids["large"], ids["medium"]]
    assert found.withdrawals["rested"].dt.total_seconds().tolist() == [5, 2]
    assert found.sweeps[["order_id", "qty"]].values.tolist() == [[ids["sweep"], 80_000], [ids["small"], 20_000]]
    assert found.signs.index.tolist() == ["cancelled", "executed"] and found.signs["time"].dt.second.tolist() == [4, 8]
    for fact in ("100,000 (11.1%) were executed", "800,000 (88.9%) cancelled", "formed again at 10:00:20"):
        assert fact in repr(found)
    assert ("10.99 (-0.09%)" if up else "9.01 (+0.11%)") in repr(found)
    with using("zh", "lots"):
        assert "撤单 8,000 手" in repr(found) and found.figure().data[0].y.max() == 9_000


def test_what_came_first_is_of_the_last_fall_alone():
    day, _ = broken_limit()
    assert day.anatomy(day.limit_queues().iloc[0], lead="1s").signs["seen"].to_dict() == {
        "executed": True,
        "cancelled": False,
    }


def test_a_queue_that_held_and_a_row_of_no_queue():
    day, _ = broken_limit()
    row = day.limit_queues().iloc[1]
    found = day.anatomy(row)
    assert not found.broke and found.end is None and found.signs.empty and "held to the end" in repr(found)
    with pytest.raises(ValueError, match="no queue at that price"):
        day.anatomy({**row, "price": 10.5})


@pytest.mark.parametrize("precision", [each for each in PRECISIONS if each != "trades"])
def test_any_data_gives_the_figures_of_its_table(precision, tmp_path):
    day = simulated(precision, "limit-down")
    rows = day.limit_queues()
    assert len(rows)
    for row in rows.head(3).itertuples():
        found = day.anatomy(row)
        depth = found.depth.fillna(0)
        assert found.peak_qty == row.peak_qty
        assert pd.array([row.executed, row.cancelled], "Int64").equals(found.depth[["executed", "cancelled"]].array)
        assert depth.iloc[:-1].sum() - 2 * (depth["executed"] + depth["cancelled"]) == depth["ending"]
        assert day.replay.has_orders or "no orders" in found.unknown[0]
    assert found.figure().data and len(day.case(tmp_path / "limit.yaml").draft(row)) >= 2


def test_the_real_break_of_000029(real_data):
    day = tickscope.load(real_data / "wind" / "20251209" / "000029.SZ.zip")
    found = day.anatomy(day.limit_queues().iloc[0])
    assert found.depth[["executed", "cancelled"]].tolist() == [138_000, 17_547_100]
    assert found.signs["seen"].to_dict() == {"cancelled": True, "executed": False}
    assert day.patterns().query("pattern == 'melting_queue'")["cancelled"].tolist()[0] == 17_547_100
