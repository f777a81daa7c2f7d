"""Money flow (资金流向): the value traded, by side and by the size of the order behind it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tickscope.analysis.arguments import positive_number
from tickscope.analysis.coverage import degraded_since, has_trades, notes_that_apply, with_notes
from tickscope.analysis.sweeps import find_sweeps
from tickscope.analysis.tables.bars import time_bars, without_sides
from tickscope.engine import Length, Replay, duration_of, frame
from tickscope.language import Message
from tickscope.model import MISSING, Array, Side

SIZE_CLASSES = ("small", "medium", "large", "xlarge")

_NO_IDS = Message(
    "This data does not name both orders of every trade, so the columns by whole order are missing where it does not.",
    "该数据并非每笔成交都有买卖双方的委托号，缺少委托号之处按整笔委托统计的列缺失。",
)
_NO_SIDES = Message(
    "Where this data lacks single trades and who started them, the active columns are missing.",
    "该数据没有带主动方向的逐笔成交之处，active 各列缺失。",
)

_EACH_SIZE = Message("Each of sizes", "sizes 的每一项")
_BAD_SIZES = Message(
    "sizes must be three rising amounts of currency, not {sizes!r}.",
    "sizes 必须是从小到大的三个金额，不能是 {sizes!r}。",
)


def size_bounds(sizes: Sequence[float]) -> Array:
    """Check the argument `sizes`: the values at which the medium, large and extra large classes begin."""
    bounds = np.array([positive_number(size, _EACH_SIZE()) for size in np.atleast_1d(sizes).tolist()])
    if len(bounds) != len(SIZE_CLASSES) - 1 or (np.diff(bounds) <= 0).any():
        raise ValueError(_BAD_SIZES(sizes=sizes))
    return bounds


def size_class(value: Array, bounds: Array) -> Array:
    """Which of `SIZE_CLASSES` each value is in. Rounding keeps the noise of floats from putting one below a bound."""
    return np.searchsorted(bounds, value.round(6), "right")


def whole_order_value(order_id: Array, value: Array) -> Array:
    """For each trade, all that its order traded in the day, later fills included."""
    order, _ = pd.factorize(order_id)
    return np.bincount(order, value)[order]


def arrival_value(replay: Replay) -> Array:
    """For each trade, all that its aggressor traded on arrival; 0 where there is none, as in an auction."""
    sweeps, started = find_sweeps(replay, slice(0, None)), np.flatnonzero(replay.tape.side)
    value = np.zeros(len(replay.tape.side))
    value[started] = replay.instrument.value(sweeps.average_price, sweeps.qty)[np.searchsorted(sweeps.last, started)]
    return value


def order_ids(replay: Replay, side: Side) -> Array:
    """The buy or the sell order of each print; 0 where none is named."""
    ids, event = replay.events.buy_id if side == Side.BUY else replay.events.sell_id, replay.tape.event
    return np.append(ids, 0)[np.where(event == MISSING, len(ids), event)]


def money_flow(replay: Replay, every: Length, sizes: Sequence[float]) -> pd.DataFrame:
    """The table of `Day.money_flow`, which describes the arguments."""
    bounds, (time, position, prints) = size_bounds(sizes), time_bars(replay, duration_of(every, "every"))

    def by_class(name: str, value: Array, order_value: Array, unknown: Array) -> dict[str, Array]:
        """The `value` in each bar and class; missing in the bars that are `unknown`."""
        cell = prints.bar * len(SIZE_CLASSES) + size_class(order_value, bounds)
        sums = np.bincount(cell, value, len(time) * len(SIZE_CLASSES)).reshape(-1, len(SIZE_CLASSES))
        return {f"{name}_{size}": np.where(unknown, np.nan, sums[:, k]) for k, size in enumerate(SIZE_CLASSES)}

    whole: dict[str, Array] = {}
    active: dict[str, Array] = {}
    on_arrival = arrival_value(replay)
    summed = np.bincount(prints.bar, prints.summed & (prints.qty > 0), len(time)) > 0
    unsized = summed | without_sides(replay, prints, len(time))
    for name, side in (("buy", Side.BUY), ("sell", Side.SELL)):
        ids = order_ids(replay, side)
        names_orders = bool(ids.any()) or (replay.has_orders and not has_trades(replay))
        unnamed = (np.bincount(prints.bar, (ids == 0) & (prints.qty > 0), len(time)) > 0) | (not names_orders)
        whole |= by_class(name, prints.value, whole_order_value(ids, prints.value), unnamed)
        started = np.where(prints.side == side, prints.value, 0)
        active |= by_class(f"active_{name}", started, on_arrival, unsized)
    whole["main_net"], active["active_main_net"] = _main_net(whole, ""), _main_net(active, "active_")
    table = frame(replay, time, position, whole | active)
    table["degraded"] = degraded_since(replay, position)
    lacks = {_NO_IDS: np.isnan(whole["main_net"]).any(), _NO_SIDES: np.isnan(active["active_main_net"]).any()}
    return with_notes(table, notes_that_apply(lacks), list(whole))


def _main_net(columns: dict[str, Array], prefix: str) -> Array:
    """主力净流入: what large and extra large orders bought, less what they sold."""
    bought, sold = (columns[f"{prefix}{side}_large"] + columns[f"{prefix}{side}_xlarge"] for side in ("buy", "sell"))
    return bought - sold
