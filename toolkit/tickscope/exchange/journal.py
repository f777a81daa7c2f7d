"""The exchange's own record of all that happened, from which either venue's feed is written."""

import struct

import numpy as np

from tickscope.model import Array, Kind

ADD, TRADE, CANCEL, STATUS = int(Kind.ADD), int(Kind.TRADE), int(Kind.CANCEL), int(Kind.STATUS)

UNFILLED = 1 << 15
"""A flag on the exchange's own cancel of what a market order could not fill."""

ROW = np.dtype(
    [
        ("time", "<i8"),
        ("kind", "i1"),
        ("side", "i1"),
        ("flags", "<u2"),
        ("price", "<i8"),
        ("qty", "<i8"),
        ("order", "<u4"),
        ("against", "<u4"),
    ]
)
"""Rows are numbered from 1, and an order's id is the number of its row.

A trade's `order` is its aggressor, or the buyer in an auction, and `against` is the other party.
"""

pack = struct.Struct("<qbbHqqII").pack
"""A `ROW` as bytes. A long day is tens of millions of rows, too many to keep as objects."""


def rows_of(journal: bytes | bytearray) -> Array:
    return np.frombuffer(journal, ROW)
