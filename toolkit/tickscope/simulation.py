"""Days that no market had: scenarios played by hand, and whole simulated days."""

import datetime as dt

from tickscope.day import Day
from tickscope.exchange import ManualExchange, Scenario, Style, simulate_feed
from tickscope.exchange.session import DATE


class Exchange(ManualExchange):
    """A matching engine to drive by hand. Each instruction returns a receipt of what it did.

        exchange = tickscope.Exchange()
        exchange.limit("sell", 10.02, 300)
        exchange.market("buy", 100)
        exchange.day().player()

    `symbol` and `date` choose the rules: "609999" is Shanghai's main board, "009999" Shenzhen's, "309999" ChiNext and
    "159999" a fund. The daily limits follow from `prev_close`. An order that breaks a rule is rejected with the reason,
    which the day and its player show too.
    """

    def day(self, style: Style | None = None) -> Day:
        """The scenario so far as a day to play and check, rebuilt from what the exchange published.

        `style` is "shanghai" (fills first, then only the remainder) or "shenzhen" (the whole order, then its fills);
        by default the symbol's own.
        """
        return Day(self.feed(style))


def simulate(
    scenario: Scenario = "dive",
    events: int = 120_000,
    seed: int = 0,
    *,
    style: Style | None = None,
    symbol: str | None = None,
    date: dt.date | str = DATE,
    prev_close: float = 30.0,
) -> Day:
    """A simulated day of about `events` events, with both auctions. A seed gives the same day on any machine.

    `scenario` is "calm", "dive" (a fall of about 4% from 10:30, and a recovery) or "limit-down" (a slide to the limit,
    whose queue forms, breaks and forms again). `style` is the feed's, "shanghai" or "shenzhen". `symbol` and `date`
    choose the market's rules, as for `Exchange`; by default the style and the symbol follow each other.
    """
    return Day(simulate_feed(scenario, events, seed, style, symbol, date, prev_close))
