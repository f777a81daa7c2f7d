"""A feed comes back whole from its Arrow encoding, and from a store."""

import datetime as dt
import json

import numpy as np
import pandas as pd
import pytest

from tests.batch.test_store import assert_same_feed
from tickscope.batch.parquet import stored_form
from tickscope.batch.store import Store
from tickscope.model import Events, Feed, Gap, Instrument, Kind, Snapshots, Unit
from tickscope.readers import SymbolDay
from tickscope.writers.arrow import ArrowFeed, decode, encode

DATE = dt.date(2024, 11, 3)
COIN = Instrument(
    "BTC", "XX", DATE, "America/New_York", no_limit=True, size_scale=10**8, unit=Unit.COINS, multiplier=0.1
)


def feed_at(*utc):
    """Level updates and snapshots on the night that New York's clocks go back, at 06:00 UTC."""
    times = np.array([pd.Timestamp(f"{DATE} {time}").value for time in utc])
    received = np.append(0, times[1:] + 5)
    levels = np.full((len(times), 2, 1), 2**40)
    events = Events.build(times, kind=Kind.LEVEL, side=1, price=100, qty=2**40, received=received)
    snapshots = Snapshots.build(times, price=levels, qty=levels, queue=levels)
    return Feed(COIN, events, snapshots, gaps=(Gap(1, 2, int(times[0]), int(times[-1])),))


@pytest.mark.parametrize("utc", [("05:10", "05:20"), ("06:10", "06:20"), ("05:10", "06:20", "05:30", "07:00")])
def test_a_repeated_hour_and_fractional_sizes_survive(utc, tmp_path):
    feed, day, store = feed_at(*utc), SymbolDay("BTC", DATE), Store(tmp_path)
    facts, tables = encode(feed)
    assert tables["events"]["time"][0].as_py() == pd.Timestamp("2024-11-03 01:10")
    assert_same_feed(decode(ArrowFeed(json.loads(json.dumps(facts)), tables)), feed)

    entry, tables = stored_form("BTC", feed)
    store.write_day(day, entry, tables)
    store.write_index(DATE, {"BTC": entry})
    assert_same_feed(store.feed(day), feed)


def test_an_empty_feed_without_a_date_survives():
    feed = Feed(Instrument(""))
    assert_same_feed(decode(encode(feed)), feed)
