"""The instructions of a scenario that was played by hand, which say more than its feed does."""

from typing import NamedTuple


class Instruction(NamedTuple):
    """An order as it was given, or any instruction that was refused.

    If nothing was published for it, an inferred status event stands in, whose `line` is the instruction's number.
    """

    time: int
    text: str
    """Such as "buy 500 at 10.02"."""
    refusal: str = ""
    """Why the exchange turned it away; empty if it did not."""
    order_id: int = 0
    side: int = 0
    qty: int = 0
    at_market: bool = False
