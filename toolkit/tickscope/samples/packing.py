"""A sample's file: plain NumPy arrays, small on disk and quick to open without any reader."""

import datetime as dt
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from tickscope.model import Array, Events, Feed, Instrument, Snapshots, Source

_RISING = {"time", "seq", "received", "volume", "trades"}
"""Columns that are stored as differences, which are far smaller than their values."""


def write_feed(feed: Feed, path: Path) -> None:
    feed = feed.with_times(feed.instrument.wall)
    about: dict[str, Any] = {
        "instrument": asdict(feed.instrument),
        "remainders": feed.remainders,
        "layout": feed.layout,
        "sources": [source.name for source in feed.sources],
        "units": {},
    }
    arrays: dict[str, Any] = {}
    for table, columns in (("events", feed.events), ("snapshots", feed.snapshots)):
        for name, values in columns._asdict().items():
            key = f"{table}.{name}"
            arrays[key], about["units"][key] = _shrink(np.diff(values, prepend=0) if name in _RISING else values[:])
    np.savez_compressed(path, about=np.frombuffer(json.dumps(about, default=str).encode(), np.uint8), **arrays)


def _shrink(values: Array) -> tuple[Array, int]:
    """Integers in their largest common unit and narrowest type, with first bytes together, then second, and so on."""
    if values.dtype.kind == "f":
        return values, 0
    unit = int(np.gcd.reduce(values, axis=None)) or 1
    values = values // unit
    narrow = values.astype(np.min_scalar_type(-int(np.abs(values).max()) - 1).newbyteorder("<"))
    return np.moveaxis(narrow[..., None].view(np.uint8), -1, 0).copy(), unit


def _expand(stored: Array, unit: int) -> Array:
    if not unit:
        return stored
    values = np.stack(list(stored), axis=-1).view(f"<i{len(stored)}")[..., 0]
    return values if unit == 1 else values * np.int64(unit)


def read_feed(path: Path) -> Feed:
    with np.load(path, allow_pickle=False) as arrays:
        about = json.loads(arrays["about"].tobytes())
        tables: dict[str, dict[str, Array]] = {"events": {}, "snapshots": {}}
        for key, unit in about["units"].items():
            table, name = key.split(".")
            values = _expand(arrays[key], unit)
            tables[table][name] = np.cumsum(values, dtype=np.int64) if name in _RISING else values
    facts = about["instrument"]
    instrument = Instrument(
        facts["symbol"],
        facts["venue"],
        dt.date.fromisoformat(facts["date"]),
        prev_close=facts["prev_close"],
        limit_up=facts["limit_up"],
        limit_down=facts["limit_down"],
    )
    return Feed(
        instrument,
        Events.build(**tables["events"]),
        Snapshots.build(**tables["snapshots"]),
        remainders=about["remainders"],
        from_open=True,
        simulated=True,
        layout=about["layout"],
        sources=tuple(map(Source, about["sources"])),
    ).with_times(instrument.instant)
