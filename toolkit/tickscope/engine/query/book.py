"""The book at one moment, as users see it."""

from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

from tickscope.engine.align.start import Start
from tickscope.engine.effects import ANONYMOUS
from tickscope.engine.folds.precision import Precision
from tickscope.engine.ladder import Ladder
from tickscope.engine.query.moments import Moment
from tickscope.engine.replay import Replay
from tickscope.language import COMMA, Message, Terms, joined
from tickscope.markets.wording import BOOK_FOOTING, BOOK_HEADING, NO_PRICE, PHASES, PRECISIONS, Size, level_name
from tickscope.model import ASK, BID, MISSING, Phase, Side

_COLUMNS = pd.Index(["price", "qty", "orders", "anonymous", "precision"])
_PRECISIONS = pd.CategoricalDtype(
    [Precision.ORDERS.value, Precision.LEVELS.value, "partial", Precision.SNAPSHOTS.value]
)
_PARTIAL, _SNAPSHOTS_ONLY = 2, 3
"""Their codes. The first two are False and True for whether a level has anonymous volume."""

_NOT_A_SIDE = Message('side must be "buy" or "sell", not {side!r}', 'side 必须是 "buy" 或 "sell"，不能是 {side!r}')
_BOTH_SIDES = Message(
    'Both sides have orders at {price}. Pass side="buy" or side="sell".',
    '买卖双方在 {price} 都有委托。请传入 side="buy" 或 side="sell"。',
)

_DOUBTS = Terms(partial="数据非从开盘起", degraded="数据存疑")
_WOULD_TRADE = Message("  would trade {size} at {price}{left}", "  参考价 {price}，匹配量 {size}{left}")
_BUYS_LEFT = Message(", {size} left to buy", "，买方未匹配 {size}")
_SELLS_LEFT = Message(", {size} left to sell", "，卖方未匹配 {size}")


class Auction(NamedTuple):
    """What a call auction would do if it ended now."""

    price: float
    volume: float
    surplus: float
    """The size left unmatched at that price: positive to buy, negative to sell."""


