"""A day's events, trades, snapshots and depth as DataFrames, in the units and time zone that users count in.

Each row has a `position`, which names its moment exactly, and says whether that moment is `degraded`.
"""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np
import pandas as pd

from tickscope.engine.align.placement import Verdict
from tickscope.engine.align.start import Start
from tickscope.engine.query.inferred import aggressor_inferred
from tickscope.engine.query.moments import Length, When
from tickscope.engine.query.sampling import Whens, sample_moments
from tickscope.engine.replay import Replay
from tickscope.language import Message
from tickscope.model import ASK, BID, MISSING, Array, Instrument, Kind, Phase, Shape, flag

MOST_LEVELS, MOST_CELLS = 2_000, 150_000_000
"""The largest depth table. That many cells take about a gigabyte."""

_BAD_LEVELS = Message(
    "levels must be a whole number from 1 to {most:,}, not {levels!r}. day.book(t) has every level.",
    "levels 必须是 1 到 {most:,} 的整数，不能是 {levels!r}。全部档位可用 day.book(t) 查看。",
)


def labels(codes: Array, enum: type[IntEnum]) -> pd.Categorical:
    """An enum's codes as its lower-case names."""
    return pd.Categorical.from_codes(codes - int(min(enum)), [member.name.lower() for member in sorted(enum)])


def sides(codes: Array) -> pd.Categorical:
    """`Side` codes as "buy", "sell" or missing."""
    return pd.Categorical.from_codes(np.array([-1, 0, 1], np.int8)[codes], ["buy", "sell"])


def optional(values: Array, absent: Array) -> pd.arrays.IntegerArray:
    """Whole numbers, missing where `absent`."""
    return pd.arrays.IntegerArray(values.astype(np.int64), absent)


def optional_sizes(instrument: Instrument, qty: Array, absent: Array) -> pd.api.extensions.ExtensionArray:
    """Sizes as users count them, missing where `absent`."""
    return (
        optional(qty, absent)
        if instrument.size_scale == 1
        else pd.arrays.FloatingArray(instrument.to_size(qty), absent)
    )


def frame(replay: Replay, time: Array, position: Array, columns: Mapping[str, object]) -> pd.DataFrame:
    """A table with the columns that all of a day's tables share. It takes the arrays over, without copying them."""
    shared = {"position": position, "degraded": replay.trust.degraded.holds(position)}
    return pd.DataFrame({"time": replay.instrument.timestamps(time), **columns, **shared}, copy=False)


def events_table(replay: Replay, rows: slice = slice(None)) -> pd.DataFrame:
    events, index = replay.events.take(rows), pd.RangeIndex(replay.events.size)[rows]
    position = replay.timeline.position_after(index.to_numpy())
    trade, status = events.of(Kind.TRADE), events.of(Kind.STATUS)
    order_id = np.where(trade, events.passive_id(), events.id)
    price = np.where(events.has(flag.MARKET | flag.OWN_BEST), 0, events.price)
    # A cancel or a market order that gives no price shows that of the level which it changed.
    unpriced = np.flatnonzero((price == 0) & (np.diff(replay.timeline.effect_end)[position - 1] > 0))
    price[unpriced] = replay.log.levels["price"][
        replay.log.effects["level"][replay.timeline.effect_end[position[unpriced] - 1]]
    ]
    snapshot = np.searchsorted(replay.snapshot_position, position)
    columns = {
        "seq": optional(events.seq, events.seq == MISSING),
        "kind": labels(events.kind, Kind),
        "side": sides(events.side),
        "price": np.where(price == 0, np.nan, replay.instrument.to_currency(price)),
        "qty": replay.instrument.to_size(np.where(status, 0, events.qty)),
        "order_id": optional(order_id, order_id == 0),
        "snapshot": optional(snapshot, snapshot == replay.snapshots.size),
        "step": np.searchsorted(replay.steps, position),
        "inferred": events.has(flag.INFERRED),
    }
    if status.any():
        columns["status"] = pd.Series(labels(events.qty * status, Phase)).where(status)
    return frame(replay, events.time, position, columns).set_axis(index)


