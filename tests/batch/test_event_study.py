"""Event studies, peers and factor panels: research across the days of a store."""

import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tickscope
from tickscope.scanning import FailedDaysWarning


def scan(store, fn, **options):
    return tickscope.scan(store, fn, workers=0, date="2024-03-01", **options)


@pytest.fixture(scope="module")
def events(store):
    """Two moments a day whose windows overlap, and one whose window meets lunch."""
    return scan(store, lambda day: day.depth(1, at=["10:29", "10:30:30", "11:29"]), symbol=["000001", "000002"])


def test_paths_are_each_events_own_metrics(events):
    study = events.event_study(before="1min", after="2min", every="30s")
    assert study.mean.index.total_seconds().tolist() == [-60, -30, 0, 30, 60, 90, 120]
    assert study.count["price"].tolist() == [6, 6, 6, 6, 4, 4, 4]
    for number in (0, 1, 4):
        row, path = events.iloc[number], study.paths.loc[number]
        day = events.day(row)
        times = row["time"] + pd.to_timedelta(range(-90, 121, 30), "s")
        metrics, usual = day.metrics(at=times)[1:], day.metrics("10s")
        price = np.array([day.book(time).last_price for time in times[1:]])
        assert_allclose(path["price"], price / price[2] - 1)
        assert_allclose(path["spread"], metrics["spread"] / metrics["mid"])
        assert_allclose(path["bid_depth"], metrics["bid_depth"] / usual["bid_depth"].mean(), rtol=0.01)
        assert_allclose(path["ask_cancelled"], metrics["ask_cancelled"] / (3 * usual["ask_cancelled"].mean()))
    at_end = study.paths["price"].xs(pd.Timedelta("2min"), level="offset").dropna().to_numpy()
    found = [table["price"].iloc[-1] for table in (study.mean, study.std, study.quantile())]
    assert found == pytest.approx([at_end.mean(), at_end.std(ddof=1), np.median(at_end)])
    assert "6 events on 2 symbol-days (simulated)" in study.figure().layout.title.text


def test_any_functions_table_is_read_as_of_each_offset(store):
    dives = scan(store, "dives").nlargest(1, "drop")
    name = "<b>$x$</b>"
    study = dives.event_study(lambda day: day.bars().set_index("time")["close"].rename(name), at="trough", before="0s")
    close = dives.day(dives.iloc[0]).bars().set_index("time")["close"]
    assert_allclose(study.mean[name], close.asof(dives["trough"].iloc[0] + study.mean.index))
    assert "<b>" not in study.figure().layout.annotations[0].text


def test_a_day_that_fails_and_a_row_without_a_time_are_left_out_and_named(events):
    def table(day):
        return day.metrics("1min")[["time", "mid"]] if day.symbol == "000001" else 7

    rows = events.assign(time=events["time"].mask(events.index == 0))
    with pytest.warns(FailedDaysWarning, match="000002.*not int"):
        study = rows.event_study(table)
    assert study.count["mid"].max() == len(study.events) == 2
    assert study.failed["symbol"].tolist() == ["000002"]
    assert "1 row has no time" in repr(study)


def test_wrong_studies_are_refused(events):
    for rows, options, words in (
        (events[:0], {}, "nothing to study"),
        (events.drop(columns="time"), {}, "column of times"),
        (events, {"at": "trough"}, "trough"),
        (events, {"every": "1us"}, "limit"),
        (events, {"before": 5}, "before"),
        (events.drop(columns="symbol"), {}, "symbol and date"),
    ):
        with pytest.raises(ValueError, match=words):
            rows.event_study(**options)


def test_factors_make_a_panel(store):
    panel = scan(store, "factors", symbol=["000001", "000002"])
    assert panel["smart_money"].tolist() == [panel.day(row).factors()["smart_money"][0] for row in (0, 1)]
    assert panel.attrs["notes"] == []


def test_peers_show_who_fell_with_a_dive(store, tmp_path):
    day = tickscope.load(store, symbol="000001", date="2024-03-01")
    dive = day.dives().nlargest(1, "drop").iloc[0]
    found = day.anatomy(dive, peers=store)
    assert found.peers["symbol"].tolist() == ["000003", "000002", "000004"]
    for row in found.peers.itertuples():
        trades = found.peers.day(row).trades
        first, last = (
            trades["price"][rows].iloc[-1] for rows in (trades["time"] < row.start, trades["time"] <= row.trough)
        )
        assert row.change == pytest.approx(last / first - 1)
    assert f"{(found.peers['change'] < 0).sum()} of 3 other symbols fell too, 1 of them at least half" in repr(found)
    assert day.anatomy(dive).peers is None

    damaged = shutil.copytree(store, tmp_path / "store")
    (damaged / "events" / "date=2024-03-01" / "000003.parquet").write_bytes(b"")
    found = day.anatomy(dive, peers=damaged)
    assert found.peers.failed["symbol"].tolist() == ["000003"]
    assert "1 other symbol is left out" in found.unknown[-1]
    with pytest.raises(ValueError, match="must be a store"):
        day.anatomy(dive, peers=tmp_path / "nowhere")
