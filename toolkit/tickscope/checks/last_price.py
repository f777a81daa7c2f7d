"""Is each snapshot's last price that of the last trade?"""

from tickscope.checks.result import NO_SNAPSHOTS, SNAPSHOTS, Check, Result, Sign, Symptom, first_rows, price_text
from tickscope.engine import Replay
from tickscope.language import Message
from tickscope.model import MISSING

_NO_TRADES = Message("the data has no trades", "该数据没有逐笔成交")
_NO_PRICE = Message("the snapshots give no last price", "快照不含最新价")
_NONE = Message("none", "空")
_DIFFERS = Message(
    "The snapshot's last price is {shown}, and the last trade's is {ours}.",
    "快照的最新价为 {shown}，最后一笔成交的价格为 {ours}。",
)


def last_price(replay: Replay) -> Result:
    snapshots, placed = replay.snapshots, replay.alignment.placements
    if not replay.events.size:
        return Result(note=_NO_TRADES)
    if (snapshots.last_price == MISSING).all():
        return Result(note=_NO_PRICE if snapshots.size else NO_SNAPSHOTS)
    symptoms = []
    for k in first_rows(placed["last_differs"]):
        prices = int(snapshots.last_price[k]), int(placed["last_price"][k])
        shown, ours = (price_text(replay, price) if price else _NONE for price in prices)
        message = _DIFFERS.with_fields(shown=shown, ours=ours)
        expected, actual = (replay.instrument.to_currency(price) if price else None for price in prices)
        position = replay.snapshot_position[k]
        symptoms.append(Symptom(Check.LAST_PRICE, Sign.LAST_PRICE, message, position, expected, actual, k))
    compared = replay.alignment.compared & (snapshots.last_price != MISSING)
    return Result.of_snapshots(compared, placed["last_differs"], SNAPSHOTS, symptoms)
