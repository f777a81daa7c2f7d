"""The figures above the panels, and the warnings that go with them."""

import numpy as np

from tickscope.analysis.coverage import has_aggressors
from tickscope.engine import Replay, per_day
from tickscope.model import SECOND, Array, Phase
from tickscope.views.frames.columns import Coded, Records, coded, rows
from tickscope.views.frames.frame_batch import FrameBatch


def headers(batch: FrameBatch) -> Records:
    """The `last` price, its `change` and `trend`, the day's figures so far, and `badges` with their kinds."""
    fmt, replay, tape, close = batch.fmt, batch.replay, batch.replay.tape, batch.replay.instrument.prev_close
    traded, all_warnings, latest = batch.prints > 0, rows(batch.warnings.values), batch.at_last_trade

    def trend(traded: bool, price: int) -> str:
        return "" if not traded or not close or price == close else "buy" if price > close else "sell"

    def change(traded: bool, price: int) -> str:
        if not close:
            return ""
        if not traded:
            return f"{fmt.say('prev_close')} {fmt.price(close)}"
        sign = {"buy": "+", "sell": "−", "": ""}[trend(traded, price)]
        return f"{sign}{fmt.price(abs(price - close))}  {sign}{abs(price / close - 1):.2%}"

    def badges(traded: bool, price: int, phase: int, warnings: int, outside: bool) -> list[list[str]]:
        found = [["phase", fmt.say(Phase(phase).label)]]
        if replay.feed.rerun:
            found.append(["degraded", fmt.say("rerun_means")])
        if outside:
            found.append(["outside", fmt.say("outside")])
        if traded and replay.market.limits and price in replay.market.limits:
            down = price == replay.market.limits[0]
            found.append(["sell" if down else "buy", fmt.say("limit_down" if down else "limit_up")])
        return [*found, *map(list, all_warnings[warnings].items())]

    last = traded, latest(tape.price)
    # The seek bar can reach a little past the data: just before the first event, or after the only stamp.
    outside = (batch.time < replay.span[0] - SECOND) | (batch.time > replay.span[1] + SECOND)
    return Records(
        dict,
        last=coded(lambda traded, price: fmt.price(price) if traded else "–", *last),
        change=coded(change, *last),
        trend=coded(trend, *last),
        volume=coded(lambda qty: f"{fmt.size(qty)} {fmt.unit}", latest(tape.volume)),
        turnover=coded(lambda prints: fmt.money(tape.turnover.item(prints - 1) if prints else 0), batch.prints),
        **_quote_figures(batch),
        badges=coded(badges, *last, batch.phase, batch.warnings.codes, outside),
    )


def _quote_figures(batch: FrameBatch) -> dict[str, Coded]:
    """What quote software shows beside the price. Each is "" where the moment or the data does not give it."""
    fmt, latest, traded = batch.fmt, batch.at_last_trade, batch.prints > 0
    bought, sold = (
        coded(fmt.size, latest(running), where=traded & has_aggressors(batch.replay))
        for running in _aggressors_volume(batch.replay)
    )
    low, high = (coded(fmt.price, latest(running), where=traded) for running in batch.extremes_so_far)
    average = latest(average_prices(batch.replay))
    bids, asks = batch.quoted_size.T
    basis_points = np.rint(10_000 * ((bids - asks) / np.maximum(bids + asks, 1))).astype(np.int64)
    return {
        "outer": bought,
        "inner": sold,
        "imbalance": coded(
            lambda points: fmt.percent(points / 10_000), basis_points, where=(bids + asks > 0) & ~batch.in_call
        ),
        "average": coded(fmt.price, np.rint(np.nan_to_num(average)).astype(np.int64), where=average > 0),
        "high": high,
        "low": low,
    }


@per_day
def _aggressors_volume(replay: Replay) -> tuple[Array, Array]:
    """What buyers (外盘) and sellers (内盘) have taken after each print. An auction's trades count in neither."""
    tape = replay.tape
    return np.cumsum(tape.qty * (tape.side > 0)), np.cumsum(tape.qty * (tape.side < 0))


@per_day
def average_prices(replay: Replay) -> Array:
    """Turnover over volume after each print, in price units (均价).

    It is NaN where that is not near the price, as when a contract's multiplier is unknown.
    """
    tape, instrument = replay.tape, replay.instrument
    with np.errstate(invalid="ignore", divide="ignore"):
        average = tape.turnover / instrument.value(1, tape.volume)
    return np.where((average > tape.price / 3) & (average < tape.price * 3), average, np.nan)
