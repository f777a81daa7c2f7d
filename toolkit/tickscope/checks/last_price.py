"""Is each snapshot's last price that of the last trade?"""

from tickscope.checks.result import Check, Result, Sign, Symptom, first_rows, price_text
from tickscope.engine import Replay
from tickscope.model import MISSING


def last_price(replay: Replay) -> Result:
    snapshots, placed = replay.snapshots, replay.alignment.placements
    if not replay.events.size:
        return Result(note="the data has no trades")
    if (snapshots.last_price == MISSING).all():
        return Result(note="the snapshots give no last price" if snapshots.size else "the data has no snapshots")
    symptoms = []
    for k in first_rows(placed["last_differs"]):
        prices = int(snapshots.last_price[k]), int(placed["last_price"][k])
        shown, ours = (price_text(replay, price) if price else "none" for price in prices)
        message = f"The snapshot's last price is {shown}, and the last trade's is {ours}."
        expected, actual = (replay.instrument.to_currency(price) if price else None for price in prices)
        position = replay.snapshot_position[k]
        symptoms.append(Symptom(Check.LAST_PRICE, Sign.LAST_PRICE, message, position, expected, actual, k))
    compared = replay.alignment.compared & (snapshots.last_price != MISSING)
    return Result.of_snapshots(compared, placed["last_differs"], "snapshots", symptoms)
