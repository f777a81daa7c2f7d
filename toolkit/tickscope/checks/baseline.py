"""Baselines: a small record of a replay, against which a later one says what changed."""

import json
import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from tickscope.checks.report import METHOD_VERSION, Report
from tickscope.engine import RULE_VERSION, Replay
from tickscope.files import write_atomically
from tickscope.language import Message
from tickscope.model import MISSING, Array, DataError

FORMAT, VERSION = "tickscope baseline", 1
_LARGEST = 10_000_000
_HARMLESS = {"engine": ("rules", "digest"), "method": ("version", "result"), "instrument": ("date", "digest")}
"""By part: a key that an upgrade can change, and the part that says whether that made any difference to this day."""

_CHANGED = Message("Changed since the baseline: {parts}", "相对基线的变化：{parts}")
_NOTHING, _ABSENT, _PRESENT = Message("nothing", "无"), Message("absent", "无"), Message("present", "有")
_DIFFERENT = Message(
    "{path} holds a different baseline. See day.verify(), or pass overwrite=True.",
    "{path} 中已有另一份基线。可用 day.verify() 查看差异，或传入 overwrite=True 覆盖。",
)
_DAMAGED = Message(
    "This is not a baseline, or it is damaged. Choose another path.", "这不是基线文件，或文件已损坏。请换一个路径。"
)
_NEWER = Message(
    "This baseline has format {version}. Upgrade tickscope to read it.",
    "该基线的格式版本为 {version}，请升级 tickscope 后再读取。",
)


@dataclass(frozen=True)
class Verification:
    """How a day compares with its baseline."""

    table: pd.DataFrame
    """By part: its `baseline` and `now` values, and whether it `changed`."""

    @property
    def changed(self) -> list[str]:
        """Which of instrument, inputs, base, events, ordering, engine, method, result and digest changed."""
        return list(self.table.index[self.table["changed"]])

    @property
    def ok(self) -> bool:
        """Whether nothing changed."""
        return not self.changed

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        lines = [_CHANGED(parts=", ".join(self.changed) or _NOTHING)]
        for part in self.changed:
            then, now = self.table.loc[part, ["baseline", "now"]]
            if not (isinstance(then, dict) and isinstance(now, dict)):
                then, now = {"": then}, {"": now}
            for key in (key for key in then | now if then.get(key) != now.get(key)):
                lines.append(f"  {f'{part} {key}'.strip()}: {_brief(then.get(key))} -> {_brief(now.get(key))}")
        return "\n".join(lines)


def _brief(value: object) -> str:
    text = _ABSENT() if value is None else str(value) or _PRESENT()
    return re.sub(r"([0-9a-f]{12})[0-9a-f]{4,}", r"\1…", text)


def describe(replay: Replay) -> dict[str, object]:
    """The parts of a baseline. They hold no market data and no folder names."""
    feed, events, instrument = replay.feed, replay.events, replay.instrument
    report = Report(replay)
    inputs: dict[str, str] = {}
    for name, checksum in sorted(feed.sources):
        inputs[name] = f"{inputs.get(name, '')} {checksum}".strip()

    def stamps(times: Array) -> list[str]:
        return [instrument.timestamp(time).isoformat() for time in times]

    base = None if replay.alignment.base == MISSING else stamps(replay.snapshots.time[[replay.alignment.base]])[0]
    ends = [0, -1] if events.size else []
    return {
        "instrument": {"symbol": instrument.symbol, "venue": instrument.venue, "date": str(instrument.date or "")},
        "inputs": inputs,
        "base": {"start": replay.alignment.start.value, "snapshot": base},
        "events": {
            "count": events.size,
            "snapshots": replay.snapshots.size,
            "time": stamps(events.time[ends]),
            "seq": [None if seq == MISSING else seq for seq in events.seq[ends].tolist()],
        },
        "ordering": {"by": feed.ordering.value, "adds": "remainders" if feed.remainders else "full size"},
        "engine": {"rules": RULE_VERSION, "repairs": replay.alignment.repairs},
        "method": {"version": METHOD_VERSION, "placement": "by event" if replay.snapshots.tied else "by content"},
        "result": {"ok": report.ok, **report.summary[["checked", "failed"]].to_dict("index")},
        "digest": replay.digest,
    }


def _path(replay: Replay, path: str | PathLike[str] | None) -> Path:
    name = re.sub(r"[^\w.-]", "_", f"{replay.instrument.symbol}_{replay.instrument.date or 'undated'}")
    return Path(f"{name}.baseline.json" if path is None else path).expanduser()


def save(replay: Replay, path: str | PathLike[str] | None, *, overwrite: bool) -> Path:
    """Write a replay's baseline; see `Day.baseline`."""
    target = _path(replay, path)
    content = {"format": FORMAT, "version": VERSION, **describe(replay)}
    if target.exists() and not overwrite and not verify(replay, target).ok:
        raise FileExistsError(_DIFFERENT(path=target))
    write_atomically(target, json.dumps(content, indent=2, ensure_ascii=False) + "\n")
    return target


def verify(replay: Replay, path: str | PathLike[str] | None) -> Verification:
    """Compare a replay with a baseline; see `Day.verify`."""
    saved = _read(_path(replay, path))
    now = describe(replay)
    rows = {part: (saved.get(part), value, _changed(part, saved, now)) for part, value in now.items()}
    table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="part"), ["baseline", "now", "changed"])
    return Verification(table)


def _changed(part: str, saved: dict[str, object], now: dict[str, object]) -> bool:
    then, value = saved.get(part), now[part]
    if part in _HARMLESS and isinstance(then, dict) and isinstance(value, dict):
        key, outcome = _HARMLESS[part]
        if saved.get(outcome) == now[outcome]:
            then = then | {key: value[key]}
    return bool(then != value)


def _read(path: Path) -> dict[str, object]:
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig")) if path.stat().st_size <= _LARGEST else None
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT or not isinstance(content.get("version"), int):
        raise DataError(_DAMAGED(), path.name)
    if content["version"] > VERSION:
        raise DataError(_NEWER(version=content["version"]), path.name)
    return content
