"""Save a day in the native layout, so that it loads back exactly."""

import filecmp
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tickscope.files import AnyPath, copy_access, move, replacing, write_atomically
from tickscope.language import Message
from tickscope.markets import venue_named, with_venue_facts
from tickscope.model import DAY, SECOND, Array, Feed, Instrument, Kind, Ordering, flag
from tickscope.readers.assemble.units import USUAL_PRICE_SCALE
from tickscope.readers.layouts.native import EVENTS, SNAPSHOTS
from tickscope.readers.reading import first_data_file
from tickscope.readers.sources.folders import UNFINISHED_SAVE, backups_among, is_clutter
from tickscope.readers.vocabulary import DEFAULT_ZONE
from tickscope.writers import spelling
from tickscope.writers.arrow import ArrowFeed, encode
from tickscope.writers.spelling import Fields

_OWN_FILE = re.compile(r"(events(-\d)?|snapshots)\.csv")

_OTHER_DATA = Message(
    "{folder} holds other market data ({other}). Save to a folder of its own.",
    "{folder} 中已有其他行情数据（{other}）。请保存到单独的文件夹。",
)
_ALREADY_THERE = Message(
    "{folder} already holds {names}. Pass overwrite=True to replace.",
    "{folder} 中已有 {names}。如需覆盖，请传入 overwrite=True。",
)


def save_native(feed: Feed, folder: AnyPath, *, overwrite: bool = False) -> Path:
    """Write `events.csv` and `snapshots.csv` to a folder, from which `load` gives the same day again.

    Different files of those names are replaced only with `overwrite=True`. A folder that holds other market data is
    refused, since loading it would mix the two.
    """
    folder = Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    present = sorted(path.name for path in folder.iterdir() if not is_clutter(path.name))
    old = [name for name in present if _OWN_FILE.fullmatch(name)]
    others = set(present) - {*old, *backups_among(present), UNFINISHED_SAVE}
    if other := first_data_file([folder / name for name in sorted(others)]):
        raise FileExistsError(_OTHER_DATA(folder=folder, other=other))
    tables = _tables(feed)
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder) as scratch:
        for name, table in tables.items():
            with replacing(Path(scratch, name)) as draft, draft.open("wb") as file:
                spelling.write_csv(table, file)
        differing = sorted(set(old) - set(filecmp.cmpfiles(scratch, folder, old, shallow=False)[0]))
        if differing and not overwrite:
            raise FileExistsError(_ALREADY_THERE(folder=folder, names=", ".join(differing)))
        _swap_in(Path(scratch), folder, tables, old)
    return folder


def _swap_in(scratch: Path, folder: Path, new: Iterable[str], old: list[str]) -> None:
    """Several files cannot be replaced in one step. A marker lies in the folder meanwhile, and `load` refuses that."""
    for name in new if old else ():
        model = folder / (name if name in old else old[0])
        copy_access(model.stat(), scratch / name)
    write_atomically(folder / UNFINISHED_SAVE, "Saving a day to this folder was cut short. Save it again.\n")
    for name in new:
        move(scratch / name, folder / name)
    for name in set(old) - set(new):
        (folder / name).unlink()
    (folder / UNFINISHED_SAVE).unlink()


def _tables(feed: Feed) -> dict[str, pa.Table]:
    encoded, streams, tables = encode(feed), _streams(feed), {}
    has_snapshots, identity = feed.snapshots.size > 0, _identity(feed)
    for number, rows in enumerate(streams, 1):
        events = feed.events.take(rows)
        fields = _event_fields(encoded, rows, feed.ordering) | identity | _facts(feed, events.size)
        fields |= {"time": _times(feed, events.time), "received": _times(feed, events.received, events.received == 0)}
        if not has_snapshots:
            fields |= spelling.price_fact_fields(encoded, EVENTS)
        name = "events.csv" if len(streams) == 1 else f"events-{number}.csv"
        tables[name] = spelling.as_table(EVENTS, fields, events.size)
    if has_snapshots:
        fields = spelling.snapshot_fields(encoded, SNAPSHOTS) | spelling.price_fact_fields(encoded, SNAPSHOTS)
        if feed.snapshots.phase.any():
            fields["status"] = encoded.tables["snapshots"]["phase"].cast(pa.string())
        fields |= identity if streams else identity | _facts(feed, feed.snapshots.size)
        fields["time"] = _times(feed, feed.snapshots.time)
        tables["snapshots.csv"] = spelling.as_table(SNAPSHOTS, fields, feed.snapshots.size)
    return tables


