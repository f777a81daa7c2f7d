"""What only a feed of level updates can show: gaps in its update ids, and levels whose delete was lost."""

from collections.abc import Iterator

import numpy as np

from tickscope.checks.result import Check, Sign, Symptom, first_rows, price_text
from tickscope.engine import Cause, Outcome, Replay
from tickscope.language import Message
from tickscope.model import BID, Kind

_GAP = Message("Update ids {first} to {last} are missing.", "缺少更新号 {first} 至 {last}。")
_ONE_MISSING = Message("Update id {first} is missing.", "缺少更新号 {first}。")
_STALE_BID = Message(
    "A new offer crossed the bid of {size} at {price}, which the feed never deleted. The replay removed it.",
    "新的卖盘与 {price} 上数量为 {size} 的买盘交叉，而数据从未删除该档。回放已将其移除。",
)
_STALE_ASK = Message(
    "A new bid crossed the offer of {size} at {price}, which the feed never deleted. The replay removed it.",
    "新的买盘与 {price} 上数量为 {size} 的卖盘交叉，而数据从未删除该档。回放已将其移除。",
)


def is_level_feed(replay: Replay) -> bool:
    return not replay.has_orders and bool(replay.events.of(Kind.LEVEL).any())


def update_gaps(replay: Replay) -> Iterator[Symptom]:
    """Unlike a channel's numbers, update ids are the symbol's own, so each gap is a loss."""
    for gap in replay.feed.gaps:
        start, until = replay.position_at(np.array([gap.start, gap.end])).tolist()
        message = (_GAP if gap.last > gap.first else _ONE_MISSING).with_fields(first=gap.first, last=gap.last)
        yield Symptom(Check.SEQUENCE, Sign.GAP, message, start, gap.first, gap.last + 1, until=until)


def stale_levels(replay: Replay) -> Iterator[Symptom]:
    """One for each message that crossed older levels. It names the first of them."""
    timeline = replay.timeline
    for event in first_rows(replay.log.outcome == int(Outcome.UNCROSSED)):
        position = int(timeline.position_after(event))
        effects = replay.log.effects[timeline.effect_end[position - 1] : timeline.effect_end[position]]
        removed = effects[effects["cause"] == Cause.REPAIR][0]
        level, size = int(removed["level"]), replay.instrument.size_text(-removed["change"])
        row = replay.log.levels[level]
        message = _STALE_BID if row["side"] == BID else _STALE_ASK
        message = message.with_fields(size=size, price=price_text(replay, row["price"]))
        yield Symptom(Check.INTEGRITY, Sign.STALE_LEVEL, message, position, event=event, level=level)
