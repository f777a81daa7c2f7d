"""What a check returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from tickscope.engine import Replay
from tickscope.language import Message, Terms, Text
from tickscope.model import MISSING, Array

MOST_SYMPTOMS = 20_000
"""A check describes at most this many failures of one kind. Its counts stay exact."""


Value = int | float | str | None

SNAPSHOTS = Message("snapshots", "快照")
NO_SNAPSHOTS = Message("the data has no snapshots", "该数据没有快照")
HAPPENS_AGAIN = Message("It happens {count:,} more {count:time|times}.", "同类情况另有 {count:,} 处。")
KINDS = Terms(add="委托", trade="成交", cancel="撤单", modify="改单", status="状态", clear="清空", level="价位更新")
_NONE_COMPARED = Message("no snapshot could be compared with the rebuild", "没有可与重建结果比对的快照")
_BID_LEVEL = Message("bid {price}", "买盘 {price}")
_ASK_LEVEL = Message("ask {price}", "卖盘 {price}")


class Check(StrEnum):
    CUM_VOLUME = auto()
    LAST_PRICE = auto()
    SELL_PRESSURE = auto()
    BOOK = auto()
    AUCTION = auto()
    QUEUE = auto()
    PRIORITY = auto()
    SEQUENCE = auto()
    INTEGRITY = auto()


class Severity(StrEnum):
    ERROR = auto()
    INFO = auto()


class Sign(StrEnum):
    """What kind of thing a check saw. The value is what a finding shows as its `field`."""

    VOLUME = "volume"
    TRADE_COUNT = "trade count"
    LAST_PRICE = "last price"
    LAG = "lag"
    LEVEL_SIZE = "qty"
    LEVEL_ORDERS = "orders"
    BID_TOTAL = "bid total"
    ASK_TOTAL = "ask total"
    AUCTION_PRICE = "auction price"
    AUCTION_VOLUME = "auction volume"
    AUCTION_SURPLUS = "auction surplus"
    QUEUE = "queue"
    SKIPPED_ORDER = "order id"
    GAP = "gap"
    TIME_BACKWARDS = "time"
    REPEATED_EVENT = "repeated event"
    REPEATED_SNAPSHOT = "repeated snapshot"
    SAME_NUMBER = "same-number events"
    SAME_STAMP = "same-stamp snapshots"
    EMPTY_SNAPSHOT = "empty snapshot"
    NO_SNAPSHOTS = "no snapshots"
    LATE_ROW = "late row"
    UNKNOWN_ID = "unknown order id"
    EARLIER_ORDER = "earlier order"
    REPEATED_ID = "repeated order id"
    OVERFILL = "overfill"
    CANCEL_SIZE = "cancel size"
    BAD_SIZE = "size"
    FILL_PRICE = "fill price"
    OFF_TICK = "price off the tick"
    PAST_LIMIT = "price past the limit"
    CROSSED = "crossed book"
    STALE_LEVEL = "stale level"


SIZE_SIGNS = (
    Sign.VOLUME,
    Sign.LEVEL_SIZE,
    Sign.BID_TOTAL,
    Sign.ASK_TOTAL,
    Sign.QUEUE,
    Sign.AUCTION_VOLUME,
    Sign.AUCTION_SURPLUS,
    Sign.OVERFILL,
    Sign.CANCEL_SIZE,
    Sign.BAD_SIZE,
)
"""The signs whose `expected` and `actual` are in the model's size units."""


class Symptom(NamedTuple):
    """One thing that a check saw. Several often come from one fault, and become one finding."""

    check: Check
    sign: Sign
    message: Text
    position: int
    expected: Value = None
    """What the exchange, or its rules, say."""
    actual: Value = None
    """What the rebuild, or the row, has."""
    snapshot: int = MISSING
    event: int = MISSING
    level: int = MISSING
    order_id: int = 0
    until: int = MISSING
    """The position at which it ends, if it lasts."""
    severity: Severity = Severity.ERROR

    @property
    def shortfall(self) -> int:
        """By how much the rebuild's or the row's number is below the expected one; 0 unless both are counts."""
        return self.expected - self.actual if isinstance(self.expected, int) and isinstance(self.actual, int) else 0

    def sort_key(self) -> tuple[int, int]:
        """Sorts symptoms as they occur. Many snapshots can share one position."""
        return self.position, self.snapshot


@dataclass(frozen=True)
class Result:
    checked: int = 0
    failed: int = 0
    note: Text = ""
    """What was checked or, if nothing was, why not."""
    symptoms: list[Symptom] = field(default_factory=list)
    compared: Array | None = None
    """For a check of snapshots: which were compared, and which of those failed."""
    differing: Array | None = None
    events: Array = field(default_factory=lambda: np.empty(0, np.int64))
    """For a check of events: the rows that failed."""

    @property
    def status(self) -> str:
        return "failed" if self.failed else "passed" if self.checked else "not checked"

    @classmethod
    def of_snapshots(cls, compared: Array, differing: Array, note: Text, symptoms: Iterable[Symptom]) -> "Result":
        if not compared.any():
            return cls(note=_NONE_COMPARED)
        return cls(int(compared.sum()), int(differing.sum()), note, list(symptoms), compared, differing)


def first_rows(which: Array) -> list[int]:
    """The first rows that a mask selects, as many as a check describes."""
    return np.flatnonzero(which)[:MOST_SYMPTOMS].tolist()


def price_text(replay: Replay, price: int) -> str:
    """A price as users write it, with more decimals than the tick has only where it needs them."""
    on_tick = price % replay.market.tick == 0
    decimals = replay.market.decimals if on_tick else len(str(replay.instrument.price_scale)) - 1
    return f"{replay.instrument.to_currency(price):.{decimals}f}"


def level_text(replay: Replay, level: int) -> Message:
    """Such as "bid 10.01"."""
    row = replay.log.levels[level]
    return (_ASK_LEVEL if row["side"] else _BID_LEVEL).with_fields(price=price_text(replay, row["price"]))
