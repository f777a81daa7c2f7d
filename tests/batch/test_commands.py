import io
import shutil

import pandas as pd
import pytest

import tickscope
from tests.batch.markets import TRADES, edit_lines
from tickscope.cli import main


def run(capsys, *arguments):
    return main(list(map(str, arguments))), *capsys.readouterr()


def test_convert_then_scan(market, tmp_path, capsys):
    store = tmp_path / "store"
    code, out, _ = run(capsys, "convert", market / "20240301", market / "20240304", store, "--symbol", "1,2")
    assert code == 0 and "4 added" in out
    assert "4 unchanged" in run(capsys, "convert", market, store)[1]

    code, out, err = run(capsys, "scan", store, "dives", "--workers", 0, "--drop", 0.02, "--start", "2024-03-02")
    expected = tickscope.scan(store, "dives", workers=0, drop=0.02, date="2024-03-04")
    assert (code, err) == (0, "") and len(expected)
    assert pd.read_csv(io.StringIO(out))["drop"].tolist() == pytest.approx(expected["drop"].tolist())

    arguments = ("scan", store, "health", "--workers", 0, "-o", tmp_path / "health.csv")
    assert run(capsys, *arguments)[0] == 0 and pd.read_csv(tmp_path / "health.csv")["ok"].tolist() == [True] * 8
    code, _, err = run(capsys, *arguments)
    assert code == 2 and "already exists" in err


def test_failed_and_unhealthy_days_exit_with_1(market, tmp_path, capsys):
    files = shutil.copytree(market, tmp_path / "files")
    edit_lines(files / "20240301" / TRADES, lambda lines: lines.insert(9, lines[9].replace(":", "?")))
    edit_lines(files / "20240304" / TRADES, lambda lines: lines.pop(900))
    code, out, err = run(capsys, "convert", files, tmp_path / "store")
    assert code == 1 and "4 failed" in out and "2 have gaps" in out and err.count("line 10") == 4
    code, out, err = run(capsys, "scan", tmp_path / "store", "health", "--workers", 0, "--date", "20240304")
    health = pd.read_csv(io.StringIO(out))
    assert (code, err) == (1, "") and health["ok"].sum() == 3 == health["first_error"].isna().sum()


def test_unusable_input_exits_with_2(market, store, tmp_path, capsys):
    assert run(capsys, "convert", tmp_path / "absent", tmp_path / "store")[0] == 2
    code, _, err = run(capsys, "scan", store, "dives", "--drop", 2, "--workers", 0)
    assert code == 2 and "drop is a fraction" in err and "Traceback" not in err
