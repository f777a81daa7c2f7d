"""What one's own orders came to: fills, fees, position and profit."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tickscope.engine import optional
from tickscope.files import AnyPath, write_atomically
from tickscope.language import Message
from tickscope.model import Array, Events
from tickscope.rerun.broker import Booked, Broker

FEES = ("commission", "stamp_duty", "transfer_fee")

NO_ACCOUNT = Message(
    "Only a day that day.rerun(...) has just given has an account. A saved rerun keeps its trades alone.",
    "只有 day.rerun(...) 直接返回的交易日才有账户；保存后的重新撮合只保留行情。",
)
_EXISTS = Message(
    "{path} holds something else. Pass overwrite=True to replace it.",
    "{path} 已有其他内容。如需覆盖，请传入 overwrite=True。",
)


@dataclass(frozen=True, eq=False, repr=False)
class Account:
    """One's own trading in a rerun. Money is in the instrument's currency, and a gain is positive."""

    orders: pd.DataFrame
    """Each order: `time` of arrival, `order_id`, `side`, `price`, `qty`, `filled`, `average_price`, `arrival_price`,
    `status`, and the `reason` for which it, or its last cancel, was refused."""
    fills: pd.DataFrame
    """Each fill: `time`, `order_id`, `side`, `price`, `qty`, `liquidity` ("taker", "maker" or "auction"), its three
    fees and their sum `fee`, and the size `held` and the `cash` after it."""
    instructions: pd.DataFrame
    """What was held at the start, and each order and cancel as it arrived. `day.rerun(orders=...)` takes it."""
    holding: float
    """The size held at the start."""
    position: float
    """The size held at the end."""
    cash: float
    """Sales less purchases and fees. It starts at 0, and nothing limits it."""
    fees: pd.Series
    """The `commission`, `stamp_duty` and `transfer_fee` paid, at the rates of the day's date, and their `total`."""
    last_price: float
    vwap: float
    """Of all the rerun's trades."""
    profit: float
    """Against not trading: `cash`, and the change in position at the `last_price`."""
    against_arrival: float
    """What the fills gained, before fees, against the mid price that each order met on arrival."""
    against_vwap: float
    """What the fills gained, before fees, against the `vwap`."""

    def as_csv(self) -> str:
        """The `instructions` as the text that `save` writes."""
        return self.instructions.to_csv(index=False, lineterminator="\n")

    def save(self, path: AnyPath, *, overwrite: bool = False) -> Path:
        """Write the `instructions` as a CSV file, which `day.rerun(orders=path)` runs to the same result."""
        path, text = Path(path).expanduser(), self.as_csv()
        if path.exists() and not overwrite and path.read_bytes() != text.encode():
            raise FileExistsError(_EXISTS(path=path))
        write_atomically(path, text)
        return path


def ledger(broker: Broker, commission: float) -> dict[str, Array]:
    """The fields of each `Booked` fill, its fees, and the size `held` and the `cash` after it."""
    instrument, terms = broker.instrument, broker.terms
    table = np.array(broker.fills, np.int64).reshape(-1, len(Booked._fields))
    fills = dict(zip(Booked._fields, table.T, strict=True))
    value, sign = instrument.value(fills["price"], fills["qty"]), fills["sign"]
    # The least commission is for a whole order, so each fill pays what it adds to its order's.
    so_far = pd.Series(value).groupby(fills["order_id"]).cumsum()
    owed = np.maximum(so_far * commission, terms.least_commission if commission else 0).round(2)
    fees = {
        "commission": (owed - owed.groupby(fills["order_id"]).shift(fill_value=0)).to_numpy(),
        "stamp_duty": value * np.where(sign > 0, terms.stamp_duty_on_buys, terms.stamp_duty_on_sales),
        "transfer_fee": value * terms.transfer_fee + instrument.to_size(fills["qty"]) * terms.transfer_fee_a_share,
    }
    fees = {name: _in_cents(amount) for name, amount in fees.items()}
    fee = _in_cents(np.sum(list(fees.values()), axis=0))
    held, cash = broker.holding + np.cumsum(sign * fills["qty"]), np.cumsum(-sign * value - fee).round(6)
    return {**fills, **fees, "value": value, "fee": fee, "held": held, "cash": cash}


def _in_cents(amount: Array) -> Array:
    """Rounded half up, as brokers do."""
    return np.floor(np.round(amount * 100, 6) + 0.5) / 100


