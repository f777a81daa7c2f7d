"""The queue at a price limit (封单): when it forms, and when it breaks (炸板)."""

import numpy as np
import pandas as pd

from tickscope.analysis.arguments import positive_number
from tickscope.analysis.coverage import has_book, limits_unknown, with_notes
from tickscope.analysis.flow import Term, effects_on, terms
from tickscope.analysis.steps import last_of_each, running_total, step_end
from tickscope.engine import Replay, Start, optional, optional_sizes
from tickscope.language import Message
from tickscope.model import ASK, BID, MISSING, Array, Phase
from tickscope.model.columns import count_up_to

_BAD_LIMITS = Message(
    "limits must be the lowest and the highest price allowed, not {limits!r}.",
    "limits 必须是跌停价和涨停价，不能是 {limits!r}。",
)
_A_LIMIT = Message("A limit", "涨跌停价")
_LIMITS_JUDGED = Message(
    "This data does not give its price limits, so a price that traded with no order beyond it all day is taken for "
    "one. Pass limits=(low, high), or load with prev_close=, to be sure.",
    "该数据没有给出涨跌停价，因此把有成交、且全天没有委托越过的价格当作涨跌停价。如需确认，"
    "请传入 limits=(low, high)，或在加载时指定 prev_close=。",
)
_NO_BOOK = Message(
    "This data has no book, so it cannot show a queue at a price limit.", "该数据没有订单簿，无法显示涨跌停封单。"
)
_NO_LIMITS = Message(
    "No price limits are known for this instrument. If it has any, pass limits=(low, high).",
    "该证券的涨跌停价未知。如有涨跌幅限制，请传入 limits=(low, high)。",
)
_BREAKS_UNSEEN = Message("a break between two snapshots, or what left a queue", "两个快照之间的开板，以及封单的去向")
_EXITS_UNSEEN = Message("what left a queue", "封单的去向")
_NO_ORDERS = Message("This data has no orders, so it cannot show {unseen}.", "该数据没有逐笔委托，无法显示{unseen}。")


def limits_of(replay: Replay, limits: tuple[float, float] | None) -> tuple[int, int]:
    """The argument `limits` in price units, or else the day's own; MISSING for one that is unknown."""
    if limits is None:
        return replay.market.limits or _limits_reached(replay)
    prices = [replay.instrument.to_units(positive_number(each, _A_LIMIT())) for each in np.atleast_1d(limits).tolist()]
    if len(prices) != 2 or prices[0] >= prices[1]:
        raise ValueError(_BAD_LIMITS(limits=limits))
    return prices[0], prices[1]


def _limits_reached(replay: Replay) -> tuple[int, int]:
    """Failing the true limits: the lowest and highest trade, each if no order ever stood beyond it."""
    quoted, traded = replay.log.levels["price"][np.diff(replay.log.queues.bounds) > 0], replay.tape.price
    quoted, saw_every_order = quoted[quoted > 0], not replay.has_orders or replay.alignment.start is not Start.PARTIAL
    if not (limits_unknown(replay) and saw_every_order and len(quoted) and len(traded)):
        return MISSING, MISSING
    low, high = int(traded.min()), int(traded.max())
    return (low if low <= quoted.min() else MISSING), (high if high >= quoted.max() else MISSING)


def limit_notes(replay: Replay, limits: tuple[float, float] | None) -> list[str]:
    """A sentence, if the limits had to be guessed."""
    if limits is not None or not limits_unknown(replay) or not has_book(replay):
        return []
    return [_LIMITS_JUDGED()]


def limit_queues(replay: Replay, limits: tuple[float, float] | None) -> pd.DataFrame:
    """The table of `Day.limit_queues`."""
    low, high = limits_of(replay, limits)
    if not has_book(replay):
        raise ValueError(_NO_BOOK())
    table = pd.concat([_spells(replay, BID, high), _spells(replay, ASK, low)])
    notes = limit_notes(replay, limits)
    if limits is None and not replay.market.limits and not limits_unknown(replay):
        notes.append(_NO_LIMITS())
    if not replay.has_orders:
        unseen = _EXITS_UNSEEN() if replay.rebuilt else _BREAKS_UNSEEN()
        notes.append(_NO_ORDERS(unseen=unseen))
    return with_notes(table.sort_values("position", ignore_index=True), notes)


def _spells(replay: Replay, side: int, price: int) -> pd.DataFrame:
    """A row for each time that this level filled and then emptied, or the data ended."""
    timeline, numbers = replay.timeline, effects_on(replay, side, price)
    change, after = replay.log.effects["change"][numbers], step_end(replay, timeline.position_of_effect(numbers))
    position, size = after[last_of_each(after)], np.cumsum(change)[last_of_each(after)]
    flips = np.diff((size > 0).astype(np.int8), prepend=0, append=0)
    formed, gone = position[np.flatnonzero(flips > 0)], np.flatnonzero(flips < 0)
    broke, stop = gone < len(position), np.append(position, timeline.size)[gone]
    start, end = _counts_from(replay, timeline.time_at(formed)), np.where(broke, timeline.time_at(stop), replay.span[1])
    in_call = start > timeline.time_at(formed)
    first = np.where(in_call, replay.position_at(start - 1), formed)
    counts = np.where(in_call & broke, start < end, start <= end)
    start, end, first, stop, broke = (values[counts] for values in (start, end, first, stop, broke))
    rows = np.searchsorted(position, np.column_stack([first, stop]), "right")
    peak = np.array([size[begin - 1 : finish].max() for begin, finish in rows], np.int64)

    def left_by(term: Term) -> pd.api.extensions.ExtensionArray:
        total = running_total(-change * (terms(replay)[numbers] == term))
        left = total[count_up_to(after, stop)] - total[count_up_to(after, first)]
        return optional_sizes(replay.instrument, left, np.full(len(left), not replay.has_orders))

    columns = {
        "start": replay.instrument.timestamps(start),
        "end": replay.instrument.timestamps(end).where(broke),
        "limit": pd.array(["up" if side == BID else "down"] * len(start), "str"),
        "price": np.full(len(start), replay.instrument.to_currency(price)),
        "broke": broke,
        "duration": (end - start).view("m8[ns]"),
        "peak_qty": replay.instrument.to_size(peak),
        "executed": left_by(Term.EXECUTED),
        "cancelled": left_by(Term.CANCELLED),
        "position": first,
        "end_position": optional(stop, ~broke),
        "degraded": replay.trust.degraded.overlaps(first, stop),
    }
    return pd.DataFrame(columns)


def _counts_from(replay: Replay, time: Array) -> Array:
    """From when shares that stand at a limit are a queue.

    In a call anyone may bid the limit just to go first, so those count only if they outlast it: into continuous
    trading, or past the close's last trade.
    """
    phases, never = replay.market.phases, np.iinfo(np.int64).max
    closed = replay.tape.time[-1:][phases.at(replay.tape.time[-1:]) == Phase.CLOSED]
    opens = np.concatenate([phases.start[phases.phase == Phase.CONTINUOUS], closed, [never]])
    following = opens[np.searchsorted(opens, time)]
    at_once = (phases.at(time) == Phase.CONTINUOUS) | (time >= closed.min(initial=never))
    return np.where(at_once, time, following)
