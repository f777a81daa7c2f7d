"""What a user's editor and type checker see."""

import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest

import tickscope
from tickscope import analysis
from tickscope.views.player import Player

SCRIPT = """
import tickscope

day = tickscope.load("20230201", symbol="600519")
report, book = day.check(), day.book("10:31:05.120")
for value in (day.symbol, report.ok, book.last_price):
    print(value)
reveal_type(day)
reveal_type(day.trades)
reveal_type(book.bids)
reveal_type(book.auction)
reveal_type(day.cursor().step().cum_volume)
reveal_type(report.findings)
reveal_type(report.health.passed)
reveal_type(day.dives(drop=0.02))
reveal_type(day.anatomy(day.dives().iloc[0]))
reveal_type(day.what_if("buy", 10.0, 100, "10:00").fills)
reveal_type(day.case("dive.yaml").note("10:31", "Here").text)
reveal_type(day.player(speed=10).book)
reveal_type(tickscope.Exchange().day())
reveal_type(tickscope.scan("store", "dives"))
reveal_type(tickscope.faults.lose(day, "trade"))
day.dives(nonsense=1)
tickscope.load("20230201", on_fault="ignore")
day.divs()
"""


def test_users_script_reveals_no_any_and_wrong_calls_are_rejected(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--no-error-summary", "script.py"]
    source = {"MYPYPATH": str(Path(tickscope.__file__).parents[1])} if "toolkit" in tickscope.__file__ else {}
    said = subprocess.run(command, cwd=tmp_path, env=os.environ | source, capture_output=True, text=True).stdout
    revealed = [line for line in said.splitlines() if "Revealed type" in line]
    assert len(revealed) == SCRIPT.count("reveal_type")
    assert [line for line in revealed if "Any" in line.replace("AnyPath", "")] == []
    errors = [line for line in said.splitlines() if ": error:" in line]
    assert len(errors) == 3, said
    assert all(word in line for word, line in zip(("nonsense", "on_fault", "divs"), errors, strict=True))


@pytest.mark.parametrize(
    ("method", "target"), [("dives", analysis.find_dives), ("anatomy", analysis.anatomy), ("player", Player)]
)
def test_method_has_the_defaults_that_the_package_itself_uses(method, target):
    ours, theirs = (
        list(inspect.signature(each).parameters.values())[1:] for each in (getattr(tickscope.Day, method), target)
    )
    ours = [each for each in ours if (method, each.name) != ("anatomy", "peers")]  # the views read the store
    assert [(each.name, each.default) for each in ours[: len(theirs)]] == [(each.name, each.default) for each in theirs]


def test_loading_a_day_imports_nothing_that_draws():
    script = "import sys, tickscope; tickscope.sample().book('10:00'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"plotly", "ipywidgets", "distributed", "pydantic"}.isdisjoint(loaded)
