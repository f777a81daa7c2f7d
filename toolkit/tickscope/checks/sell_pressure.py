"""Around heavy selling, did the offers pile up first, and are trades and snapshots on one clock?"""

import numpy as np
import pandas as pd

from tickscope.checks.result import Check, Result, Sign, Symptom
from tickscope.engine import LEAST_CHANGES, Replay, frame
from tickscope.language import Message
from tickscope.model import ASK, Array, Phase, Shape, Side

LABELS = ["pressure first", "same interval", "pressure after", "no surge"]

LATER, EARLIER = Message("later", "晚"), Message("earlier", "早")
_CHANGES = Message("changes of last price, against the trades' clock", "最新价的变动，与逐笔成交的时间比对")
_NEEDS_BOTH = Message("it needs both trades and snapshots", "需要同时有逐笔成交和快照")
_TIED = Message(
    "the feed ties each snapshot to an event, so there is no order to test",
    "这种行情的每个快照都对应一条逐笔记录，无需检查先后",
)
_TOO_FEW = Message(
    "the last price changes in {count} snapshots, and it takes {least}",
    "最新价只在 {count} 个快照中变动，至少需要 {least} 个",
)
_LAGS = Message(
    "Trades are stamped about {seconds} s {later} than the snapshots that show them: {with_lag:.0%} of last prices "
    "fit with that lag, and {without:.0%} without. The replay allows for it.",
    "逐笔成交的时间戳比对应的快照{later}约 {seconds} 秒：计入这一时差，{with_lag:.0%} 的最新价吻合，"
    "不计则为 {without:.0%}。重建时已作校正。",
)


def sell_pressure(replay: Replay) -> Result:
    """Only the order of the streams can fail. The labels of `episodes` vary on clean data too."""
    lag = replay.alignment.lag
    if not replay.snapshots.size or not replay.events.size:
        return Result(note=_NEEDS_BOTH)
    if replay.snapshots.tied:
        return Result(note=_TIED)
    if lag.changes < LEAST_CHANGES:
        return Result(note=_TOO_FEW.with_fields(count=lag.changes, least=LEAST_CHANGES))
    symptoms = []
    if lag.seconds:
        message = _LAGS.with_fields(
            seconds=abs(lag.seconds),
            later=LATER if lag.seconds > 0 else EARLIER,
            with_lag=lag.share_at_lag,
            without=lag.share_as_stamped,
        )
        first, last = int(replay.tape.position[0]), replay.timeline.size
        symptoms = [Symptom(Check.SELL_PRESSURE, Sign.LAG, message, first, 0, lag.seconds, until=last)]
    return Result(lag.changes, len(symptoms), _CHANGES, symptoms)


def episodes(
    replay: Replay,
    *,
    over_median: float = 3,
    over_previous: float = 2,
    history: int = 100,
    heavy: float = 0.95,
    within: int = 3,
) -> pd.DataFrame:
    """Episodes of heavy selling, each labelled by when the best offer surged.

    A surge is a best-ask size at least `over_median` times the median of up to `history` earlier snapshots and
    `over_previous` times the previous one. An interval between snapshots is heavy when its seller-initiated volume
    reaches the `heavy` quantile of the day's non-zero intervals. Heavy intervals `within` that many snapshots are one
    episode, and the earliest surge as near to its start labels it.
    """
    snapshots, tape = replay.snapshots, replay.tape
    trading = (snapshots.shapes() == Shape.BOOK) & (replay.market.phases.at(snapshots.time) == Phase.CONTINUOUS)
    rows = np.flatnonzero(trading & (snapshots.depth > 0))
    offered = pd.Series(snapshots.qty[rows, ASK, :1].sum(axis=1))
    earlier = offered.shift()
    usual = earlier.rolling(history, min_periods=1).median()
    surges = np.flatnonzero((offered > 0) & (offered >= over_median * usual) & (offered >= over_previous * earlier))

    position = replay.snapshot_position[rows]
    sold_by = np.append(0, np.cumsum(tape.qty * (tape.side == Side.SELL)))[tape.count_at(position)]
    sold = np.diff(sold_by, prepend=0)
    heavies: Array = np.flatnonzero(sold >= np.quantile(sold[sold > 0], heavy)) if sold.any() else rows[:0]
    opens = np.diff(heavies, prepend=-within - 1) > within
    first, last = heavies[opens], heavies[np.roll(opens, -1)]
    surge = np.append(surges, len(rows) + within + 1)[np.searchsorted(surges, first - within)]
    label = np.where(surge > first + within, 3, np.sign(surge - first) + 1)
    times = replay.instrument.timestamps(snapshots.time[rows])
    columns = {
        "end": times[last],
        "sold": replay.instrument.to_size(sold_by[last] - sold_by[first] + sold[first]),
        "label": pd.Categorical.from_codes(label, pd.Index(LABELS)),
        "surge_time": times[np.minimum(surge, len(rows) - 1)].where(label != 3),
        "snapshot": rows[first],
    }
    return frame(replay, snapshots.time[rows[first]], position[first], columns)
