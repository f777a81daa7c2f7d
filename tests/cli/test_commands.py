import json

import pytest

import tickscope
from tickscope import faults
from tickscope.cli import main


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root, day = tmp_path_factory.mktemp("days"), tickscope.simulate("calm", 3000)
    return str(day.save(root / "clean")), str(faults.lose(day, "trade", at="10:00").save(root / "broken"))


def test_check_exits_0_when_sound_and_1_on_errors(folders, capsys):
    assert main(["check", folders[0]]) == 0
    assert "of the day proved" in capsys.readouterr().out
    assert main(["check", folders[1], "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert (report["ok"], report["findings"][0]["cause"], report["summary"]["cum_volume"]["status"]) == (
        False,
        "lost trade",
        "failed",
    )


def test_check_exits_2_on_unreadable_input(tmp_path, capsys):
    (tmp_path / "notes.csv").write_text("a,b\n1,2\n", encoding="utf-8")
    assert main(["check", str(tmp_path / "notes.csv")]) == main(["check", str(tmp_path / "absent")]) == 2
    assert "notes.csv" in capsys.readouterr().err


def test_check_against_a_baseline(folders, tmp_path, capsys):
    baseline = str(tickscope.load(folders[1]).baseline(tmp_path / "baseline.json"))
    assert main(["check", folders[0], "--baseline", baseline]) == 1
    assert "Changed since the baseline: inputs" in capsys.readouterr().out


def test_export_writes_the_page_and_refuses_a_missing_case(folders, tmp_path):
    case, page = tmp_path / "case.yaml", tmp_path / "case.html"
    assert main(["export", folders[0], str(case), str(page)]) == 2
    tickscope.load(folders[0]).case(case).note("10:00", "Bids thin out")
    page.write_text("my home page", encoding="utf-8")
    assert main(["export", folders[0], str(case), str(page)]) == 2 and page.read_bytes() == b"my home page"
    assert main(["export", folders[0], str(case), str(page), "--overwrite"]) == 0
    assert "Bids thin out" in page.read_text(encoding="utf-8")


def test_a_wrong_command_line_exits_2_and_help_exits_0(capsys):
    wrong = [[], ["chek"], ["check"], ["check", "x", "--on-fault", "fix"], ["scan", "x", "health", "--drop", "0.1"]]
    assert [main(arguments) for arguments in wrong] == [2] * 5
    assert "--drop and --within are for dives" in capsys.readouterr().err
    assert main(["scan", "-h"]) == 0 and "--scheduler" in capsys.readouterr().out
