import json

import pytest

import tickscope
from tests import made
from tests.made import BUY, SELL, add, snapshot, trade
from tickscope import faults
from tickscope.model import Source


def small_day(checksum="crc32:01", **options):
    events = [add("10:00:00", BUY, 10, 300, 1), trade("10:00:01", SELL, 10, 100, buy=1)]
    shown = [snapshot("09:59:59"), snapshot("10:00:02", [(10, 200)], last=10, volume=100)]
    return made.day(events, shown, sources=(Source("events.csv", checksum),), **options)


def test_unchanged_day_verifies_from_the_default_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert small_day().baseline().name == "DEMO_2024-03-01.baseline.json"
    assert small_day().verify().ok


def test_verifying_says_which_parts_changed(tmp_path):
    path = small_day().baseline(tmp_path / "day.json")
    assert small_day("crc32:02").verify(path).changed == ["inputs"]
    assert small_day(on_fault="mark").verify(path).changed == ["engine"]
    broken = faults.lose(small_day(), "trade").verify(path)
    assert broken.changed == ["inputs", "events", "result", "digest"]
    assert "events count: 2 -> 1" in repr(broken)


def test_a_different_baseline_or_another_file_is_not_overwritten(tmp_path):
    path = small_day().baseline(tmp_path / "day.json")
    saved = path.read_bytes()
    with pytest.raises(FileExistsError, match="overwrite=True"):
        small_day("crc32:02").baseline(path)
    assert path.read_bytes() == saved
    assert small_day("crc32:02").baseline(path, overwrite=True).read_bytes() != saved
    path.write_text("my notes", encoding="utf-8")
    with pytest.raises(tickscope.DataError, match="not a baseline"):
        small_day().baseline(path)


def test_a_new_version_of_the_rules_or_checks_counts_only_where_it_changed_the_outcome(tmp_path):
    path = small_day().baseline(tmp_path / "day.json")
    saved = json.loads(path.read_bytes())
    saved["engine"]["rules"] = saved["method"]["version"] = 0
    path.write_text(json.dumps(saved), encoding="utf-8")
    assert small_day().verify(path).ok
    assert {"engine", "method"} <= set(faults.lose(small_day(), "trade").verify(path).changed)


def test_newer_format_is_refused(tmp_path):
    path = small_day().baseline(tmp_path / "day.json")
    path.write_text(json.dumps({**json.loads(path.read_bytes()), "version": 2}), encoding="utf-8")
    with pytest.raises(tickscope.DataError, match="Upgrade"):
        small_day().verify(path)


def test_digest_is_a_fixed_function_of_the_replay():
    import hashlib
    import struct

    feed = made.feed([add("10:00:00", BUY, 10, 1, 1)])
    ten = feed.instrument.wall(int(feed.events.time[0]))
    second = ten + 10**9
    effects = [ten, second, 0, 0, 100_000, 100_000, 1, 1, 300, -100, 0, 1]
    tape = [second, 100_000, 100, -1]
    assert small_day().digest == hashlib.sha256(struct.pack("<16q", *effects, *tape)).hexdigest()
