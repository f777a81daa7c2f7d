"""Small files for the readers' tests, and a way to compare what was read."""

from pathlib import Path

import numpy as np

SAMPLES = Path(__file__).parents[2] / "data_samples"
NATIVE = "symbol,market,seq,ex_time,local_time,type,price,volume,side,order_id,trade_id,bs_flag"


def write(folder, name, *lines, encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(("\n".join(lines) + "\n").encode(encoding))
    return path


def differences(one, other, ignoring=("source", "line")):
    """The names of what two feeds disagree on, apart from where their rows came from."""
    settings = ("instrument", "ordering", "remainders", "depth_limited", "from_open", "gaps")
    names = [name for name in settings if name not in ignoring and getattr(one, name) != getattr(other, name)]
    for table in ("events", "snapshots"):
        ours, theirs = getattr(one, table)._asdict(), getattr(other, table)._asdict()
        if not len(ours["time"]) and not len(theirs["time"]):
            continue
        names += [
            f"{table}.{name}"
            for name in ours
            if name not in ignoring and not np.array_equal(ours[name], theirs[name], equal_nan=True)
        ]
    return names


def errors(day):
    findings = day.check().findings
    return findings.loc[findings["severity"] == "error", "message"].tolist()
