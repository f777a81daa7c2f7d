"""A trading day: the clock, its phases, and the auctions and snapshots that fall due as it moves."""

import datetime as dt
from dataclasses import replace

from tickscope.exchange.book import BUY, SELL
from tickscope.exchange.journal import STATUS
from tickscope.exchange.matching import Matcher
from tickscope.exchange.snapshot_publisher import SnapshotPublisher
from tickscope.language import Message
from tickscope.markets import price_limits, rules_for, schedule_of, venue_of
from tickscope.markets.admission import Admission
from tickscope.model import DAY, Instrument, Phase

DATE = dt.date(2024, 3, 1)
SYMBOLS = {"shanghai": "609999", "shenzhen": "009999"}
"""Main-board codes that no company has."""

_BAD_SYMBOL = Message(
    'symbol must be a six-digit A-share code, such as "609999" (Shanghai), "009999" (Shenzhen), "309999" (ChiNext) '
    'or "159999" (a fund), not {symbol!r}',
    'symbol 必须是六位 A 股代码，如 "609999"（沪市）、"009999"（深市）、"309999"（创业板）或 "159999"（基金），'
    "不能是 {symbol!r}",
)
_BAD_DATE = Message(
    'date must be a date such as "2024-03-01", not {date!r}', 'date 必须是 "2024-03-01" 这样的日期，不能是 {date!r}'
)
_BAD_CLOSE = Message(
    "prev_close must be a price in ticks of {tick}, not {prev_close!r}",
    "prev_close 必须是 {tick} 的正整数倍，不能是 {prev_close!r}",
)


def listing(symbol: str, date: dt.date | str, prev_close: float) -> Instrument:
    """The instrument that a user names, with its price limits."""
    if not isinstance(symbol, str) or not venue_of(symbol):
        raise ValueError(_BAD_SYMBOL(symbol=symbol))
    try:
        day = dt.datetime.fromisoformat(str(date)).date()
    except ValueError:
        raise ValueError(_BAD_DATE(date=date)) from None
    instrument = Instrument(symbol, venue_of(symbol), day)
    tick = rules_for(instrument).tick_units(instrument)
    if not 0 < prev_close < 1e6 or instrument.to_units(prev_close) % tick:
        raise ValueError(_BAD_CLOSE(tick=instrument.to_currency(tick), prev_close=prev_close))
    instrument = replace(instrument, prev_close=instrument.to_units(prev_close))
    low, high = price_limits(instrument) or (None, None)
    return replace(instrument, limit_down=low, limit_up=high)


class Session:
    """Runs a matcher by the venue's schedule."""

    def __init__(self, instrument: Instrument, seed: int = 0) -> None:
        self.instrument, self.rules = instrument, rules_for(instrument)
        self.matcher = Matcher(instrument, self.rules)
        self.matcher.now = instrument.midnight
        self.snapshot_publisher = SnapshotPublisher(self.matcher, seed)
        self.scheduled = Phase.PRE_OPEN
        self.interruption: Phase | None = None
        """The halt or unscheduled call that stands in for continuous trading."""
        self.schedule = [(int(start), Phase(phase)) for start, phase in zip(*schedule_of(instrument), strict=True)]
        self.limits = price_limits(instrument)
        self._phases_to_come = [*self.schedule[1:], (instrument.midnight + DAY, Phase.CLOSED)]
        self._next_due = instrument.midnight
        """When the next phase change or snapshot falls due."""

    @property
    def phase(self) -> Phase:
        return self.interruption if self.interruption and self.scheduled == Phase.CONTINUOUS else self.scheduled

    @property
    def next_change(self) -> int:
        """When the next scheduled phase starts."""
        return self._phases_to_come[0][0]

    def admission(self) -> Admission:
        """The market as an instruction would find it now."""
        matcher = self.matcher
        quotes = matcher.sides[BUY].best, matcher.sides[SELL].best, matcher.reference_price
        return Admission(self.instrument, self.rules, self.limits, matcher.now, self.phase, *quotes)

    def advance(self, time: int) -> None:
        """Move the clock on, within the day, and do all that falls due on the way."""
        while time >= self._next_due:
            if self.next_change <= min(time, self.snapshot_publisher.due):
                self.matcher.now, phase = self._phases_to_come.pop(0)
                self._begin(phase)
            elif self.snapshot_publisher.due <= time:
                self.snapshot_publisher.take(self.phase)
            self._next_due = min(self.next_change, self.snapshot_publisher.due)
        self.matcher.now = time

    def interrupt(self, phase: Phase) -> None:
        """Stop continuous trading, and gather orders until `resume`."""
        self.interruption = phase
        self._announce(phase)
        self.matcher.start_call()

    def resume(self, phase: Phase = Phase.CONTINUOUS) -> None:
        """End an interruption with an auction, unless its orders go on into the closing one."""
        self.interruption = None
        if not phase.is_call:
            self.matcher.uncross()
        self._announce(phase)

    def _begin(self, phase: Phase) -> None:
        if self.interruption and phase in (Phase.CLOSING_AUCTION, Phase.CLOSED):
            self.resume(phase)
        elif phase.is_call:
            self.matcher.start_call()
        elif self.scheduled.is_call:
            self.matcher.uncross()
        self.scheduled = phase
        self.snapshot_publisher.restart(self.matcher.now)

    def _announce(self, phase: Phase) -> None:
        self.matcher.record(STATUS, 0, 0, 0, phase, 0)

    def price_text(self, units: int) -> str:
        decimals = 2 if self.matcher.tick * 100 >= self.instrument.price_scale else 3
        return f"{self.instrument.to_currency(units):.{decimals}f}"
