"""What a conversion must allow for on a venue whose trading day begins on the evening before.

Vendors cut their files at midnight, so such a day lies in two files, which may be converted at different times.
"""

import datetime as dt
from dataclasses import replace

import numpy as np

from tickscope.batch.parquet import Entry, checksum
from tickscope.markets import venue_named
from tickscope.model import Feed
from tickscope.readers import Reading, SymbolDay

_LONGEST_BREAK_DAYS = 5


def spans_files(reading: Reading) -> bool:
    """After a pass: whether it met such a venue, so that files cannot be converted one date at a time."""
    venues = {venue for origin in reading.origins for facts in origin.facts.values() for venue in facts.venues}
    return any(venue_named(venue).day_starts for venue in venues | {origin.layout.venue for origin in reading.origins})


def completes(new: Entry, stored: Entry) -> bool:
    """Whether a day comes from all the files of its stored copy and from more, as when its second file has arrived."""
    if not venue_named(new["venue"]).day_starts or by_calendar_date(stored):
        return False
    return all(stored["file_checksums"]) and set(stored["file_checksums"]) < set(new["file_checksums"])


def by_calendar_date(entry: Entry) -> bool:
    """Whether version 1 stored this day. It knew no night sessions, so the day may hold the next one's evening."""
    return bool(entry["utc_offsets"] == "{}")


def days_before(day: SymbolDay, feed: Feed) -> list[SymbolDay]:
    """The calendar days on which a trading day may have begun."""
    if day.date is None or not venue_named(feed.instrument.venue).day_starts:
        return []
    return [day._replace(date=day.date - dt.timedelta(back)) for back in range(1, _LONGEST_BREAK_DAYS + 1)]


def overlap(earlier: Feed, later: Feed) -> bool:
    """Whether the later day starts before the earlier has ended."""
    first, second = (np.append(feed.events.time, feed.snapshots.time) for feed in (earlier, later))
    return bool(len(first) and len(second) and second.min() <= first.max())


def same_but_for_date(one: Feed, other: Feed) -> bool:
    return checksum(replace(one, instrument=replace(one.instrument, date=other.instrument.date))) == checksum(other)