def _streams(feed: Feed) -> list[Array]:
    """The rows of each events file.

    There is one, unless streams merge by time and cancels came with the trades: only a file of their own says so.
    """
    events = feed.events
    if feed.ordering in (Ordering.TIME, Ordering.PER_STREAM):
        trade = events.of(Kind.TRADE)
        trade_files = np.setdiff1d(events.source[trade], events.source[events.of(Kind.ADD)])
        second = trade | (events.of(Kind.CANCEL) & np.isin(events.source, trade_files))
        if (second & ~trade).any() and not second.all():
            return [np.flatnonzero(~second), np.flatnonzero(second)]
    return [np.arange(events.size)] if events.size else []


def _event_fields(encoded: ArrowFeed, rows: Array, ordering: Ordering) -> Fields:
    events = encoded.tables["events"].take(rows)
    fields, trade = spelling.event_fields(encoded, events, EVENTS), pc.equal(events["kind"].cast(pa.string()), "trade")
    flags = events["flags"].to_numpy()
    return fields | {
        "side": pc.if_else(pc.or_(trade, events["side"].is_null()), None, fields["side"]),
        "aggressor": pc.if_else(trade, fields["aggressor"], None),
        "buy_order_id": events["buy_order_id"],
        "sell_order_id": events["sell_order_id"],
        "status": events["phase"].cast(pa.string()),
        # The engine marks the steps again, unless the reader had to.
        "flags": flags if ordering is Ordering.FILE else flags & ~flag.CONTINUES,
    }


def _times(feed: Feed, time: Array, blank: Array | None = None) -> pa.ChunkedArray:
    """On the exchange's clock; or with their UTC offsets, on a day when that clock is changed."""
    wall, dated = feed.instrument.wall(time), feed.instrument.date is not None
    stamps = spelling.clock_column(pa.chunked_array([pa.array(wall, pa.timestamp("ns"), mask=blank)]), dated)
    if not (dated and _clock_changes(feed)):
        return stamps
    # Arrow could write the offsets itself, but on Windows it may have no table of time zones.
    minutes, which = np.unique((wall - time) // (60 * SECOND), return_inverse=True)
    offsets = pa.array([f"{'-' if ahead < 0 else '+'}{abs(ahead) // 60:02}{abs(ahead) % 60:02}" for ahead in minutes])
    return pc.binary_join_element_wise(stamps.cast(pa.string()), offsets.take(which), "")


def _span(feed: Feed) -> Array:
    time = np.concatenate([feed.events.time, feed.snapshots.time])
    return np.array([time.min(), time.max()])


def _clock_changes(feed: Feed) -> bool:
    around = _span(feed) + np.array([-DAY, DAY]) // 24
    return len(set(feed.instrument.wall(around) - around)) > 1


def _identity(feed: Feed) -> Fields:
    """What every row of every file says. The date is left out where the stamps give it."""
    instrument = feed.instrument
    on_its_date = (instrument.wall(_span(feed)) // DAY == instrument.wall(instrument.midnight) // DAY).all()
    stamps_give_it = on_its_date and not _clock_changes(feed) and not venue_named(instrument.venue).day_starts
    return {
        "symbol": spelling.as_text(instrument.symbol),
        "market": spelling.as_text(instrument.venue),
        "date": str(instrument.date) if instrument.date and not stamps_give_it else None,
        "simulated": 1 if feed.simulated else None,
        "rerun": 1 if feed.rerun else None,
        "size_scale": None if instrument.size_scale == 1 else instrument.size_scale,
    }


def _facts(feed: Feed, rows: int) -> Fields:
    """`ordering` is always there, and marks the file as saved. The rest are left out where they say the usual."""
    instrument = feed.instrument
    usual = with_venue_facts(Instrument(instrument.symbol, instrument.venue, instrument.date))
    is_usual = (instrument.unit, instrument.multiplier) == (usual.unit, usual.multiplier)
    gaps = " ".join(":".join(map(str, gap)) for gap in feed.with_times(instrument.wall).gaps) if feed.gaps else ""
    return {
        "ordering": feed.ordering.value,
        "remainders": 1 if feed.remainders else None,
        "depth_limited": 1 if feed.depth_limited else None,
        "from_open": None if feed.from_open is None else int(feed.from_open),
        "zone": None if instrument.zone == DEFAULT_ZONE else instrument.zone,
        "scale": None if instrument.price_scale == USUAL_PRICE_SCALE else instrument.price_scale,
        "unit": None if is_usual else instrument.unit.value,
        "multiplier": None if is_usual else instrument.multiplier,
        "no_limit": 1 if instrument.no_limit else None,
        "gaps": pa.array([gaps] + [None] * (rows - 1)) if gaps else None,
    }
