import subprocess
import sys

import numpy as np
import pytest

import tickscope
from tests.exchange.flows import errors
from tickscope.exchange import simulate_feed
from tickscope.samples import FOLDER, NAMES
from tickscope.samples.__main__ import RECIPES
from tickscope.samples.packing import read_feed


@pytest.mark.parametrize("name", NAMES)
def test_shipped_sample_is_what_its_recipe_gives_on_this_machine(name):
    """After a change to the simulator, run `python -m tickscope.samples`."""
    shipped, made = read_feed(FOLDER / f"{name}.zip"), simulate_feed(*RECIPES[name])
    np.testing.assert_equal(shipped.events._asdict(), made.events._asdict())
    np.testing.assert_equal(shipped.snapshots._asdict(), made.snapshots._asdict())
    assert {**vars(shipped), "events": 0, "snapshots": 0} == {**vars(made), "events": 0, "snapshots": 0}


@pytest.mark.parametrize("name", NAMES)
def test_sample_is_labelled_has_both_auctions_and_passes_every_check(name):
    day = tickscope.sample(name)
    assert "simulated" in repr(day)
    assert set(day.trades.loc[day.trades["side"].isna(), "time"].dt.strftime("%H:%M")) == {"09:25", "15:00"}
    assert errors(day) == []
    assert (day.check().summary["checked"] > 0).all()


def test_samples_are_small_and_use_both_styles():
    assert sum(path.stat().st_size for path in FOLDER.glob("*.zip")) < 10_000_000
    assert {tickscope.sample(name).replay.feed.remainders for name in NAMES} == {True, False}


def test_opening_a_sample_imports_no_reader_view_or_simulator():
    script = "import sys, tickscope; tickscope.sample().book('10:31').bids; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"tickscope.readers", "tickscope.views", "tickscope.exchange", "plotly"} & set(modules)


def test_samples_do_what_their_names_say():
    assert tickscope.sample("calm").dives().empty
    (drop,) = tickscope.sample().dives()["drop"]
    assert 0.03 < drop < 0.04
    day = tickscope.sample("limit-down")
    assert [day.book(time).bids.empty for time in ("10:30", "11:00", "13:40", "14:30")] == [False, True, False, True]
    assert day.book("11:00").asks["price"][0] == 16.65


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("scenario", "dives"), [("calm", 0), ("dive", 1)])
def test_any_seed_keeps_to_its_scenario(scenario, dives, seed):
    assert len(tickscope.simulate(scenario, 5_000, seed).dives()) == dives


@pytest.mark.parametrize(
    "options",
    [
        {"style": "shanghai"},
        {"style": "shenzhen", "symbol": "609999"},
        {"symbol": "309999", "date": "2022-06-01"},
        {"symbol": "519999", "prev_close": 2.345},
        {"symbol": "688999", "prev_close": 1800},
        {"symbol": "129999", "prev_close": 120},
        {"prev_close": 2.5},
    ],
    ids=str,
)
def test_simulated_day_has_the_size_asked_for_and_no_error(options):
    day = tickscope.simulate("limit-down", 6_000, **options)
    assert len(day.events) == pytest.approx(6_000, rel=0.02)
    assert day.trades["price"].min() == day.replay.market.limits[0] / 10_000
    assert errors(day) == []


def test_seed_decides_the_day():
    first, again, other = (tickscope.simulate("calm", 1_000, seed).replay.digest for seed in (5, 5, 6))
    assert first == again != other


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scenario": "crash"}, "scenario must be"),
        ({"events": 10}, "events must be"),
        ({"events": 10**9}, "events must be"),
        ({"seed": -1}, "seed must be"),
        ({"style": "SSE"}, "style must be"),
    ],
)
def test_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        tickscope.simulate(**options)


def test_unknown_sample_lists_the_names():
    with pytest.raises(ValueError, match="limit-down"):
        tickscope.sample("crash")
