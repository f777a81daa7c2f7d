"""Large orders that were mostly cancelled: soon after they came near the touch, or in the opening auction."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.analysis.flow import Term, ids_of, terms
from tickscope.analysis.patterns.candidate import SIDES, Candidate, Thresholds, written_price, written_size
from tickscope.analysis.steps import step_end, step_start
from tickscope.analysis.text import length_text
from tickscope.engine import ANONYMOUS, OFF_BOOK, Replay, duration_of
from tickscope.language import Message
from tickscope.model import BID, Phase

_QUICK = Message(
    "A {side} order for {size} at {price} joined level {rank}, as {share:.0%} of the best {levels}. {cancelled} of it "
    "had been cancelled {length} later.",
    "{size}的{side}单挂在第 {rank} 档（{price}），占同侧前 {levels} 档的 {share:.0%}，{length}后撤单 {cancelled}。",
)
_AUCTION = Message(
    "A {side} order for {size} at {price} was {share:.0%} of its side of the auction. The indicative price was "
    "{with_it} with it and {without} without. {cancelled} of it had been cancelled {length} later.",
    "集合竞价中 {size}的{side}单（{price}）占同侧申报量的 {share:.0%}；有该委托时虚拟参考价为 {with_it}，"
    "没有时为 {without}。{length}后撤单 {cancelled}。",
)
_NO_CROSS = Message("none", "无")


class Withdrawal(NamedTuple):
    """An order from when it came to rest until its last cancel."""

    order_id: int
    side: int
    price: int
    qty: int
    """What came to rest."""
    executed: int
    cancelled: int
    position: int
    end_position: int
    length: int

    def candidate(self, replay: Replay, sentence: Message, share: float, move: float = np.nan) -> Candidate:
        evidence = sentence(
            side=SIDES[self.side],
            size=written_size(replay, self.qty),
            price=written_price(replay, self.price),
            share=share,
            cancelled=written_size(replay, self.cancelled),
            length=length_text(pd.Timedelta(self.length)),
        )
        facts = {name: value for name, value in self._asdict().items() if name != "length"}
        return Candidate(**facts, evidence=evidence, share=share, move=move)  # type: ignore[arg-type]


def quick_cancels(replay: Replay, thresholds: Thresholds) -> Iterator[Candidate]:
    within, levels = duration_of(thresholds.within, "within"), int(thresholds.levels)
    orders = [each for each in _withdrawals(replay, thresholds, Phase.CONTINUOUS) if each.length <= within]
    depth = replay.depth(np.array([order.position for order in orders], np.int64), levels)
    for order, prices, sizes in zip(orders, depth.price, depth.qty, strict=True):
        at_level = np.flatnonzero(prices[order.side] == replay.instrument.to_currency(order.price))
        if len(at_level) and (share := order.qty / sizes[order.side].sum()) >= thresholds.share:
            yield order.candidate(replay, _QUICK.with_fields(rank=at_level[0] + 1, levels=levels), share)


def auction_cancels(replay: Replay, thresholds: Thresholds) -> Iterator[Candidate]:
    for order in _withdrawals(replay, thresholds, Phase.OPENING_AUCTION):
        levels = replay.ladder(order.position).levels
        share = order.qty / levels["qty"][levels["side"] == order.side].sum()
        if share < thresholds.share:
            continue
        # The order shows its effect as it comes and as it goes. Where nothing crosses, the previous close stands in.
        close, sign = replay.auctions.reference_price(order.position), 1 if order.side == BID else -1
        before_it_came, before_it_left = step_start(replay, np.array([order.position, order.end_position]))
        pairs = [
            [replay.auctions.indication(int(position)).price for position in pair]
            for pair in ((order.position, before_it_came), (before_it_left, order.end_position))
        ]
        shifts = [(ours / (theirs or close) - 1, ours, theirs) for ours, theirs in pairs if ours and (theirs or close)]
        move, with_it, without = max(shifts, key=lambda shift: sign * shift[0], default=(0, 0, 0))
        from_close = with_it / close - 1 if close else 0
        if sign * move > 0 and round(max(sign * move, sign * from_close), 9) >= thresholds.move:
            otherwise = written_price(replay, without) if without else _NO_CROSS
            sentence = _AUCTION.with_fields(with_it=written_price(replay, with_it), without=otherwise)
            yield order.candidate(replay, sentence, share, move)


def _withdrawals(replay: Replay, thresholds: Thresholds, phase: Phase) -> list[Withdrawal]:
    """The large orders that came to rest in a phase and were mostly cancelled before it ended, in order of arrival."""
    log, timeline, phases = replay.log, replay.timeline, replay.market.phases
    named = np.flatnonzero(log.effects["order"] != ANONYMOUS)
    owner, change, term = log.effects["order"][named], log.effects["change"][named], terms(replay)[named]
    rested, executed, cancelled = (
        np.abs(np.bincount(owner, change * (term == each), len(log.order_event))).astype(np.int64)
        for each in (Term.ADDED, Term.EXECUTED, Term.CANCELLED)
    )
    first, last_cancel = np.full(len(rested), len(log.effects)), np.zeros(len(rested), np.int64)
    np.minimum.at(first, owner, named)
    np.maximum.at(last_cancel, owner[term == Term.CANCELLED], named[term == Term.CANCELLED])
    side, price = (log.levels[name][log.order_level] for name in ("side", "price"))
    mostly_cancelled = (cancelled > 0) & (cancelled >= thresholds.cancelled * rested)
    order = np.flatnonzero(mostly_cancelled & (side != OFF_BOOK) & thresholds.is_large(replay, price, rested))
    came, left = (step_end(replay, timeline.position_of_effect(effect[order])) for effect in (first, last_cancel))
    start, end = timeline.time_at(came), timeline.time_at(left)
    in_phase = (phases.at(start) == phase) & (phases.index_at(start) == phases.index_at(end))
    facts = (values[order] for values in (side, price, rested, executed, cancelled))
    rows = np.column_stack([ids_of(replay, order), *facts, came, left, end - start])
    return [Withdrawal(*row) for row in rows[in_phase].tolist()]
