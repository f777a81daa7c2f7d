"""The trading rules that apply to one instrument on one day."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tickscope.model import Instrument


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The defaults describe a market about which nothing is known: it trades all day, and takes any order."""

    board: str = ""
    """The name of the part of the venue that these rules are for, such as "STAR"."""
    schedule: Mapping[str, str] = field(default_factory=dict)
    """The phase that starts at each time of the trading date, such as {"09:30": "continuous", "16:00": "closed"}."""
    night: Mapping[str, str] = field(default_factory=dict)
    """The same for a session that opens the trading day on the evening before, and may run past midnight."""

    tick: float | None = None
    """The price step, in currency."""
    lot: int = 1
    """The smallest buy order."""
    lot_step: int = 1
    """A buy order is a multiple of this. A seller may have an odd lot left, and so is free of both."""
    largest_order: int | None = None
    largest_market_order: int | None = None
    multiplier: float = 1
    """The money that one contract is worth for each point of its price."""
    limits: tuple[int, ...] = ()
    """The daily price limits, in percent, that this board's instruments may have; the usual one first."""
    cage: int = 0
    """How many percent through the market an order may be priced in continuous trading; 0 for any."""
    cage_ticks: int = 1
    """The cage always allows this many ticks."""
    holds_orders: bool = False
    """Whether an order outside the cage is published and held off the book, and not rejected."""
    no_cancels: tuple[tuple[str, str], ...] = ()
    """From and until what times of day no cancel is taken."""
    midpoint: bool = False
    """Whether tied auction prices give their midpoint, and not the one nearest to the last price."""

    window: tuple[int, int] | None = None
    """A snapshot stamped T shows a state that held between T + window[0] and T + window[1], in nanoseconds.

    Without a window, it shows the state after all the events of its stamp.
    """
    call_lead: int = 0
    """How much earlier the window opens in an auction."""
    feed_lot: int = 1
    """How many units the exchange's feed counts as a quantity of 1."""
    red_up: bool = False
    """Whether this market's screens show a rise in red."""

    def tick_units(self, instrument: Instrument) -> int:
        """The tick in an instrument's price units; 1 where it is not known."""
        return max(instrument.to_units(self.tick), 1) if self.tick else 1


def percent_of(price: int, percent: int, tick: int) -> int:
    """That share of a price, rounded half-up to a tick."""
    return (price * percent + 50 * tick) // (100 * tick) * tick
