"""Read what users pass to a rerun: orders to leave out, orders of their own, and a stretch of the day."""

import math
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import TypeAlias, cast

import numpy as np
import pandas as pd

from tickscope.analysis.arguments import Number
from tickscope.engine import Length, Moment, Replay, When, duration_of, moment_of, row_field
from tickscope.files import AnyPath
from tickscope.language import Message
from tickscope.model import Instrument
from tickscope.model.columns import count_up_to
from tickscope.rerun.broker import SIGNS, Broker, SideName

OrderIds: TypeAlias = int | pd.DataFrame | pd.Series | Iterable[object]
"""Order ids, or rows that name orders, or one of either."""
OwnOrders: TypeAlias = pd.DataFrame | Iterable[Mapping[str, object] | Sequence[object]] | AnyPath
"""Rows with `side`, `price`, `qty`, `at` and perhaps `until`; or a file that `Account.save` wrote."""

_FIELDS = ("side", "price", "qty", "at", "until")

_NOT_AN_ID = Message(
    "without takes order ids, or rows that have an order_id, not {given!r}.",
    "without 应为委托号，或带有 order_id 的行，而不是 {given!r}。",
)
_BAD_SIDE = Message('side must be "buy" or "sell", not {given!r}.', 'side 必须是 "buy" 或 "sell"，而不是 {given!r}。')
_BAD_PRICE = Message(
    "price must be a positive number, or None for a market order, not {given!r}.",
    "price 必须是正数（市价单用 None），而不是 {given!r}。",
)
_BAD_SIZE = Message(
    "{name} must be a positive multiple of {step}, not {given!r}.",
    "{name} 必须是 {step} 的正整数倍，而不是 {given!r}。",
)
_BAD_ROW = Message(
    "Each of `orders` has side, price, qty, at and perhaps until, by name or in that order; not {given!r}.",
    "`orders` 的每一项应按名称或顺序给出 side、price、qty、at，以及可选的 until，而不是 {given!r}。",
)
_BAD_CANCEL = Message(
    "A cancel's `order` counts the earlier orders from 1, and cannot be {given!r}.",
    "撤单的 `order` 是此前委托的序号（从 1 起），不能是 {given!r}。",
)
_EARLY_CANCEL = Message("`until` comes before `at` in {given!r}.", "{given!r} 的 `until` 早于 `at`。")


def order_ids(given: OrderIds | None) -> set[int]:
    """A trade names the order that caused it."""
    if given is None:
        return set()
    if isinstance(given, pd.DataFrame):
        return order_ids(given.to_dict("records"))
    is_row = any(row_field(given, name) is not None for name in ("order_id", "buy_order_id", "sell_order_id"))
    is_many = isinstance(given, Iterable) and not isinstance(given, str | Mapping) and not is_row
    return set(map(_order_id, cast(Iterable[object], given) if is_many else [given]))


def _order_id(given: object) -> int:
    named = row_field(given, "order_id") or row_field(given, f"{row_field(given, 'side')}_order_id") or given
    if isinstance(named, bool) or not isinstance(named, Number) or named % 1 != 0:
        raise ValueError(_NOT_AN_ID(given=given))
    return int(named)


def size_units(instrument: Instrument, size: object, name: str) -> int:
    is_number = isinstance(size, Number) and not isinstance(size, bool) and 0 < size < 1e15
    units = instrument.size_units(cast(float, size)) if is_number else 0
    if not units or not math.isclose(instrument.to_size(units), cast(float, size), rel_tol=1e-12):
        raise ValueError(_BAD_SIZE(name=name, step=instrument.size_text(1), given=size))
    return units


def checked_order(
    instrument: Instrument, side: object, price: object, qty: object
) -> tuple[SideName, float | None, int]:
    """A mistake in the call raises. Whether the order keeps the market's rules is for the exchange to say."""
    if side not in SIGNS:
        raise ValueError(_BAD_SIDE(given=side))
    if price is not None and (isinstance(price, bool) or not isinstance(price, Number) or not 0 < price < 1e9):
        raise ValueError(_BAD_PRICE(given=price))
    return cast(SideName, side), None if price is None else float(price), size_units(instrument, qty, "qty")


def latency_of(latency: Length | None) -> int:
    is_zero = latency is None or (str(latency).strip()[:1] == "0" and pd.Timedelta(latency).value == 0)
    return 0 if is_zero else duration_of(latency, "latency")


def start_of(replay: Replay, start: When | None) -> Moment:
    """The real book just before a time, so that what happened under that stamp is rerun; or just at a row.

    Where a price cage holds orders, only a book with two sides says which. So the start moves back to the last such.
    """
    if start is None:
        return Moment(int(replay.market.phases.start[0]) if replay.market.rules.schedule else replay.span[0], 0)
    time, position = moment_of(replay, start)
    if row_field(start, "position") is None:
        position = int(replay.position_at(time - 1))
    steps = replay.steps[: count_up_to(replay.steps, position)]
    if replay.market.rules.holds_orders:
        two_sided = np.flatnonzero(replay.depth(steps, 1).qty.all(axis=(1, 2)))
        if (last := two_sided.max(initial=0)) < len(steps) - 1:
            return Moment(int(replay.timeline.time_at(steps[last])), int(steps[last]))
    return Moment(time, int(steps[-1]))


def own_rows(orders: OwnOrders | None) -> list[dict[str, object]]:
    """Each row by its fields' names, without the fields that are empty."""
    if isinstance(orders, str | PathLike):
        text = {"sep": None, "engine": "python", "encoding": "utf-8-sig", "dtype": {"symbol": str}}
        orders = pd.read_csv(orders, **text).dropna(how="all").rename(columns=str.lower)  # type: ignore[call-overload]
    listed = orders.to_dict("records") if isinstance(orders, pd.DataFrame) else orders
    rows = []
    for given in [listed] if isinstance(listed, Mapping) else cast(Iterable[object], listed or ()):
        if isinstance(given, list | tuple) and len(given) <= len(_FIELDS):
            given = dict(zip(_FIELDS, given, strict=False))
        if not isinstance(given, Mapping | pd.Series):
            raise ValueError(_BAD_ROW(given=given))
        row = {str(name): value for name, value in given.items() if pd.isna(value) is not True}
        row["side"] = str(row.get("side")).strip().lower()
        # A market order says so with an empty price. One that has no price at all is more likely a slip.
        if "price" not in given and row["side"] in SIGNS:
            raise ValueError(_BAD_ROW(given=given))
        rows.append(row)
    return rows


def send_rows(replay: Replay, broker: Broker, rows: list[dict[str, object]]) -> None:
    """Send the orders and cancels among these rows."""
    sent: list[int] = []
    for row in rows:
        if row.get("side") == "hold":
            continue
        if (at := row.get("at", row.get("time"))) is None:
            raise ValueError(_BAD_ROW(given=row))
        time = moment_of(replay, {**row, "time": at} if "symbol" in row else cast(When, at)).time
        if row.get("side") == "cancel":
            if (number := row.get("order")) not in range(1, len(sent) + 1):
                raise ValueError(_BAD_CANCEL(given=number))
            broker.send_cancel(sent[int(cast(int, number)) - 1], time)
            continue
        order = checked_order(replay.instrument, row.get("side"), row.get("price"), row.get("qty"))
        sent.append(broker.send(*order, time).order_id)
        if "until" in row:
            if (until := moment_of(replay, cast(When, row["until"])).time) < time:
                raise ValueError(_EARLY_CANCEL(given=row))
            broker.send_cancel(sent[-1], until)
