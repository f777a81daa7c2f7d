"""The facade: one day of one instrument. It delegates and computes nothing.

Methods import what they need when they are called, so that a script that draws nothing does not pay for Plotly or
widgets.
"""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pandas as pd

from tickscope.engine import (
    Book,
    Cursor,
    Length,
    OnFault,
    Replay,
    When,
    Whens,
    moment_of,
    orders_table,
    per_day,
    rebuild,
    sample_moments,
    tables,
)
from tickscope.files import AnyPath
from tickscope.markets.costs import USUAL_COMMISSION
from tickscope.model import Feed

if TYPE_CHECKING:
    from tickscope.analysis.dives.anatomy import Dive
    from tickscope.checks.baseline import Verification
    from tickscope.rerun import OrderIds, OwnOrders
    from tickscope.views.arguments import Followable, TimeRange
    from tickscope.views.case import Case
    from tickscope.views.extras import GivenMarks, GivenPeers, GivenSeries
    from tickscope.views.panels import PanelChoice
    from tickscope.views.player import Player
    from tickscope.views.plots import Plots
    from tickscope.views.report import ReportView
    from tickscope.views.rerun import Account, Comparison
    from tickscope.views.research import Anatomy, OrderStory, WhatIf
    from tickscope.views.research.limit import LimitAnatomy

_SIZES = (40_000, 200_000, 1_000_000)


