"""Compare the simulated days with real ones: `python benchmarks/realism.py FOLDER`, or set TICKSCOPE_REAL_DATA.

The real days are Shanghai's, so all are measured on what that feed can show.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import tickscope

INSIGHT_SYMBOLS = ("600536", "600761", "600961", "601825", "605580")
SESSIONS = {
    "opening auction": "09:30",
    "first half hour": "10:00",
    "10:00 to 11:30": "13:00",
    "13:00 to 14:30": "14:30",
    "14:30 to 14:57": "14:57",
    "closing auction": "23:59",
}
"""Parts of the day, and when each ends."""


def measure(day):
    orders, trades, depth = day.orders, day.trades, day.depth(levels=1, every="3s")
    quoted = depth[clock(depth).between("09:30", "14:56") & (depth["ask_price_1"] > depth["bid_price_1"])]
    spread = quoted["ask_price_1"] - quoted["bid_price_1"]
    cancelled = orders[orders["status"] == "cancelled"]
    part = np.searchsorted(list(SESSIONS.values()), clock(trades).to_numpy(str), "right")
    volume = np.bincount(part, trades["qty"], len(SESSIONS)) / trades["qty"].sum()
    prices = trades.set_index("time")["price"].resample("1min").last().dropna()
    return {
        "orders": len(orders),
        "mean spread, ticks": spread.mean() / 0.01,
        "mean spread, basis points": (spread / quoted["bid_price_1"]).mean() * 1e4,
        "median order, shares": orders["qty"].median(),
        "mean order, shares": orders["qty"].mean(),
        "99th percentile order, shares": orders["qty"].quantile(0.99),
        "median best level, in mean orders": quoted["bid_qty_1"].median() / orders["qty"].mean(),
        "orders cancelled, %": 100 * len(cancelled) / len(orders),
        "median seconds to a cancel": (cancelled["end"] - cancelled["time"]).median().total_seconds(),
        "trades per order": len(trades) / len(orders),
        "one-minute volatility, basis points": prices.pct_change().std() * 1e4,
        **{f"volume, %: {name}": 100 * share for name, share in zip(SESSIONS, volume, strict=True)},
    }


def clock(table):
    return table["time"].dt.strftime("%H:%M")


def real_days(folder):
    yield tickscope.load(folder / "datayes-sse" / "20230201")
    for symbol in INSIGHT_SYMBOLS:
        yield tickscope.load(folder / "insight-sse", symbol=symbol)


def main(folder):
    real = pd.DataFrame([measure(day) for day in real_days(Path(folder))])
    table = pd.DataFrame({"real, least": real.min(), "real, median": real.median(), "real, most": real.max()})
    for name in ("calm", "dive", "limit-down"):
        table[name] = pd.Series(measure(tickscope.sample(name)))
    print(table.to_string(float_format=lambda value: f"{value:,.0f}" if value >= 100 else f"{value:.3g}"))


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else os.environ.get("TICKSCOPE_REAL_DATA") or sys.exit(__doc__))
