"""Does the rebuilt book give the auctions that the exchange indicated, and those that it ran?"""

from collections.abc import Iterator

import numpy as np

from tickscope.checks.result import Check, Result, Sign, Symptom, first_rows, price_text
from tickscope.engine import Replay, Start
from tickscope.language import Message
from tickscope.markets.wording import Size
from tickscope.model import MISSING, SECOND, Array, Phase, flag

_SIGNS = (Sign.AUCTION_PRICE, Sign.AUCTION_VOLUME, Sign.AUCTION_SURPLUS)

_NO_ORDERS = Message("the data has no orders to run an auction on", "该数据没有逐笔委托，无法重算集合竞价")
_NO_RULES = Message("this venue's auction rules are not known", "该市场的集合竞价规则未知")
_LATE_START = Message(
    "after a late start, not all the orders in an auction are known", "数据不是从开盘起的，参与集合竞价的委托不全"
)
_NO_AUCTION = Message("the data holds no auction", "该数据不含集合竞价")
_COUNTED = Message(
    "{indications:,} indications and {auctions} auctions", "{indications:,} 次虚拟撮合行情和 {auctions} 次集合竞价"
)
_TRADED = Message(
    "The auction traded {shown}, and the rebuilt book gives {ours}.",
    "集合竞价实际为{shown}，按重建的订单簿应为{ours}。",
)
_INDICATED = Message(
    "The snapshot indicates {shown}, and the rebuilt book gives {ours}.",
    "快照揭示的是{shown}，按重建的订单簿应为{ours}。",
)
_MATCH = Message("{size} at {price}{left}", "以 {price} 匹配 {size}{left}")
_NOTHING = Message("nothing", "没有匹配量")
_BUYS_LEFT = Message(" with {size} left to buy", "（买方未匹配 {size}）")
_SELLS_LEFT = Message(" with {size} left to sell", "（卖方未匹配 {size}）")


def auction(replay: Replay) -> Result:
    if not replay.has_orders:
        return Result(note=_NO_ORDERS)
    if not replay.market.rules.window:
        return Result(note=_NO_RULES)
    if replay.alignment.start is not Start.OPEN:
        return Result(note=_LATE_START)
    indicated = replay.auctions.indicated
    fields = 3 if replay.snapshots.depth > 1 else 2  # the surplus stands at the second level
    shown, rebuilt = indicated["shown"][:, :fields], indicated["rebuilt"][:, :fields]
    wrong = (shown != rebuilt).any(axis=1)
    positions, rows = indicated["position"], indicated["snapshot"]
    symptoms = [_symptom(replay, shown[i], rebuilt[i], positions[i], rows[i]) for i in first_rows(wrong)]
    ran = list(_auctions(replay))
    for position, real in ran:
        ours = replay.auctions.indication(position)[:2]
        if ours != real:
            symptoms.append(_symptom(replay, np.array(real), np.array(ours), position, MISSING))
    if not len(indicated) + len(ran):
        return Result(note=_NO_AUCTION)
    compared, differing = np.zeros((2, replay.snapshots.size), bool)
    compared[rows], differing[rows] = True, wrong
    failed = int(wrong.sum()) + sum(symptom.snapshot == MISSING for symptom in symptoms)
    note = _COUNTED.with_fields(indications=len(indicated), auctions=len(ran))
    return Result(len(indicated) + len(ran), failed, note, symptoms, compared, differing)


def _auctions(replay: Replay) -> Iterator[tuple[int, tuple[int, int]]]:
    """For each call that ended within the data: the position just before it cleared, and its price and volume."""
    tape, phases = replay.tape, replay.market.phases
    unsided = np.flatnonzero((tape.side == 0) & ~replay.events.has(flag.TAPE_ONLY)[tape.event])
    last_time = max(replay.span[1], replay.snapshots.time.max(initial=0))
    shown_after = replay.snapshots.time[replay.alignment.compared].max(initial=0)
    for start, end in phases.spans(*(phase for phase in Phase if phase.is_call)):
        if end > last_time:
            continue
        trading_next = phases.at(end) == Phase.CONTINUOUS
        # Before a break, the auction's trades can be stamped minutes late.
        after = end + (SECOND if trading_next else 240 * SECOND)
        prints = unsided[(tape.time[unsided] >= end - SECOND) & (tape.time[unsided] < after)]
        if len(prints):
            # Trades that follow one another at one price are one auction.
            run = (tape.price[prints] == tape.price[prints[0]]) & (prints - prints[0] == np.arange(len(prints)))
            run &= (tape.time[prints] == tape.time[prints[0]]) | ~trading_next
            yield int(tape.position[prints[0]]) - 1, (int(tape.price[prints[0]]), int(tape.qty[prints[run]].sum()))
        elif not trading_next and phases.at(start) != Phase.HALT and (after <= last_time or shown_after >= end):
            yield int(replay.position_at(end)), (0, 0)


def _symptom(replay: Replay, shown: Array, ours: Array, position: int, k: int) -> Symptom:
    """Compares a price, a volume and perhaps a surplus. Snapshot `k` is MISSING for the auction's real trades."""

    def text(values: Array) -> Message:
        price, volume, surplus = [*values.tolist(), 0][:3]
        left = (_BUYS_LEFT if surplus > 0 else _SELLS_LEFT).with_fields(size=Size(replay.instrument, abs(surplus)))
        match = _MATCH.with_fields(size=Size(replay.instrument, volume), price=price_text(replay, price))
        return match.with_fields(left=left if surplus else "") if volume else _NOTHING

    field = int(np.argmax(shown != ours))
    expected, actual = (int(v[field]) if field else replay.instrument.to_currency(int(v[0])) for v in (shown, ours))
    message = (_TRADED if k == MISSING else _INDICATED).with_fields(shown=text(shown), ours=text(ours))
    return Symptom(Check.AUCTION, _SIGNS[field], message, int(position), expected, actual, snapshot=int(k))
