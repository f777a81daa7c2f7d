"""What `configure` changes, and what it leaves the same for programs."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import tickscope
from tests.language.shown import english_in, of_figure
from tests.views import days
from tickscope.cli import main
from tickscope.language import settings, using
from tickscope.scanning import FailedDaysWarning

FILES = Path(__file__).parents[2] / "data_samples" / "insight"


def damaged():
    """A day that has lost a bid of 300, on a board that trades in lots."""
    return days.changed(days.damaged(), {"symbol": "009999", "venue": "SZSE"})


def test_what_is_left_out_stays_and_the_environment_gives_the_defaults(monkeypatch):
    assert settings() == ("en", "shares")
    monkeypatch.setenv("TICKSCOPE_LANGUAGE", "zh")
    tickscope.configure(units="lots")
    assert settings() == ("zh", "lots")
    tickscope.configure(language="en")
    with using("zh"):
        assert settings() == ("zh", "lots")
    assert settings() == ("en", "lots")


def test_a_wrong_setting_is_refused_and_changes_nothing(monkeypatch):
    with pytest.raises(ValueError, match="units must be one of 'shares', 'lots', not 'hands'"):
        tickscope.configure(language="zh", units="hands")
    assert settings() == ("en", "shares")
    monkeypatch.setenv("TICKSCOPE_LANGUAGE", "fr")
    with pytest.raises(ValueError, match="TICKSCOPE_LANGUAGE must be one of"):
        settings()


def test_results_made_before_follow_the_new_setting():
    day = damaged()
    report, story, receipt = day.check(), day.order(1), tickscope.Exchange().limit("buy", 10, 500)
    english = report.findings["message"][0]
    assert english.startswith("The snapshot shows 300 at bid 9.99, and the rebuild has 0.")
    tickscope.configure(language="zh", units="lots")
    for again in (report, day.check()):
        assert again.findings["message"][0].startswith("快照中买盘 9.99 的挂单量为 3 手，重建结果为 0 手。")
    assert "买入 5 手" in story.sentences[0] and "5 手挂在 10.00" in receipt.text
    tickscope.configure(language="en")
    assert report.findings["message"][0].startswith("The snapshot shows 3 lots at bid 9.99")
    tickscope.configure(units="shares")
    assert report.findings["message"][0] == english


def test_what_has_no_lots_keeps_its_unit():
    tickscope.configure(language="zh", units="lots")
    assert "0.005 个" in days.coins().order(1).sentences[0]


def test_what_programs_read_and_what_is_saved_stay_the_same(tmp_path):
    def outputs(folder):
        day = damaged()
        report = day.check()
        day.save(folder)
        day.baseline(folder / "baseline.json")
        tables = [report.findings.drop(columns="message"), report.summary.drop(columns="note"), report.timeline]
        tables += [report.explain().books, day.orders, day.book("10:00:12").bids, day.order(1).events]
        files = {path.name: path.read_bytes() for path in folder.iterdir()}
        return report.to_dict(), [table.to_csv() for table in tables], files

    english = outputs(tmp_path / "en")
    tickscope.configure(language="zh", units="lots")
    assert outputs(tmp_path / "zh") == english


def test_a_store_keeps_english_notes_which_the_card_translates(tmp_path):
    notes = tickscope.load(FILES).replay.feed.notes
    tickscope.configure(language="zh")
    tickscope.convert(FILES, tmp_path / "store")
    day = tickscope.load(tmp_path / "store", prev_close=29.5)
    assert notes and day.replay.feed.notes[:-1] == notes
    assert english_in(repr(day).partition("说明")[2].replace("prev_close=", "")) == [] and "昨收价 29.5" in repr(day)


def test_a_players_own_language_holds_for_its_findings():
    day = damaged()
    assert "The snapshot shows 300" in of_figure(day.plot.trust().to_plotly_json())
    assert "挂单量为 3 手" in of_figure(day.plot.trust(language="zh", units="lots").to_plotly_json())
    tickscope.configure(language="zh", units="lots")
    assert (day.player().language, day.player().units, day.player(language="en").language) == ("zh", "lots", "en")
    assert "The snapshot shows 3 lots" in of_figure(day.plot.trust(language="en").to_plotly_json())


@pytest.fixture
def damaged_files(tmp_path):
    folder = shutil.copytree(FILES, tmp_path / "files")
    table = pd.read_csv(folder / "simulated_trans.csv", dtype=str)
    price = next(name for name in table if "price" in name.lower())
    table.loc[3, price] = "closed"
    table.to_csv(folder / "simulated_trans.csv", index=False)
    return folder, price


def test_an_error_in_a_file_is_chinese_for_people_and_english_for_programs(damaged_files):
    folder, column = damaged_files
    tickscope.configure(language="zh")
    with pytest.raises(tickscope.DataError) as raised:
        tickscope.load(folder)
    assert str(raised.value) == f'simulated_trans.csv 第 5 行：{column} 的值为 "closed"，不是有效的价格。'
    assert (raised.value.message, raised.value.line) == (f'{column} is "closed", not a price.', 5)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: tickscope.load(FILES / "无"),
        lambda: tickscope.load(FILES, symbol="600000"),
        lambda: tickscope.load(FILES, date="2020-01-02"),
        lambda: days.lesson().book("十点"),
        lambda: days.lesson().book("2020-01-02 10:00"),
        lambda: days.lesson().order(99),
        lambda: days.lesson().check().explain(3),
        lambda: damaged().what_if("buy", 10, 150, "10:00:05"),
        lambda: damaged().rebuild("raise"),
    ],
)
def test_common_errors(mistake):
    tickscope.configure(language="zh")
    with pytest.raises((ValueError, KeyError)) as raised:
        mistake()
    assert english_in(str(raised.value).replace(str(FILES), "").replace('"repair" 或 "mark"', "")) == []


def test_a_scan_warns_in_chinese_and_keeps_its_causes():
    tickscope.configure(language="zh")
    with pytest.warns(FailedDaysWarning, match="1 份单日数据（共 2 份）.*\n  600000：数据来源中没有"):
        found = tickscope.scan(FILES, "health", symbol=["609999", "600000"], workers=0)
    assert found.failed["cause"].tolist() == ["It was asked for, and is not in the source."]
    assert "处理失败" in repr(found)


def test_the_command_line(damaged_files, capsys, monkeypatch):
    assert main(["check", str(FILES), "--language", "zh"]) == 0
    assert english_in(capsys.readouterr().out) == []
    assert main(["--language", "zh", "check", str(damaged_files[0])]) == 2
    assert "第 5 行" in capsys.readouterr().err and settings().language == "en"

    monkeypatch.setenv("TICKSCOPE_LANGUAGE", "zh")
    assert main(["check", str(FILES), "--json"]) == 0
    assert "no errors" in json.loads(capsys.readouterr().out)["verdict"]
    assert main(["check"]) == 2 and "错误：缺少参数" in capsys.readouterr().err


@pytest.mark.parametrize("command", [[], ["check"], ["convert"], ["export"], ["lab"], ["scan"]])
def test_help_comes_in_both_languages(command, capsys):
    assert main([*command, "--language", "zh", "--help"]) == 0
    shown = capsys.readouterr().out
    assert "用法：" in shown and not re.search(r"(?<![-\w])[A-Z]?[a-z]+ [a-z]+ [a-z]+", shown)
    assert main([*command, "--help"]) == 0 and capsys.readouterr().out.isascii()
