"""Patterns that point to a wrong layout or rule, not to lost rows. Each stands for all that it explains."""

import numpy as np
import pandas as pd

from tickscope.checks.diagnosis.evidence import Diagnosis, Fault, new_differences
from tickscope.checks.diagnosis.incidents import Incident
from tickscope.checks.integrity import UNKNOWN_IDS
from tickscope.checks.result import MOST_SYMPTOMS, Check, Sign
from tickscope.engine import Outcome, Replay
from tickscope.language import Message, joined
from tickscope.model import Array, Kind, Phase, flag

_LEAST = 10
"""It takes this many cases to make a pattern."""
_CALLS = (Phase.OPENING_AUCTION, Phase.PAUSE, Phase.CLOSING_AUCTION, Phase.CLOSED)

_SWAPPED = Message(
    "Buys are priced as sells would be: check the layout's side codes.",
    "买单的报价像是卖单：请检查数据格式中的买卖方向代码。",
)
_FALLS_SHORT = Message(
    "{count:,} snapshots fail, and the rebuilt book keeps falling short.",
    "{count:,} 个快照不符，重建的挂单量持续偏少。",
)
_GROWS = Message(
    "{count:,} snapshots fail, and the rebuilt book keeps growing.", "{count:,} 个快照不符，重建的挂单量持续偏多。"
)
_BEFORE_THEIR_ADDS = Message(
    "Orders are filled or cancelled just before their own adds: check what orders rows within a stamp.",
    "成交或撤单排在了对应委托的前面：请检查同一时间戳内的记录按什么排序。",
)
_CANCELS_UNMATCHED = Message(
    "Cancels do not find their orders: check the layout's cancel code and order id.",
    "撤单找不到对应的委托：请检查数据格式中的撤单代码和委托号。",
)
_NO_CANCELS = Message(
    "The data has no cancels: check the layout's cancel code and order id.",
    "该数据没有撤单：请检查数据格式中的撤单代码和委托号。",
)
_TRADES_AS_ORDERS = Message(
    "Trades seem to be read as orders: check the layout's type codes.",
    "成交似乎被当成了委托：请检查数据格式中的类型代码。",
)
_FULL_SIZE = Message(
    "Check whether this layout's adds give an order's full size or only what was left after its fills.",
    "请检查这种格式的委托量是原始数量，还是即时成交后的剩余量。",
)
_WRONG_RULE = Message(
    "That points to a wrong layout or rule, not to lost rows.", "这说明数据格式或规则有误，而不是丢了记录。"
)
_UNDONE = Message(
    "{count:,} snapshots fail, yet the repairs undo one another, so the rows seem to be there. "
    "Check that the orders are stamped on the same clock as the trades.",
    "{count:,} 个快照不符，但各次修复相互抵消，记录似乎并不缺。请检查委托与成交的时间戳是否来自同一时钟。",
)
_IN_AUCTIONS = Message(
    "{inside:,} of {count:,} anomalous events fall in the auctions. Check that the files hold the auctions' orders, "
    "and how the layout marks an auction's trades.",
    "{count:,} 条异常记录中有 {inside:,} 条在集合竞价期间。请检查文件是否包含竞价委托，以及竞价成交的标记方式。",
)


def most_snapshots_fail(replay: Replay) -> bool:
    return bool(replay.alignment.mismatched.sum() > replay.alignment.compared.sum() / 2)


def spoils_day(replay: Replay, everything: Incident) -> bool:
    """Whether most snapshots fail, or time runs backwards at most turns from orders to trades or back."""
    trade = replay.events.of(Kind.TRADE)
    turns = np.count_nonzero(trade[1:] != trade[:-1])
    backwards = len(everything.of(Sign.TIME_BACKWARDS))
    return most_snapshots_fail(replay) or backwards >= min(turns / 4 + _LEAST, MOST_SYMPTOMS)


def swapped_sides(replay: Replay) -> Diagnosis | None:
    """Most snapshots fail, and far more orders stand well through the last price than well behind it."""
    events, snapshots = replay.events, replay.snapshots
    rows = np.flatnonzero(events.of(Kind.ADD) & ~events.has(flag.MARKET | flag.OWN_BEST))
    last = snapshots.last_price[np.maximum(np.searchsorted(snapshots.time, events.time[rows]) - 1, 0)]
    through = ((events.price[rows] - last) * events.side[rows])[last > 0] / replay.market.tick
    if (through > 3).sum() <= 3 * (through < -3).sum() + _LEAST:
        return None
    return Diagnosis(Fault.SIDES_SWAPPED, _SWAPPED)