def trades_table(replay: Replay) -> pd.DataFrame:
    rows = replay.events.trade_rows()
    trades = replay.events.take(rows)
    columns = {
        "seq": optional(trades.seq, trades.seq == MISSING),
        "price": replay.instrument.to_currency(trades.price),
        "qty": replay.instrument.to_size(trades.qty.copy()),
        "side": sides(trades.side),
        "trade_id": optional(trades.id, trades.id == 0),
        "buy_order_id": optional(trades.buy_id, trades.buy_id == 0),
        "sell_order_id": optional(trades.sell_id, trades.sell_id == 0),
        "aggressor_inferred": aggressor_inferred(replay, rows),
    }
    if (summed := trades.has(flag.SUMMED)).any():
        columns["aggregate"] = summed
    return frame(replay, trades.time, replay.timeline.position_after(rows), columns)


def snapshots_table(replay: Replay) -> pd.DataFrame:
    shown, instrument, currency = replay.snapshots, replay.instrument, replay.instrument.to_currency
    price = np.where((shown.qty > 0) & (shown.price != 0), currency(shown.price), np.nan)
    columns = {
        "phase": labels(replay.market.phases.at(shown.time), Phase),
        "shape": labels(shown.shapes(), Shape),
        "last_price": np.where(shown.last_price > 0, currency(shown.last_price), np.nan),
        "cum_volume": optional_sizes(instrument, shown.volume, shown.volume == MISSING),
        "trade_count": optional(shown.trades, shown.trades == MISSING),
        "turnover": shown.turnover.copy(),
        "bid_total": optional_sizes(instrument, shown.totals[:, BID], shown.totals[:, BID] == MISSING),
        "ask_total": optional_sizes(instrument, shown.totals[:, ASK], shown.totals[:, ASK] == MISSING),
        **_level_columns(price, instrument.to_size(shown.qty.copy()), shown.orders.copy()),
        "same_stamp": pd.Index(shown.time).duplicated(keep=False),
        "verdict": labels(replay.alignment.placements["verdict"], Verdict),
    }
    return frame(replay, shown.time, replay.snapshot_position.copy(), columns)


def depth_table(
    replay: Replay,
    levels: int,
    every: Length | None,
    at: Whens | None = None,
    before: bool = False,
    start: When | None = None,
    end: When | None = None,
) -> pd.DataFrame:
    if isinstance(levels, bool) or not isinstance(levels, int | np.integer) or not 1 <= levels <= MOST_LEVELS:
        raise ValueError(_BAD_LEVELS(most=MOST_LEVELS, levels=levels))
    moments = sample_moments(replay, every, at, before, start, end, most_rows=MOST_CELLS // (6 * int(levels) + 3))
    time, position = moments.time, moments.position
    depth = replay.depth(position, int(levels))
    columns = _level_columns(depth.price, replay.instrument.to_size(depth.qty), depth.orders)
    if replay.rebuilt and replay.alignment.start is not Start.OPEN:
        # The levels before the first unknown one are those whose prices beat its price.
        for name, side, sign in (("bid", BID, 1), ("ask", ASK, -1)):
            until = replay.trust.known_until(position, side)
            edge = replay.instrument.to_currency(replay.log.levels["price"][until])[:, None]
            whole = (until >= (side + 1) * (len(replay.log.levels) // 2) - 1)[:, None] & (depth.qty[:, side] > 0)
            known = whole | (sign * (depth.price[:, side] - edge) > 0)
            columns[f"{name}_levels_known"] = known.sum(axis=1) * (until > 0)
    columns["phase"] = labels(replay.market.phases.at(time), Phase)
    return moments.arranged(frame(replay, time, position, columns))


def _level_columns(price: Array, qty: Array, orders: Array) -> dict[str, object]:
    columns: dict[str, object] = {}
    complete = orders.min(initial=0) >= 0
    for rank in range(price.shape[2]):
        for name, side in (("bid", BID), ("ask", ASK)):
            count = orders[:, side, rank]
            columns[f"{name}_price_{rank + 1}"] = price[:, side, rank]
            columns[f"{name}_qty_{rank + 1}"] = qty[:, side, rank]
            columns[f"{name}_orders_{rank + 1}"] = count if complete else optional(count, count == MISSING)
    return columns
