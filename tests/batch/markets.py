"""Whole-market files: a few simulated Shenzhen days, copied under many symbols and renumbered as whole channels."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa

import tickscope
from data_samples.vendors import vendor_tables, write_csv
from tickscope.model import Events, Kind

ORDERS, TRADES, SNAPSHOTS = "simulated_mdl_6_33_0.csv", "simulated_mdl_6_36_0.csv", "simulated_mdl_6_28_0.csv"
_ROWS_AT_ONCE = 500_000


@cache
def small_feeds():
    """A dive and a calm day of about 1,500 events each."""
    return [tickscope.simulate(name, 1500, 1, style="shenzhen").replay.feed for name in ("dive", "calm")]


def small_market(folder, copies=2):
    """Odd symbols from 000001 dive and even ones are calm. Two in turn are on channel 2011, and two on 2012."""
    return write_market(small_feeds(), folder, copies)


def write_market(feeds, folder, copies, channels=2):
    """DataYes files of `copies` times as many symbols as feeds, all mixed in time order. Name the folder by a date."""
    folder.mkdir(parents=True)
    symbols = pa.array([f"{number + 1:06}" for number in range(copies * len(feeds))])
    events, owner = _merged(feeds)
    with ExitStack() as stack:
        files = {}

        def append(name, table, symbol, **columns):
            if first := name not in files:
                files[name] = stack.enter_context((folder / f"simulated_{name}").open("xb"))
            for column, values in {"SecurityID": symbols.take(symbol), **columns}.items():
                table = table.set_column(table.column_names.index(column), column, pa.array(values))
            write_csv(table, files[name], first)

        for rows, copy in _copied(events.size, copies):
            some = events.take(rows)

            def spread(number, copy=copy):
                return np.where(number > 0, (number - 1) * (copies // channels) + copy // channels + 1, 0)

            some = some.replace(**{name: spread(getattr(some, name)) for name in ("seq", "id", "buy_id", "sell_id")})
            feed = replace(feeds[0], events=some, snapshots=feeds[0].snapshots.take(slice(0)))
            for name, table in vendor_tables(feed, "datayes").items():
                ours = some.of(Kind.ADD) == (name in ORDERS)
                append(name, table, (copy * len(feeds) + owner[rows])[ours], ChannelNo=2011 + copy[ours] % channels)

        shown = [vendor_tables(replace(feed, events=Events.build()), "datayes") for feed in feeds]
        for name in shown[0]:
            table = pa.concat_tables([tables[name] for tables in shown])
            owner = np.repeat(np.arange(len(feeds)), [len(tables[name]) for tables in shown])
            order = np.argsort(table["UpdateTime" if name in SNAPSHOTS else "DataTimeStamp"].to_numpy(), kind="stable")
            for rows, copy in _copied(len(table), copies, _ROWS_AT_ONCE // 5):
                append(name, table.take(order[rows]), copy * len(feeds) + owner[order[rows]])
    return folder


def _copied(size, copies, at_once=_ROWS_AT_ONCE):
    for start in range(0, size * copies, at_once):
        yield np.divmod(np.arange(start, min(start + at_once, size * copies)), copies)


def _merged(feeds):
    """The feeds' events in time order, numbered from 1, and the feed that each came from."""
    streams = [feed.events.take(~feed.events.of(Kind.STATUS)) for feed in feeds]
    order = np.argsort(np.concatenate([events.time for events in streams]), kind="stable")
    owner = np.repeat(np.arange(len(feeds)), [events.size for events in streams])
    rank, renumbered = np.argsort(order) + 1, []
    for index, events in enumerate(streams):
        number = np.zeros(events.seq.max() + 1, np.int64)
        number[events.seq] = rank[owner == index]
        renumbered.append(events.replace(**{n: number[getattr(events, n)] for n in ("seq", "id", "buy_id", "sell_id")}))
    return Events.concat(renumbered).take(order), owner[order]


def edit_lines(path, change):
    """`change` takes the list of lines, the header first, and alters it."""
    lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
    change(lines)
    path.write_text("".join(lines), encoding="utf-8")


def contents(folder):
    """Every file under a folder, with its bytes."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