class Book:
    """The order book at one moment: `bids`, `asks`, `queue(price)`, `phase`, `last_price`, `cum_volume`."""

    def __init__(self, replay: Replay, moment: Moment, ladder: Ladder | None = None) -> None:
        self._replay, self._time = replay, moment.time
        self._ladder = replay.ladder(moment.position) if ladder is None else ladder
        self.position = moment.position
        """Names this moment exactly, even among events of one time stamp."""

    @property
    def time(self) -> pd.Timestamp:
        """The moment, in the exchange's zone."""
        return self._replay.instrument.timestamp(self._time)

    @cached_property
    def bids(self) -> pd.DataFrame:
        """Every bid level, best first: `price`, `qty`, `orders`, the `anonymous` shares without an id, and `precision`.

        A level's precision is "order by order", "level totals" while it holds anonymous shares, "snapshots only", or
        "partial" where, after a late start, it may hold more than is known. `orders` is missing on a level with
        anonymous shares, unless a snapshot gave the count.
        """
        return self._side(BID)

    @cached_property
    def asks(self) -> pd.DataFrame:
        """Every ask level, best first, with the columns of `bids`."""
        return self._side(ASK)

    def _side(self, side: int) -> pd.DataFrame:
        replay, numbers = self._replay, self._ladder.numbers(side)
        levels = self._ladder.levels.take(numbers)
        anonymous = levels["anonymous"] > 0
        precision = np.where(numbers < replay.trust.known_until(self.position, side), anonymous, _PARTIAL)
        precision = precision if replay.rebuilt else np.full(len(numbers), _SNAPSHOTS_ONLY)
        # Building from blocks takes a tenth of the time of the usual constructor, which would be most of a seek.
        blocks = [
            (replay.instrument.to_currency(levels["price"])[None], np.array([0])),
            (replay.instrument.to_size(np.array([levels["qty"], levels["anonymous"]])), np.array([1, 3])),
            (
                pd.arrays.IntegerArray(
                    levels["orders"].astype(np.int64), anonymous & (not replay.trust.snapshots_count_orders)
                ),
                np.array([2]),
            ),
            (pd.Categorical.from_codes(precision, dtype=_PRECISIONS, validate=False), np.array([4])),
        ]
        return create_dataframe_from_blocks(blocks, pd.RangeIndex(len(levels)), _COLUMNS.copy())

    def queue(self, price: float, side: Literal["buy", "sell"] | None = None) -> pd.DataFrame:
        """The orders at a price, head first: `order_id` and `qty`. Anonymous volume comes first, without an id.

        `side` is needed only where both sides have that price, as in an auction.
        """
        if side not in ("buy", "sell", None):
            raise ValueError(_NOT_A_SIDE(side=side))
        replay = self._replay
        sides = (BID, ASK) if side is None else (BID,) if side == "buy" else (ASK,)
        levels = [replay.log.level_at(each, replay.instrument.to_units(price)) for each in sides]
        levels = [level for level in levels if level != MISSING and self._ladder.levels[level]["qty"]]
        if len(levels) > 1:
            raise ValueError(_BOTH_SIDES(price=price))
        orders, qty = np.empty(0, np.int32), np.empty(0, np.int64)
        if levels:
            orders, qty = replay.log.queues.queue(levels[0], replay.timeline.effect_end[self.position])
        named, ids = orders != ANONYMOUS, np.zeros(len(orders), np.int64)
        ids[named] = replay.events.id[replay.log.order_event[orders[named]]]
        return pd.DataFrame(
            {"order_id": pd.arrays.IntegerArray(ids, ~named), "qty": replay.instrument.to_size(qty)}, copy=False
        )

    @property
    def phase(self) -> str:
        """pre_open, opening_auction, pause, continuous, lunch, intraday_auction, closing_auction, closed or halt."""
        return Phase(self._replay.market.phases.at(self._time)).label

    @cached_property
    def _prints(self) -> int:
        """How many rows of the tape there have been."""
        return int(self._replay.tape.count_at(self.position))

    @property
    def last_price(self) -> float | None:
        """The last trade's price; None before the first."""
        if not self._prints:
            return None
        return self._replay.instrument.to_currency(int(self._replay.tape.price[self._prints - 1]))

    @property
    def last_side(self) -> str | None:
        """The last trade's aggressor, "buy" or "sell"; None for an auction's trade, or where the data does not say."""
        side = Side(self._replay.tape.side[self._prints - 1]) if self._prints else Side.NONE
        return side.name.lower() if side else None

    @property
    def cum_volume(self) -> float:
        """The size traded so far today."""
        return self._replay.instrument.to_size(self._volume)

    @property
    def _volume(self) -> int:
        return int(self._replay.tape.volume[self._prints - 1]) if self._prints else 0

    @property
    def turnover(self) -> float:
        """Currency traded so far today; NaN where the data cannot tell."""
        return float(self._replay.tape.turnover[self._prints - 1]) if self._prints else 0.0

    @property
    def auction(self) -> Auction | None:
        """The indicative price, matched volume and surplus of a call; None where nothing would trade."""
        instrument, (price, volume, surplus) = self._replay.instrument, self._replay.auctions.indication(self.position)
        if not volume:
            return None
        return Auction(instrument.to_currency(price), instrument.to_size(volume), instrument.to_size(surplus))

    @property
    def precision(self) -> str:
        """How finely this book is known: order by order, level totals, snapshots only, or trades only."""
        return self._replay.trust.precision(self.position).value

    @property
    def partial(self) -> bool:
        """Whether the data starts late, so that orders from before it may be missing. See `bids` for which levels."""
        return self._replay.rebuilt and self._replay.alignment.start is not Start.OPEN

    @property
    def degraded(self) -> bool:
        """Whether this book is crossed where it cannot be, or lies next to a snapshot that disagreed."""
        return bool(self._replay.trust.degraded.holds(self.position))

    def __eq__(self, other: object) -> bool:
        """Books are equal when they show the same levels, last price and volume."""
        if not isinstance(other, Book):
            return NotImplemented
        same_tape = (self.last_price, self.cum_volume) == (other.last_price, other.cum_volume)
        return same_tape and self.bids.equals(other.bids) and self.asks.equals(other.asks)

    def __repr__(self) -> str:
        replay, instrument = self._replay, self._replay.instrument

        def price_text(price: int) -> str:
            return f"{replay.instrument.to_currency(price):.{replay.market.decimals}f}"

        doubts = [_DOUBTS(name) for name in _DOUBTS if getattr(self, name)]
        state = joined([PHASES(self.phase), PRECISIONS(self.precision), *doubts], COMMA)
        lines = [BOOK_HEADING(symbol=instrument.symbol, time=instrument.clock_text(self._time), state=state)]
        asks, bids = (list(enumerate(self._ladder.side(side)[:5], 1)) for side in (ASK, BID))
        for name, levels in (("ask", asks[::-1]), ("bid", bids)):
            for rank, level in levels:
                size = str(Size(instrument, level["qty"]))
                lines.append(f"  {level_name(name, rank)}  {price_text(level['price']):>10}  {size:>12}")
        if Phase(replay.market.phases.at(self._time)).is_call and self.auction:
            price, volume, surplus = replay.auctions.indication(self.position)
            left = (_BUYS_LEFT if surplus > 0 else _SELLS_LEFT)(size=Size(instrument, abs(surplus))) if surplus else ""
            lines.append(_WOULD_TRADE(size=Size(instrument, volume), price=price_text(price), left=left))
        last = price_text(replay.tape.price[self._prints - 1]) if self._prints else NO_PRICE
        return "\n".join([*lines, BOOK_FOOTING(last=last, volume=Size(instrument, self._volume))])