def account_of(broker: Broker, events: Events, commission: float) -> Account:
    instrument, tape, book = broker.instrument, events.take(events.trade_rows()), ledger(broker, commission)
    sign, qty, size = book["sign"], book["qty"], instrument.to_size
    fills = pd.DataFrame(
        {
            "time": instrument.timestamps(book["time"]),
            "order_id": book["order_id"],
            "side": pd.Categorical.from_codes((sign < 0).astype(int), ["buy", "sell"]),
            "price": instrument.to_currency(book["price"]),
            "qty": size(qty),
            "liquidity": pd.Categorical.from_codes(book["aggressor"] * sign + 1, ["maker", "auction", "taker"]),
            **{name: book[name] for name in (*FEES, "fee")},
            "held": size(book["held"]),
            "cash": book["cash"],
        }
    )
    orders = _orders(broker, fills)
    arrival = orders["arrival_price"].set_axis(orders["order_id"]).reindex(book["order_id"]).to_numpy()
    last = instrument.to_currency(broker.matcher.reference_price) or np.nan
    vwap = np.average(instrument.to_currency(tape.price), weights=tape.qty) if len(tape.qty) else np.nan

    def gain_against(price: float | Array) -> float:
        return float((sign * (price - fills["price"].to_numpy()) * size(qty) * instrument.multiplier).sum().round(6))

    fees = pd.Series({name: book[name].sum() for name in FEES} | {"total": book["fee"].sum()}, dtype=float).round(2)
    return Account(
        orders=orders,
        fills=fills,
        instructions=_instructions(broker),
        holding=size(broker.holding),
        position=size(broker.position),
        cash=float(book["cash"][-1:].sum()),
        fees=fees,
        last_price=last,
        vwap=float(vwap),
        profit=round(gain_against(last) - float(fees["total"]), 6),
        against_arrival=gain_against(arrival),
        against_vwap=gain_against(vwap),
    )


def _orders(broker: Broker, fills: pd.DataFrame) -> pd.DataFrame:
    """An order that was still on its way at the end has the time at which it would have arrived."""
    instrument, orders = broker.instrument, list(broker.orders.values())
    placed = {each.sent.order_id: (each.sent.time, each.mid) for each in broker.delivered if not each.sent.is_cancel}
    placed |= {sent.order_id: (sent.time, 0) for sent in broker.pending if not sent.is_cancel}
    cancels = {each.sent.order_id: each.refusal for each in broker.delivered if each.sent.is_cancel}
    ids = np.array([order.order_id for order in orders], np.int64)
    filled = pd.Series([order.filled for order in orders], dtype=fills["qty"].dtype)
    paid = (fills["price"] * fills["qty"]).groupby(fills["order_id"]).sum().reindex(ids).to_numpy()
    return pd.DataFrame(
        {
            "time": instrument.timestamps(np.array([placed[order.order_id][0] for order in orders])),
            "order_id": ids,
            "side": pd.Categorical([order.side for order in orders], ["buy", "sell"]),
            "price": np.array([order.price for order in orders], float),
            "qty": pd.Series([order.qty for order in orders], dtype=filled.dtype),
            "filled": filled,
            "average_price": paid / filled,
            "arrival_price": instrument.to_currency(
                np.array([placed[order.order_id][1] or np.nan for order in orders])
            ),
            "status": pd.Series([order.status for order in orders], dtype=str),
            "reason": pd.Series([order.reason or cancels.get(order.order_id, "") for order in orders], dtype=str),
        }
    )


def _instructions(broker: Broker) -> pd.DataFrame:
    """A cancel's `order` counts the orders above it, from 1."""
    instrument, numbers = broker.instrument, dict[int, int]()
    rows: list[tuple[str, float | None, float | None, int]] = []
    for (_, _, order_id, is_cancel), _, _ in broker.delivered:
        order, number = broker.orders[order_id], numbers.setdefault(order_id, len(numbers) + 1)
        rows.append(("cancel", None, None, number) if is_cancel else (order.side, order.price, order.qty, number))
    times = [each.sent.time for each in broker.delivered]
    if broker.holding:
        rows.insert(0, ("hold", None, instrument.to_size(broker.holding), 0))
        times.insert(0, instrument.midnight)
    table = pd.DataFrame(rows, columns=["side", "price", "qty", "order"])
    order_numbers = table["order"].to_numpy(np.int64)
    table = table.astype({"price": float, "qty": "Int64" if instrument.size_scale == 1 else float})
    table["order"] = optional(order_numbers, order_numbers == 0)
    return table.assign(at=instrument.timestamps(np.array(times)), symbol=instrument.symbol)
