"""A strategy's view of the market, and the loop that calls it."""

from itertools import islice, takewhile

import pandas as pd

from tickscope.engine import duration_of
from tickscope.exchange.book import BUY, SELL
from tickscope.language import Message
from tickscope.markets import Phases
from tickscope.model import Phase
from tickscope.rerun.arguments import checked_order
from tickscope.rerun.broker import Broker, Fill, OwnOrder, SideName
from tickscope.rerun.run import Run

_OPEN = set(Phase) - {Phase.PRE_OPEN, Phase.PAUSE, Phase.LUNCH, Phase.CLOSED}
_MOST_CALLS = 20_000_000
_MOST_AT_ONCE = 100_000

_NO_STRATEGY = Message(
    "strategy must be an object with a method on_timer(market) or on_step(market), not {given!r}.",
    "strategy 必须是带有 on_timer(market) 或 on_step(market) 方法的对象，而不是 {given!r}。",
)
_TOO_OFTEN = Message(
    "That timer would fire {count:,} times, and the limit is {most:,}. Use a longer `every`, or on_step.",
    "该定时器将触发 {count:,} 次，上限为 {most:,} 次。请加长 `every`，或改用 on_step。",
)
_NOT_OWN = Message("{given!r} is not an order of this strategy.", "{given!r} 不是本策略的委托。")
_ENDLESS = Message(
    "At {time} the strategy keeps answering its own fills with new orders, so the clock cannot move. Give a latency.",
    "策略在 {time} 不断以新委托回应自己的成交，时钟无法前进。请设置 latency。",
)


class Market:
    """What a strategy sees, and how it trades. It shows the rerun's own book as it is now, one's own orders included.

    What is sent reaches the exchange after the rerun's `latency`. Prices are in currency, and None where there is none.
    """

    def __init__(self, broker: Broker) -> None:
        self._broker, self._matcher, self._instrument = broker, broker.matcher, broker.instrument
        self._bids, self._asks = broker.matcher.sides[BUY], broker.matcher.sides[SELL]
        self._scale = broker.instrument.price_scale
        self.tick: float = broker.matcher.tick / self._scale
        """The price step."""

    @property
    def time(self) -> pd.Timestamp:
        """Now, on the exchange's clock."""
        return self._instrument.timestamp(self._matcher.now)

    @property
    def phase(self) -> str:
        """Such as "opening_auction" or "continuous". In an auction the book may be crossed."""
        return self._broker.phase.label

    @property
    def best_bid(self) -> float | None:
        """The highest price bid."""
        return self._bids.best / self._scale or None

    @property
    def best_ask(self) -> float | None:
        """The lowest price offered."""
        return self._asks.best / self._scale or None

    @property
    def last_price(self) -> float | None:
        """The last trade's price."""
        return self._matcher.last_price / self._scale or None

    @property
    def volume(self) -> float:
        """The size that everyone has traded since the rerun's start."""
        return self._instrument.to_size(self._matcher.volume)

    def bids(self, levels: int = 5) -> list[tuple[float, float]]:
        """The price and size of the best bid levels."""
        return [(each.price / self._scale, self._instrument.to_size(each.qty)) for each in islice(self._bids, levels)]

    def asks(self, levels: int = 5) -> list[tuple[float, float]]:
        """The price and size of the best ask levels."""
        return [(each.price / self._scale, self._instrument.to_size(each.qty)) for each in islice(self._asks, levels)]

    @property
    def position(self) -> float:
        """The size held, with what was held at the start."""
        return self._instrument.to_size(self._broker.position)

    @property
    def sellable(self) -> float:
        """The size that is held, may be sold today, and is not yet on offer."""
        return self._instrument.to_size(self._broker.sellable)

    @property
    def orders(self) -> list[OwnOrder]:
        """One's own orders that are on their way or waiting, oldest first."""
        return list(self._broker.live.values())

    def ahead(self, order: OwnOrder) -> float | None:
        """The size ahead of one's own order in its queue; None if it is in none."""
        number = self._broker.numbers.get(self._own(order), 0)
        if (level := self._matcher.resting.get(number)) is None:
            return None
        before = takewhile(lambda entry: entry[0] != number, level.queue.items())
        return self._instrument.to_size(sum(qty for _, qty in before))

    def buy(self, price: float | None, qty: float) -> OwnOrder:
        """Send a buy order. With a `price` of None it takes what it can at any price, and the rest is cancelled."""
        return self._send("buy", price, qty)

    def sell(self, price: float | None, qty: float) -> OwnOrder:
        """Send a sell order, as `buy` does."""
        return self._send("sell", price, qty)

    def cancel(self, order: OwnOrder) -> None:
        """Send a cancel. The order can still fill until that arrives."""
        self._broker.send_cancel(self._own(order), self._matcher.now)

    def replace(self, order: OwnOrder, price: float | None, qty: float | None = None) -> OwnOrder:
        """Send a cancel and then a new order, by default for what is now unfilled. It joins the back of its queue.

        These are two instructions, so the new order goes in even if the cancel comes too late.
        """
        self.cancel(order)
        return self._send(order.side, price, order.qty - order.filled if qty is None else qty)

    def _send(self, side: SideName, price: float | None, qty: float) -> OwnOrder:
        return self._broker.send(*checked_order(self._instrument, side, price, qty), self._matcher.now)

    def _own(self, order: OwnOrder) -> int:
        if self._broker.orders.get(getattr(order, "order_id", 0)) is not order:
            raise ValueError(_NOT_OWN(given=order))
        return order.order_id


def drive(run: Run, strategy: object, phases: Phases, end: int) -> None:
    """Hook a strategy to a run, and run that up to the timer's last call. It fires only while the market is open."""
    market, broker, matcher, instrument = Market(run.broker), run.broker, run.matcher, run.broker.instrument
    on_timer, on_step, on_fill = (getattr(strategy, name, None) for name in ("on_timer", "on_step", "on_fill"))
    if isinstance(strategy, type) or not (on_timer or on_step):
        raise TypeError(_NO_STRATEGY(given=strategy))
    told = 0

    def tell_fills() -> None:
        nonlocal told
        fills, told = broker.fills[told:], len(broker.fills)
        if told > _MOST_AT_ONCE and broker.fills[-_MOST_AT_ONCE].time == matcher.now:
            raise ValueError(_ENDLESS(time=instrument.clock_text(matcher.now)))
        for fill in fills if on_fill else ():
            price, qty = instrument.to_currency(fill.price), instrument.to_size(fill.qty)
            on_fill(market, Fill(fill.order_id, broker.orders[fill.order_id].side, price, qty))  # type: ignore[misc]

    run.on_fills = tell_fills
    if on_step:
        run.on_step = lambda: on_step(market)
    if on_timer:
        every = duration_of(getattr(strategy, "every", "1s"), "every")
        open_hours = [(max(first, run.start.time), min(last, end + 1)) for first, last in phases.spans(*_OPEN)]
        for times in _timer(open_hours, every, instrument.midnight):
            for time in times:
                run.run_to(time)
                on_timer(market)


def _timer(spans: list[tuple[int, int]], every: int, origin: int) -> list[range]:
    """The round times within each span."""
    times = [range(first + (origin - first) % every, last, every) for first, last in spans]
    if (count := sum(map(len, times))) > _MOST_CALLS:
        raise ValueError(_TOO_OFTEN(count=count, most=_MOST_CALLS))
    return times
