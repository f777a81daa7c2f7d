"""The phases of a trading day."""

from enum import IntEnum


class Phase(IntEnum):
    UNKNOWN = 0
    PRE_OPEN = 1
    OPENING_AUCTION = 2
    PAUSE = 3
    CONTINUOUS = 4
    LUNCH = 5
    CLOSING_AUCTION = 6
    CLOSED = 7
    HALT = 8
    INTRADAY_AUCTION = 9
    """A call that interrupts continuous trading."""

    @property
    def label(self) -> str:
        """The name that users see."""
        return self.name.lower()

    @property
    def is_call(self) -> bool:
        """Whether orders gather without matching. A halt does, since it ends in an auction."""
        return self in (Phase.OPENING_AUCTION, Phase.INTRADAY_AUCTION, Phase.CLOSING_AUCTION, Phase.HALT)