class Day:
    """One instrument's day, rebuilt. It never changes; each cursor and player has its own position in it."""

    _account: Account | None = None

    def __init__(self, feed: Feed, on_fault: OnFault = "repair") -> None:
        self.replay: Replay = rebuild(feed, on_fault)
        if on_fault == "raise":
            self.check().raise_first_error()

    @property
    def symbol(self) -> str:
        """The instrument's code, without a venue."""
        return self.replay.instrument.symbol

    @property
    def date(self) -> dt.date | None:
        """The trading date; None if the files do not say and `date=` was not given."""
        return self.replay.instrument.date

    @property
    def digest(self) -> str:
        """A fingerprint of all that the replay did, the same on any machine and from any layout's files."""
        return self.replay.digest

    @property
    def events(self) -> pd.DataFrame:
        """Every order, trade, cancel and status in replay order, with the `snapshot` and `step` that it belongs to."""
        return self._table(tables.events_table)

    @property
    def trades(self) -> pd.DataFrame:
        """Every trade. `side` is the aggressor, and is missing in an auction.

        `aggressor_inferred` is about the aggressor's order, not its side: the feed never published that order, as
        Shanghai's does not one that fills on arrival, so it is known only from its trades.
        """
        return self._table(tables.trades_table)

    @property
    def orders(self) -> pd.DataFrame:
        """Every order at its full size, and how it ended. `inferred` marks those recovered from their fills."""
        return self._table(orders_table)

    @property
    def snapshots(self) -> pd.DataFrame:
        """The exchange's snapshots, each with the `verdict` of comparing it with the rebuild."""
        return self._table(tables.snapshots_table)

    def _table(self, build: Callable[[Replay], pd.DataFrame]) -> pd.DataFrame:
        """A copy of a table that is built once, so that nothing a user does to it can change a later answer."""
        return per_day(build)(self.replay).copy()

    def book(self, t: When) -> Book:
        """The book after the last event stamped at or before `t`, such as "10:31:05.120".

        `t` may also be a timestamp, or a row of any of this day's tables, which is exact to the event.
        """
        return Book(self.replay, moment_of(self.replay, t))

    def depth(
        self,
        levels: int = 10,
        every: Length | None = "3s",
        *,
        at: Whens | None = None,
        before: bool = False,
        start: When | None = None,
        end: When | None = None,
    ) -> pd.DataFrame:
        """The best `levels` of both sides, and the `phase`, on a grid of times that skips breaks.

        `every=None` gives a row after each step, and `every="event"` one after each event. `at` gives one for each of
        your own times or rows, on their index: the book just after each or, with `before`, the one that it met. Only
        rows from `start` to `end` are kept. No row shows anything that came after it.
        """
        return tables.depth_table(self.replay, levels, every, at, before, start, end)

    def cursor(self) -> Cursor:
        """A position at the day's start that can `step`, go `back`, `seek`, `run_to` and `play`."""
        return Cursor(self.replay)

    def rebuild(self, on_fault: OnFault) -> Day:
        """The same data rebuilt with another choice of what happens on a fault: "repair", "mark" or "raise"."""
        return Day(self.replay.feed, on_fault)

    def save(self, folder: AnyPath, *, overwrite: bool = False) -> Path:
        """Write `events.csv` and `snapshots.csv` in the native layout, from which `load` gives the same day again.

        Different files of those names are replaced only with `overwrite=True`. A folder that holds other market data
        is refused, since loading it would mix the two.
        """
        from tickscope.writers.native import save_native

        return save_native(self.replay.feed, folder, overwrite=overwrite)

    def check(self, tolerance: float = 0, *, extra: Iterable[Callable[[Day], object]] = ()) -> ReportView:
        """Check the rebuild against every snapshot, and the events against each other.

        The report has `ok`, `health`, `summary`, `findings`, `by_snapshot`, `timeline` and `explain(finding)`. A
        level's size may be off by `tolerance` shares, such as one lot, without failing `book`.

        `extra` are checks of your own: functions of the day that return the rows that fail, with a `time` and perhaps
        an `end`, a `message` and a `severity`. They are in the summary, the findings and the timeline like the others.
        """
        from tickscope.checks.diagnosis.user_checks import run_user_checks
        from tickscope.views.report import ReportView

        return ReportView(self.replay, tolerance, run_user_checks(self.replay, self, extra))

    def baseline(self, path: AnyPath | None = None, *, overwrite: bool = False) -> Path:
        """Save a small file that records the input, the rules, the check and the replay's digest, for `verify`.

        Returns its path, by default SYMBOL_DATE.baseline.json. A different baseline is kept unless `overwrite` is set.
        """
        from tickscope.checks import baseline

        return baseline.save(self.replay, path, overwrite=overwrite)

    def verify(self, path: AnyPath | None = None) -> Verification:
        """Compare the day with a saved `baseline`. The result has `ok`, `changed` and a `table` of both values."""
        from tickscope.checks import baseline

        return baseline.verify(self.replay, path)

    def metrics(
        self,
        every: Length | None = "1s",
        *,
        at: Whens | None = None,
        before: bool = False,
        start: When | None = None,
        end: When | None = None,
        levels: int = 5,
        sizes: Sequence[float] = _SIZES,
        horizon: Length = "5min",
        limits: tuple[float, float] | None = None,
    ) -> pd.DataFrame:
        """Spread, depth, imbalance, order flow and trading costs: a row for each `every`, or after each step with None.

        A row shows the book at its `time` and sums what happened since the row before, in continuous trading only. A
        value that the moment or the data cannot give is missing, and `.attrs["notes"]` says what the data lacks.
        `at`, `before`, `start` and `end` choose the rows as in `depth`.

        Depth and imbalance cover `levels` a side. `sizes` are the values, in currency, from which an aggressor counts
        as medium, large and extra large. `realised_spread` alone looks ahead, by `horizon`. `limits` are the lowest and
        highest price allowed, for data that does not give them.
        """
        from tickscope import analysis

        moments = sample_moments(self.replay, every, at, before, start, end)
        return analysis.metrics(self.replay, moments, levels=levels, sizes=sizes, horizon=horizon, limits=limits)

    def labels(
        self,
        at: Whens,
        horizons: Length | Sequence[Length] = ("1s", "10s", "1min"),
        *,
        before: bool = False,
        price: Literal["mid", "last"] = "mid",
    ) -> pd.DataFrame:
        """Forward returns from each of `at`, on its index: a column such as `return_10s` for each of `horizons`.

        A return is missing, never zero, unless continuous trading and the data go on unbroken for its whole horizon.
        It is of the mid, which a one-sided book lacks, or of the last trade's price. `before` is as in `depth`.
        """
        from tickscope import analysis

        if at is None:
            raise TypeError("labels needs the moments to start from, such as at=day.metrics().")
        return analysis.forward_returns(self.replay, sample_moments(self.replay, None, at, before), horizons, price)

    def bars(
        self, every: Length | None = None, *, volume: float | None = None, opening_bar: bool = False
    ) -> pd.DataFrame:
        """Candlesticks (K线): one for each `every` of trading time ("1min"), or for each `volume` traded.

        Columns: `time` (the bar's end), `open`, `high`, `low`, `close`, `volume`, `turnover`, `vwap`, and the
        `buy_volume` and `sell_volume` that buyers and sellers started, which leave out auctions.

        An A-share day has 240 bars of a minute, as in quote software, with the auctions inside the first and the last.
        `opening_bar` gives the opening auction a bar of its own. A bar without a trade lies flat at the last price.
        Bars by volume hold exactly that much, but for the last: a trade that overfills one is split.
        """
        from tickscope import analysis

        return analysis.bars(self.replay, every, volume, opening_bar)

    def order_features(self, horizon: Length = "1min") -> pd.DataFrame:
        """What every order met and what became of it, on the index of `orders`.

        At its arrival: `mid`, `spread`, `ticks_from_touch` (how far behind its own side's best price it stood), and the
        shares `ahead` and `orders_ahead` at its price. Looking ahead: `time_to_first_fill` and `lifetime`, in trading
        time, and `markout`, its gain a share at the mid `horizon` after its fills.
        """
        from tickscope import analysis

        return analysis.order_features(self.replay, horizon)

    def money_flow(self, every: Length = "1min", *, sizes: Sequence[float] = _SIZES) -> pd.DataFrame:
        """资金流向: the money traded in each row of `bars(every)`, by side and by the size of its order.

        `buy_small` to `sell_xlarge` count each trade for both of its orders, each classed by all that it traded in the
        day. So they, and `main_net` (large and extra large, bought less sold), look ahead. `active_buy_small` to
        `active_main_net` count aggressors alone, classed by what they traded on arrival, and do not. `sizes` are the
        values, in currency, at which medium, large and extra large begin.
        """
        from tickscope import analysis

        return analysis.money_flow(self.replay, every, sizes)

    def auction_path(self, call: Literal["open", "close", "intraday"] = "open") -> pd.DataFrame:
        """A call auction after each of its orders and cancels or, where the data has none, at each snapshot.

        Columns: the indicative `price`, `volume` and `surplus` (positive to buy); the shares that the row `added` and
        `cancelled`, also by side; and `can_cancel`, which for A-shares is True until 09:20.
        """
        from tickscope import analysis

        return analysis.auction_path(self.replay, call)

    def factors(self) -> pd.DataFrame:
        """One row of the common broker factors, such as `smart_money`. `scan(store, "factors")` makes a panel of them.

        They describe the whole day, so they are known only at its close. `.attrs["notes"]` says why any is missing.
        Each is one small function in `tickscope.analysis.tables.factor_formulas`.
        """
        from tickscope import analysis

        return analysis.factors(self.replay)

    def limit_queues(self, limits: tuple[float, float] | None = None) -> pd.DataFrame:
        """Each spell in which bids queued at limit-up, or offers at limit-down, outside a call auction.

        Columns: `start`, `end` (missing if it held to the end of the data), `limit` ("up" or "down"), `price`, `broke`,
        `duration`, `peak_qty`, and the shares `executed` and `cancelled` from the queue. `limits` are the lowest and
        highest price allowed, for data that does not give them.
        """
        from tickscope import analysis

        return analysis.limit_queues(self.replay, limits)

    def dives(
        self,
        drop: float | None = None,
        within: Length | None = None,
        *,
        ticks: int | None = None,
        unbroken: bool | None = None,
        preset: Literal["default", "nanex"] = "default",
        direction: Literal["down", "up"] = "down",
        horizon: Length = "5min",
    ) -> pd.DataFrame:
        """Every fall in trade price of at least `drop` (0.015) within `within` ("5min") that holds no rise of `drop`.

        Only continuous trading counts. Dives do not overlap: the deepest is taken, and then the deepest on each side of
        it. `ticks` asks for that many down-ticks, and `unbroken` for no up-tick among them. `preset="nanex"` is ten
        unbroken down-ticks within 1.5 s and over 0.8%; other arguments override a preset. `direction="up"` finds
        spikes, whose `trough` is their top.

        Columns: `start`, `trough`, `drop` (a positive fraction), `duration`, `start_price`, `trough_price`, `volume`,
        `recovery` (the share of the fall regained `horizon` after the trough) and `recovered` (when the price was next
        back at its start). Pass a row to `day.anatomy`, `day.book`, `player.seek` or `case.note`.
        """
        from tickscope import analysis

        return analysis.find_dives(
            self.replay,
            drop,
            within,
            ticks=ticks,
            unbroken=unbroken,
            preset=preset,
            direction=direction,
            horizon=horizon,
        )

    def anatomy(
        self,
        dive: Dive = 0,
        *,
        top: int = 10,
        every: Length | None = None,
        lead: Length = "1min",
        horizon: Length = "5min",
        levels: int = 5,
        surge: float = 2,
        share: float = 0.1,
        peers: AnyPath | None = None,
    ) -> Anatomy | LimitAnatomy:
        """Take a dive apart: a row of `day.dives()`, its number there, or any (start, end) pair of moments.

        `top` sweeps are listed. Signs are sought from `lead` before the dive in steps of `every` (a second, or the time
        between snapshots where there are no orders), and count at `surge` times their usual size; a burst of selling or
        cancels must also be that `share` of both together. Recovery is followed for `horizon`. Depth, outside the
        ledger, is that of the best `levels`. `peers` is a store, whose other symbols show whether they fell too.

        A row of `day.limit_queues()` gives a `LimitAnatomy`, which says how the queue broke (炸板). Its last fall
        starts at its highest point within `lead` of the break, and what first took that `share` of it came first.
        """
        from tickscope import analysis
        from tickscope.views.research import Anatomy
        from tickscope.views.research.limit import LimitAnatomy
        from tickscope.views.results.peers import with_peers

        if analysis.is_limit_queue(dive):
            if peers is not None:
                raise ValueError("peers is for dives. To compare a queue's break, pass its (start, end) times.")
            found = analysis.limit_anatomy(self.replay, dive, top=top, lead=lead, horizon=horizon, share=share)
            return LimitAnatomy(**vars(found), _replay=self.replay)
        parts = analysis.anatomy(
            self.replay, dive, top=top, every=every, lead=lead, horizon=horizon, levels=levels, surge=surge, share=share
        )
        anatomy = Anatomy(**vars(parts), _replay=self.replay)
        return anatomy if peers is None else with_peers(anatomy, self.replay, peers, Day)

    def patterns(
        self,
        *,
        large: float = 300_000,
        large_value: float = 3_000_000,
        levels: int = 5,
        share: float = 0.3,
        cancelled: float = 0.5,
        within: Length = "1min",
        move: float = 0.05,
        run: int = 10,
        gap: Length = "30s",
        alike: float = 0.05,
        surge: float = 10,
    ) -> pd.DataFrame:
        """What a reviewer would look at. Public data has no accounts, so each row is a candidate and alleges nothing.

        A size is large from `large` shares or `large_value` in currency. The `pattern` column is one of:

        - "quick_cancel": a large order within the best `levels`, and at least `share` of them, of which the fraction
          `cancelled` was cancelled `within` that time.
        - "auction_cancel": a large order in the opening auction, at least `share` of its side and as much cancelled,
          that moved the indicative price by `move`, or to that far from the previous close.
        - "melting_queue": a large queue at a price limit that lost as much to cancels.
        - "like_sized_run": at least `run` orders of one side, with sizes within the fraction `alike` and no more than
          `gap` apart, while that size was `surge` times as frequent as in the rest of the day.

        `evidence` gives a row's figures in a sentence. Pass a row to `day.book`, `day.order` or `case.note`.
        """
        from tickscope import analysis

        thresholds = analysis.Thresholds(
            large=large,
            large_value=large_value,
            levels=levels,
            share=share,
            cancelled=cancelled,
            within=within,
            move=move,
            run=run,
            gap=gap,
            alike=alike,
            surge=surge,
        )
        return analysis.patterns(self.replay, thresholds)

    def order(self, order_id: int | When) -> OrderStory:
        """Tell one order's story. `order_id` may also be a row with that column, such as one of `day.orders`."""
        from tickscope import analysis
        from tickscope.views.research import OrderStory

        return OrderStory(**vars(analysis.order(self.replay, order_id)), _replay=self.replay)

    def what_if(
        self,
        side: Literal["buy", "sell"],
        price: float | None,
        qty: float,
        at: When,
        *,
        until: When | None = None,
        horizons: Sequence[Length] = ("1s", "10s", "1min", "5min"),
    ) -> WhatIf:
        """Place a ghost order just after the moment `at`, and cancel it at `until`. A `price` of None is a market
        order.

        The market does not react to it, but it gets only what a real order in its place could get. An order or a cancel
        that the exchange would refuse raises ValueError. What crosses the book sweeps it. The rest joins the back of
        its queue, and fills at its own limit (in an auction, at the auction's price) from each trade against a same-
        side order of lower priority, and from each opposite order that comes to rest at or through its price.
        `horizons` are those of the markout.
        """
        from tickscope import analysis
        from tickscope.views.research import WhatIf

        return WhatIf(
            **vars(analysis.what_if(self.replay, side, price, qty, at, until=until, horizons=horizons)),
            _replay=self.replay,
        )

    def rerun(
        self,
        *,
        without: OrderIds | None = None,
        orders: OwnOrders | None = None,
        strategy: object = None,
        latency: Length | None = None,
        start: When | None = None,
        end: When | None = None,
        holding: float = 0,
        commission: float = USUAL_COMMISSION,
    ) -> Day:
        """Put the day's orders and cancels through a matching engine again. Unchanged, it gives the real trades.

        `without` leaves out orders: ids, or rows of any table. `orders` adds your own: rows of `side`, `price` (None
        for a market order), `qty`, `at` and perhaps `until`, or a file that `account.save` wrote. A `strategy` is an
        object with `on_timer(market)`, called each `strategy.every` ("1s"), or `on_step(market)`, and perhaps
        `on_fill(market, fill)`. Your instructions take `latency` to arrive and obey the market's rules: under T+1 only
        the `holding` from the day before can be sold. `commission` is a share of the traded value. `start` and `end`
        rerun only a stretch, from the real book.

        The result is mechanical impact: other traders send the orders that they really sent and do not react, an
        unpublished order's true limit is unknown, and displaced orders linger. Its card has its distance from history.
        """
        from tickscope.rerun import rerun
        from tickscope.views.rerun import Account

        feed, account = rerun(
            self.replay,
            without=without,
            orders=orders,
            strategy=strategy,
            latency=latency,
            start=start,
            end=end,
            holding=holding,
            commission=commission,
        )
        other = Day(feed)
        other._account = Account(**vars(account), _replay=other.replay)
        return other

    @property
    def account(self) -> Account:
        """Of a `rerun`: your own `orders` and `fills`, with `position`, `cash`, `fees` and `profit`."""
        from tickscope.rerun import NO_ACCOUNT

        if self._account is None:
            raise AttributeError(NO_ACCOUNT())
        return self._account

    def compare(
        self, other: Day, *, start: When | None = None, end: When | None = None, levels: int = 5, hold: Length = "1min"
    ) -> Comparison:
        """Set another version of this day, such as a `rerun`, against it, for all the time that they share.

        The result has a `summary` of trough, volume and depth, a `figure()` and a `player()` of both. It says when the
        best `levels` of the books `parted`, and when they came `together` again for at least `hold`.
        """
        from tickscope.rerun import compare
        from tickscope.views.rerun import Comparison

        if not isinstance(other, Day):
            raise TypeError(f"compare takes a day, such as day.rerun(...), not {type(other).__name__}.")
        days = self.replay, other.replay
        return Comparison(**vars(compare(*days, start, end, levels, hold)), _days=days)

    def case(self, path: AnyPath, title: str | None = None, create: bool = True) -> Case:
        """Open the case study in a YAML file, or start one there unless `create` is False. `title` sets its heading.

        A damaged or newer file raises `DataError` and is left untouched. On other data than it was written on, it
        warns.
        """
        from tickscope.views.case import Case

        return Case(self.replay, path, title, create)

    def player(
        self,
        at: When | None = None,
        *,
        panels: PanelChoice = None,
        series: GivenSeries | None = None,
        over_price: GivenSeries | None = None,
        marks: GivenMarks | None = None,
        peers: GivenPeers | None = None,
        bars: str = "auto",
        speed: float = 1.0,
        playing: bool = False,
        levels: int = 10,
        language: str | None = None,
        units: str | None = None,
        palette: str = "auto",
        theme: str = "auto",
        teaching: bool = False,
        overlay: bool = False,
        window: TimeRange | None = None,
        loop: TimeRange | None = None,
        follow: Followable | None = None,
        ghost: WhatIf | None = None,
        case: Case | None = None,
        trading: bool = False,
        holding: float | None = None,
    ) -> Player:
        """Play the day in a notebook, with play, speed and seek.

        `at` is where it opens, by default the start of continuous trading. `panels` lists any of "intraday", "candles",
        "heatmap", "tape", "limit_queue", "volume", "depth", "queue", "volume_by_price", "ladder" and "trades", a set
        ("all", "default", "quote", "replay"), or your own `tickscope.Panel`s. `bars` is the size of a candle.

        `series` get panels of their own, and `over_price` lie over the price: each a Series or table with times, the
        name of a metric, or a list or dict of those. `marks` is a table with times, and maybe a `label` and a `price`.
        `peers` are other days, drawn as percentage changes.

        `language` is "en" or "zh", and `units` "shares" or "lots": by default, as `tickscope.configure` has them.
        `palette` "auto", "red-up", "green-up" or "colorblind"; `theme` "auto" (the notebook's), "light" or
        "dark". `teaching` hides the future. `overlay` lays the latest snapshot over the depth. `window` zooms to a
        start and an end, and `loop` repeats them. `follow` is an order id, `ghost` a result of `day.what_if`, and
        `case` a `day.case` whose notes are shown and edited. All but `at` and `case` are traits, and can be set later.

        `trading=True` gives a `TradingPlayer` (复盘训练): the future is hidden, and a click on the ladder places an
        order in a `rerun`. You start with a `holding` from the day before, by default ten lots: only that can be sold.
        """
        from tickscope.views.player import Player
        from tickscope.views.rerun.trading import TradingPlayer

        make: Callable[..., Player] = partial(TradingPlayer, holding=holding) if trading else Player
        return make(
            self.replay,
            at,
            panels=panels,
            series=series,
            over_price=over_price,
            marks=marks,
            peers=peers,
            bars=bars,
            speed=speed,
            playing=playing,
            levels=levels,
            language=language,
            units=units,
            palette=palette,
            theme=theme,
            teaching=teaching,
            overlay=overlay,
            window=window,
            loop=loop,
            follow=follow,
            ghost=ghost,
            case=case,
        )

    @property
    def plot(self) -> Plots:
        """The player's panels as plain Plotly figures: `day.plot.depth(t)`, `.tape()`, `.heatmap()` and more."""
        from tickscope.views.plots import Plots

        return Plots(self.replay)

    def __repr__(self) -> str:
        from tickscope.views.card import card_text

        return card_text(self.replay)

    def _repr_html_(self) -> str:
        from tickscope.views.card import card_html

        return card_html(self.replay)