def growing_difference(replay: Replay) -> Diagnosis | None:
    """Many snapshots fail, nearly always the same way, so that without repairs the book would drift ever further."""
    found, events = new_differences(replay), replay.events
    change = found["expected"] - found["actual"]
    failed = np.unique(np.cumsum(replay.alignment.compared)[found["snapshot"]])
    unknown = np.isin(replay.log.outcome, UNKNOWN_IDS)
    if len(failed) < max(_LEAST, replay.alignment.compared.sum() / 20) or abs(change.sum()) <= np.abs(change).sum() / 2:
        return None
    if failed[-1] - failed[0] < replay.alignment.compared.sum() / 2:
        return None
    lead = (_FALLS_SHORT if change.sum() > 0 else _GROWS).with_fields(count=replay.alignment.mismatched.sum())
    add, cancel, trade = events.of(Kind.ADD), events.of(Kind.CANCEL), events.of(Kind.TRADE)

    def key(rows: Array, *columns: Array) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([events.time[rows], *(values[rows] for values in columns)])

    aggressor = replay.log.outcome == Outcome.UNKNOWN_AGGRESSOR
    named = np.select([aggressor, trade], [events.aggressor_id(), events.passive_id()], events.id)
    if unknown.sum() >= _LEAST and key(unknown, named).isin(key(add, events.id)).mean() > 0.5:
        return Diagnosis(Fault.SAME_TIME_ORDER, joined([lead, _BEFORE_THEIR_ADDS]), int(np.argmax(unknown)))
    if change.sum() > 0:
        return None
    if not cancel.any() or unknown[cancel].mean() > 0.5:
        return Diagnosis(Fault.CANCELS_UNMATCHED, joined([lead, _CANCELS_UNMATCHED if cancel.any() else _NO_CANCELS]))
    # Where adds are published in full, many trades rightly have the time, price and size of one.
    mirrored = key(trade, events.price, events.qty).isin(key(add, events.price, events.qty))
    if not trade.any() or mirrored.mean() > (0.5 if replay.feed.remainders else 0.95):
        return Diagnosis(Fault.TRADES_AS_ORDERS, joined([lead, _TRADES_AS_ORDERS]))
    aggressors = key(trade & (events.side != 0), events.aggressor_id()).isin(key(add, events.id))
    if len(aggressors) and (aggressors.mean() > 0.9) == replay.feed.remainders:
        return Diagnosis(Fault.SAME_TIME_ORDER, joined([lead, _FULL_SIZE]))
    return Diagnosis(Fault.GROWING_DIFFERENCE, joined([lead, _WRONG_RULE]))


def undone_repairs(replay: Replay) -> Diagnosis | None:
    """Most snapshots fail, but no trade is lost and what one repair adds a later one takes away."""
    alignment = replay.alignment
    change = alignment.differences["expected"] - alignment.differences["actual"]
    uncounted = alignment.placements["volume_offset"][alignment.compared]
    if not alignment.repairs or alignment.mismatched.sum() < _LEAST or uncounted[-1] != uncounted[0]:
        return None
    if abs(change.sum()) >= np.abs(change).sum() / 4:
        return None
    return Diagnosis(Fault.UNKNOWN, _UNDONE.with_fields(count=alignment.mismatched.sum()))


def in_auctions(replay: Replay, incident: Incident) -> Array:
    """Which of an incident's impossible events fall in or just after a call."""
    positions = np.array([symptom.position for symptom in incident.of(Check.INTEGRITY)], np.int64)
    return np.isin(replay.market.phases.at(replay.timeline.time_at(positions)), _CALLS)


def auction_cluster(replay: Replay, everything: Incident) -> Diagnosis | None:
    """Events go wrong with many different orders in the calls, and hardly elsewhere."""
    flagged = np.array([symptom.order_id for symptom in everything.of(Check.INTEGRITY)])
    inside = flagged[in_auctions(replay, everything)]
    if len(set(inside)) < _LEAST or len(inside) < len(flagged) / 2:
        return None
    if np.isin(replay.market.phases.at(replay.events.time), _CALLS).mean() > 0.25:
        return None
    return Diagnosis(Fault.AUCTION_ANOMALIES, _IN_AUCTIONS.with_fields(inside=len(inside), count=len(flagged)))
