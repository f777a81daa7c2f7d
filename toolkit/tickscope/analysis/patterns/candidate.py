"""What every pattern's finder takes and gives."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from tickscope.analysis.arguments import Number, positive_number, whole_number
from tickscope.analysis.text import amount_text, price_text
from tickscope.engine import Length, Replay, duration_of
from tickscope.language import Message
from tickscope.model import ASK, BID, Array

SIDES = {BID: Message("buy", "买"), ASK: Message("sell", "卖")}
_NOT_A_FRACTION = Message(
    "{name} must be a fraction from 0 to 1, such as 0.3 for 30%, not {value!r}.",
    "{name} 必须是 0 到 1 之间的比例（如 0.3 表示 30%），不能是 {value!r}。",
)


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """The arguments of `Day.patterns`, which describes them."""

    large: float
    large_value: float
    levels: int
    share: float
    cancelled: float
    within: Length
    move: float
    run: int
    gap: Length
    alike: float
    surge: float

    def __post_init__(self) -> None:
        for name in ("large", "large_value", "surge"):
            positive_number(getattr(self, name), name)
        for name in ("share", "cancelled", "move", "alike"):
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, Number) or not 0 <= value <= 1:
                raise ValueError(_NOT_A_FRACTION(name=name, value=value))
        for name in ("within", "gap"):
            duration_of(getattr(self, name), name)
        whole_number(self.levels, "levels")
        whole_number(self.run, "run", least=2)

    def is_large(self, replay: Replay, price: Array, qty: Array) -> Array:
        """Which sizes are large, in shares or in money."""
        instrument = replay.instrument
        return (instrument.to_size(qty) >= self.large) | (instrument.value(price, qty).round(4) >= self.large_value)


class Candidate(NamedTuple):
    """One row of the table. Prices and sizes are the model's integers."""

    position: int
    end_position: int
    side: int
    price: float
    qty: int
    executed: int
    cancelled: int
    evidence: str
    order_id: int = 0
    orders: int = 1
    share: float = math.nan
    move: float = math.nan


def written_size(replay: Replay, qty: int) -> str:
    return amount_text(replay, replay.instrument.to_size(qty))


def written_price(replay: Replay, price: int) -> str:
    return price_text(replay, replay.instrument.to_currency(price))
