"""An anatomy, an order's story and a ghost order as HTML: a heading, sentences and small tables."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from tickscope.analysis import Anatomy, OrderStory, WhatIf, length_text, price_text, time_text, words_for
from tickscope.engine import Replay
from tickscope.views.pages import render

_TEMPLATE = "research/result.html"
_FIRST_ROWS, _LAST_ROWS = 8, 3


class TextTable(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]


def anatomy_text(replay: Replay, found: Anatomy) -> str:
    """The heading and the sentences."""
    kind = "Dive" if found.direction == "down" else "Spike"
    return render(
        _TEMPLATE,
        title=f"{kind} from {time_text(found.start)} to {time_text(found.trough)}",
        badges={"simulated": replay.feed.simulated, "degraded": found.degraded},
        sentences=found.sentences,
        unknown=found.unknown,
    )


def anatomy_tables(replay: Replay, found: Anatomy) -> str:
    """The sweeps, and beside them the signs and the recovery."""
    return render(_TEMPLATE, tables=[[_sweeps(replay, found)], [_signs(found), _recovery(replay, found)]])


def order_html(replay: Replay, story: OrderStory) -> str:
    """An order's story and its events."""
    events = story.events.assign(event=story.events["event"].mask(story.events["aggressive"], "fill, as aggressor"))
    table = _table("Events", events, time=_clock, event=str, price=_price(replay), qty=size_text, against=str)
    return render(
        _TEMPLATE,
        title=f"Order {story.order_id}",
        badges={"simulated": replay.feed.simulated, "inferred": story.inferred, "degraded": story.degraded},
        sentences=story.sentences,
        tables=[[table], [_queue(story.queue)]],
    )


def what_if_html(replay: Replay, ghost: WhatIf) -> str:
    """A ghost order's fate, its fills and its markout."""
    fills = ghost.fills.assign(how=ghost.fills["aggressive"].map({True: "sweep", False: "resting"}))
    gain = f"{{:+.{replay.market.decimals + 2}f}}".format
    return render(
        _TEMPLATE,
        title="Ghost order",
        badges={"simulated": replay.feed.simulated, "estimate": not ghost.exact, "degraded": ghost.degraded},
        sentences=ghost.sentences,
        tables=[
            [_table("Fills", fills, time=_clock, how=str, price=_price(replay), qty=size_text)],
            [_queue(ghost.queue)],
            [_table("Markout", ghost.markout.reset_index(), horizon=str, per_share=gain, bps="{:+.1f}".format)],
        ],
    )


def _sweeps(replay: Replay, found: Anatomy) -> TextTable:
    orders, prices = [], []
    for sweep in found.sweeps.itertuples():
        orders.append(order_name(sweep.order_id, sweep.inferred))
        first, last = price_text(replay, sweep.first_price), price_text(replay, sweep.last_price)
        prices.append(first if first == last else f"{first} to {last}")
    title = f"Largest {words_for(found.direction == 'down').sell} orders"
    sweeps = found.sweeps.assign(order=orders, prices=prices)
    return _table(title, sweeps, time=_clock, order=str, qty=size_text, share="{:.1%}".format, levels=str, prices=str)


def _signs(found: Anatomy) -> TextTable:
    signs = found.signs.reset_index()
    signs["start"] = [
        "cannot be shown" if pd.isna(sign.seen) else time_text(sign.time) if sign.seen else "no burst"
        for sign in signs.itertuples()
    ]
    return _table(
        "What came first", signs, sign=str, start=str, end=time_text, qty=size_text, times_usual="{:.1f}×".format
    )


def _recovery(replay: Replay, found: Anatomy) -> TextTable:
    rows = []
    for measure, row in found.recovery[found.recovery["recovered"].notna()].iterrows():
        write = size_text if measure == "depth" else _price(replay)
        values = ["" if pd.isna(value) else write(value) for value in row[["before", "at_trough", "after"]]]
        rows.append([measure, *values, "not yet" if pd.isna(row["took"]) else length_text(row["took"])])
    return TextTable("Recovery", ["measure", "before", "at trough", "after", "back in"], rows)


def _queue(queue: pd.DataFrame) -> TextTable:
    moved = queue[~queue.duplicated(["price", "remaining", "ahead"])]
    return _table("Place in the queue", moved, time=_clock, ahead=size_text, remaining=size_text)


def _table(title: str, table: pd.DataFrame, **writers: Callable[[Any], str]) -> TextTable:
    """The columns that `writers` names, each written by its function. The middle of a long table is left out."""
    left_out = len(table) - _FIRST_ROWS - _LAST_ROWS
    shown = pd.concat([table.head(_FIRST_ROWS), table.tail(_LAST_ROWS)]) if left_out > 1 else table
    rows = [
        ["" if pd.isna(value) else write(value) for value, write in zip(row, writers.values(), strict=True)]
        for row in shown[list(writers)].itertuples(index=False)
    ]
    if left_out > 1:
        rows.insert(_FIRST_ROWS, [f"{left_out:,} more"])
    return TextTable(title, [name.replace("_", " ") for name in writers], rows)


def order_name(order_id: object, inferred: bool) -> str:
    """Empty for an order without an id that was not inferred."""
    name = "" if pd.isna(order_id) else str(order_id)
    return f"{name} (inferred)".strip() if inferred else name


def size_text(size: float) -> str:
    """A size that is already in the user's units, with its fraction if it has one."""
    return f"{size:,.8f}".rstrip("0").rstrip(".") if size % 1 else f"{int(size):,}"


def _price(replay: Replay) -> Callable[[float], str]:
    return lambda price: price_text(replay, price)


def _clock(time: pd.Timestamp) -> str:
    return time.strftime("%H:%M:%S.%f")[:-3]
