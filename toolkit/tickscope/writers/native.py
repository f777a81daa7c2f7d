"""Save a day in the native layout, so that it loads back exactly."""

import filecmp
import re
import tempfile
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tickscope.model import DAY, Array, Events, Feed, Kind, Ordering, Phase, Side, flag
from tickscope.readers import encode
from tickscope.readers.layouts.native import EVENTS, SNAPSHOTS
from tickscope.readers.reading import first_data_file

_OWN_FILE = re.compile(r"(events(-\d)?|snapshots)\.csv")


def save_native(feed: Feed, folder: str | PathLike[str], *, overwrite: bool = False) -> Path:
    """Write `events.csv` and `snapshots.csv` to a folder, from which `load` gives the same day again.

    Different files of those names are replaced only with `overwrite=True`. A folder that holds other market data is
    refused, since loading it would mix the two.
    """
    folder = Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    old = {path.name for path in folder.iterdir() if _OWN_FILE.fullmatch(path.name)}
    if other := first_data_file([path for path in sorted(folder.iterdir()) if path.name not in old]):
        raise FileExistsError(f"{folder} holds other market data ({other}). Save to a folder of its own.")
    tables = _tables(feed)
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder) as scratch:
        for name, table in tables.items():
            with Path(scratch, name).open("wb") as file:
                encode.write_csv(table, file)
        differing = sorted(old - set(filecmp.cmpfiles(scratch, folder, old, shallow=False)[0]))
        if differing and not overwrite:
            raise FileExistsError(f"{folder} already holds {', '.join(differing)}. Pass overwrite=True to replace.")
        for name in old - set(tables):
            (folder / name).unlink()
        for name in tables:
            Path(scratch, name).replace(folder / name)
    return folder


def _tables(feed: Feed) -> dict[str, pa.Table]:
    feed = feed.with_times(feed.instrument.wall)
    streams = _streams(feed)
    names = ["events.csv"] if len(streams) == 1 else [f"events-{number + 1}.csv" for number in range(len(streams))]
    tables = {name: _events_table(feed, events) for name, events in zip(names, streams, strict=True)}
    if (snapshots := feed.snapshots).size:
        fields = encode.snapshot_fields(feed, snapshots, SNAPSHOTS) | encode.fact_fields(feed, SNAPSHOTS)
        if "status" in fields:
            fields["status"] = _phases(snapshots.phase, snapshots.phase == Phase.UNKNOWN)
        fields |= _stamps(feed, snapshots.time) | ({} if streams else _facts(feed, snapshots.size))
        tables["snapshots.csv"] = encode.as_table(SNAPSHOTS, fields, snapshots.size)
    return tables


def _streams(feed: Feed) -> list[Events]:
    """One table, unless streams merge by time and cancels came with the trades: only a file of their own says so."""
    events = feed.events
    if feed.ordering in (Ordering.TIME, Ordering.PER_STREAM):
        trade = events.of(Kind.TRADE)
        trade_files = np.setdiff1d(events.source[trade], events.source[events.of(Kind.ADD)])
        second = trade | (events.of(Kind.CANCEL) & np.isin(events.source, trade_files))
        if (second & ~trade).any() and not second.all():
            return [events.take(~second), events.take(second)]
    return [events] if events.size else []


def _events_table(feed: Feed, events: Events) -> pa.Table:
    trade, status = events.of(Kind.TRADE), events.of(Kind.STATUS)
    fields = encode.event_fields(feed, events, EVENTS) | _stamps(feed, events.time) | _facts(feed, events.size)
    received = encode.clock_column(events.received, feed.instrument.date is not None)
    blank = pa.scalar(None, pa.string())
    remade = 0 if feed.ordering is Ordering.FILE else flag.CONTINUES
    fields |= {
        "received": pc.if_else(events.received != 0, received, None),
        "side": pc.if_else(trade | (events.side == Side.NONE), blank, fields["side"]),
        "aggressor": pc.if_else(trade, fields["aggressor"], blank),
        "buy_order_id": encode.blanked(events.buy_id, events.buy_id == 0),
        "sell_order_id": encode.blanked(events.sell_id, events.sell_id == 0),
        "status": _phases(events.qty * status, ~status),
        "flags": events.flags & ~np.uint16(remade),
    }
    if not feed.snapshots.size:
        fields |= encode.fact_fields(feed, EVENTS)
    return encode.as_table(EVENTS, fields, events.size)


def _phases(phase: Array, blank: Array) -> pa.Array:
    return pa.array([known.label for known in Phase]).take(encode.blanked(phase, blank))


def _stamps(feed: Feed, time: Array) -> encode.Fields:
    instrument = feed.instrument
    fields = {"symbol": as_text(instrument.symbol), "market": as_text(instrument.venue)}
    fields["time"] = encode.clock_column(time, instrument.date is not None)
    stamps = np.concatenate([feed.events.time, feed.snapshots.time])
    if instrument.date and (stamps // DAY != instrument.wall(instrument.midnight) // DAY).any():
        fields["date"] = str(instrument.date)
    return fields | ({"simulated": 1} if feed.simulated else {})


def _facts(feed: Feed, rows: int) -> encode.Fields:
    """`ordering` is always there, and marks the file as saved. The rest are left out where they say the usual."""
    instrument = feed.instrument
    gaps = " ".join(":".join(map(str, gap)) for gap in feed.gaps)
    return {
        "ordering": feed.ordering.value,
        "remainders": 1 if feed.remainders else None,
        "depth_limited": 1 if feed.depth_limited else None,
        "from_open": None if feed.from_open is None else int(feed.from_open),
        "zone": None if instrument.zone == EVENTS.zone else instrument.zone,
        "scale": None if instrument.price_scale == 10_000 else instrument.price_scale,
        "gaps": pa.array([gaps] + [None] * (rows - 1)) if gaps else None,
    }


def as_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula; reading drops it."""
    text = " ".join(text.splitlines())
    return f"'{text}" if text.lstrip(" ").startswith(("=", "+", "-", "@", "'", "\t")) else text
