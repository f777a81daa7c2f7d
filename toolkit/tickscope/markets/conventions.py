"""What a venue's feeds leave unsaid, because all who use them know it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """A `Layout` can override these. The defaults claim nothing."""

    remainders: bool | None = None
    """Whether an add is only what was left after the order's own fills. None where it differs from feed to feed."""
    ids_rise: bool = False
    """Whether orders are numbered as they arrive, so that a trade's aggressor has the larger id."""
    id_is_seq: bool = False
    """Whether an order's id is its own sequence number."""
    unpriced_is_market: bool = False
    """Whether an order with a price of 0 or less is a market order."""
    whole_cancels: bool = False
    """Whether a cancel always ends its order."""
    blank_in_halts: bool = False
    """Whether snapshots stop showing a book while trading is halted."""
    price_scale: int | None = None
    """The price units in one unit of currency, where no price is ever finer."""
