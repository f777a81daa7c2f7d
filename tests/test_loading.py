import shutil
import subprocess
import sys

import pytest

import tickscope
from tests.readers.files import NATIVE, SAMPLES, errors, write
from tickscope import DataError


@pytest.mark.parametrize(
    ("folder", "symbol"),
    [("datayes", "609999"), ("datayes", 9999), ("wind", "sh609999"), ("wind", "009999.XSHE"), ("insight", None)],
)
def test_each_sample_loads_clean_and_is_labelled_simulated(folder, symbol):
    day = tickscope.load(SAMPLES / folder, symbol=symbol)
    assert (str(day.date), day.replay.feed.simulated, errors(day)) == ("2024-03-01", True, [])
    assert day.check().summary.loc["book", "checked"] > 100


def test_several_symbols_are_listed():
    with pytest.raises(DataError, match=r'2 symbols \(009999, 609999\) on 2024-03-01. Choose one, such as symbol="'):
        tickscope.load(SAMPLES / "datayes")


@pytest.mark.parametrize(
    "asked", [{"symbol": "600519"}, {"symbol": "609999.SZ"}, {"symbol": 609999, "date": "2024-03-04"}]
)
def test_asking_for_what_is_not_there_lists_what_is(asked):
    with pytest.raises(DataError, match=r"There is nothing for 60.*These files hold .*609999\) on 2024-03-01"):
        tickscope.load(SAMPLES / "datayes", **asked)


def test_date_chooses_among_several(tmp_path):
    file = write(tmp_path, "events.csv", NATIVE, *(f"A,XX,1,2024-03-0{n} 09:30:00,,2,10,{n},,,1,B" for n in (1, 4)))
    with pytest.raises(DataError, match=r"2 dates \(2024-03-01, 2024-03-04\)"):
        tickscope.load(file)
    assert tickscope.load(file, date="2024/3/4").trades["qty"].tolist() == [4]


def test_a_day_without_a_date_loads_and_takes_one(tmp_path):
    folder = shutil.copytree(SAMPLES / "datayes" / "20240301", tmp_path / "files")
    undated, dated = tickscope.load(folder, symbol=609999), tickscope.load(SAMPLES / "datayes", symbol=609999)
    assert (undated.date, errors(undated)) == (None, [])
    assert tickscope.load(folder, symbol=609999, date=20240301).replay.digest == dated.replay.digest
    (folder / "simulated_OrderQueue.csv").rename(folder / "20240301_OrderQueue.csv")
    assert tickscope.load(folder, symbol=609999).replay.digest == dated.replay.digest


def test_a_date_is_asked_for_where_a_rule_needs_it(tmp_path):
    file = write(tmp_path, "events.csv", NATIVE, "300001,SZ,1,09:30:00.010,,1,10,100,B,1,,")
    with pytest.raises(DataError, match="date="):
        tickscope.load(file)


def test_on_fault_reaches_the_engine(tmp_path):
    folder = shutil.copytree(SAMPLES / "worked_examples" / "rebuild", tmp_path / "files")
    file = folder / "events.csv"
    file.write_text(file.read_text("utf-8").replace(",200,", ",300,"), "utf-8")
    sizes = [tickscope.load(folder, on_fault=choice).book("09:31").bids["qty"][0] for choice in ("repair", "mark")]
    assert sizes == [600, 700]


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        ("nowhere", {}, DataError, "nowhere: there is no such file"),
        ([], {}, DataError, "empty"),
        (5, {}, TypeError, "source must be"),
        (SAMPLES / "insight", {"date": "soon"}, ValueError, "date is 'soon', not a date"),
        (SAMPLES / "insight", {"encoding": "utf-9"}, ValueError, "encoding is"),
        (SAMPLES / "insight", {"layout": "tonglian"}, ValueError, "datayes"),
    ],
)
def test_bad_arguments(source, options, error, message):
    with pytest.raises(error, match=message):
        tickscope.load(source, **options)


def test_a_notebook_shows_a_data_errors_message_and_none_of_our_frames(tmp_path):
    cell = "import tickscope; tickscope.load('nowhere')"
    command = [sys.executable, "-m", "IPython", "--HistoryManager.enabled=False", "-c", cell]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "DataError" in shown and "no such file or folder" in shown
    assert len(shown.strip().splitlines()) == 1
