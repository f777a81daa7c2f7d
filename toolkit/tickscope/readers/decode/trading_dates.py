"""Give each row of a batch its instant and its trading date."""

import datetime as dt
from typing import NamedTuple

import numpy as np

from tickscope.markets import Venue, time_of_day
from tickscope.model import DAY, MISSING, Array, DataError
from tickscope.model.clock import EPOCH, to_instant, to_wall
from tickscope.readers.dates import day_number, normal_date
from tickscope.readers.decode.cells import Cells
from tickscope.readers.decode.times import Stamps, stamps
from tickscope.readers.vocabulary import DEFAULT_ZONE

_DAWN = DAY // 4
"""No night session lasts until this time of day."""


class RowTimes(NamedTuple):
    """When each row of a batch happened."""

    time: Array
    """Instants. Rows without a date lie on 1970-01-01 until their day is assembled."""
    received: Array
    """Arrival instants, or 0."""
    date: Array
    """The trading date in days since 1970; 0 for none, and MISSING for a row that only pads its file."""
    in_utc: bool
    """Whether the file gave instants. Otherwise its stamps were read on the clock that `zone_of_stamps` names."""


def zone_of_stamps(cells: Cells, venue: Venue) -> str:
    return cells.layout.zone or venue.zone or DEFAULT_ZONE


def row_times(
    cells: Cells, venues: list[Venue], venue_index: Array, named: dt.date | None, wanted: dt.date | None
) -> RowTimes:
    """`named` is the date in the file's path, and `wanted` the one that the user asked for."""
    likely = wanted or named
    written = stamps(cells, "time", likely) if "time" in cells else Stamps(np.zeros(len(cells), np.int64))
    stated = _stated_dates(cells, likely)
    if cells.layout.kind != "resting":
        cells.refuse("time", (stated != MISSING) & (written.time == MISSING), "but every row needs a time")
    time, arrival = np.maximum(written.time, 0), _arrivals(cells, likely)
    # A row without a date takes the one date that the others state, or else the date in the path.
    one_date = stated.max() > 0 and stated.max() == stated[stated > 0].min()
    date = np.where(stated == 0, stated.max() if one_date else day_number(named), stated)
    received = np.zeros(len(cells), np.int64)

    for number, venue in enumerate(venues):
        rows = slice(None) if len(venues) == 1 else np.flatnonzero(venue_index == number)
        zone, clock, day = zone_of_stamps(cells, venue), time[rows], np.maximum(date[rows], 0)
        dated = clock >= DAY
        # A saved day states its date, or else lies on one calendar date.
        has_night = venue.day_starts is not None and not cells.settled["saved"]
        if has_night and not dated.all():
            day = np.where(day == 0, day_number(wanted), day)
            day = np.where(dated, day, _calendar_days(cells, venue, clock, day))
        wall = to_wall(clock, zone) if written.in_utc else np.where(dated, clock, clock + day * DAY)
        instants = clock if written.in_utc else to_instant(wall, zone)
        by_venue = venue.trading_dates(instants) if venue.zone and not cells.settled["saved"] else wall // DAY
        # A date column beside full stamps is the trading date, unless the venue's own trading day says otherwise.
        keeps_stated = (stated[rows] == MISSING) | ((stated[rows] > 0) & (not has_night))
        date[rows] = np.where(keeps_stated, stated[rows], np.where(wall >= DAY, by_venue, 0))
        time[rows] = instants
        if arrival is not None:
            at = arrival.time[rows]
            own = at if arrival.in_utc else to_instant(np.where(at < DAY, at + wall // DAY * DAY, at), zone)
            received[rows] = np.where(at > 0, own, 0)
    return RowTimes(time, received, date, written.in_utc)


def _stated_dates(cells: Cells, likely: dt.date | None) -> Array:
    """The date column in days since 1970; 0 where blank, and MISSING for the rows dated 0 that some vendors add."""
    texts, index = cells.distinct("date")
    days = np.zeros(len(texts), np.int64)
    for number, text in enumerate(texts):
        try:
            days[number] = 0 if not text else MISSING if text == "0" else day_number(normal_date(text, likely))
        except ValueError as error:
            cells.fail("date", np.argmax(index == number), str(error))
    return days.take(index)


def _arrivals(cells: Cells, likely: dt.date | None) -> Stamps | None:
    """Arrival times order nothing, so unreadable ones are left out."""
    try:
        return stamps(cells, "received", likely) if "received" in cells else None
    except DataError:
        return None


def _calendar_days(cells: Cells, venue: Venue, clock: Array, date: Array) -> Array:
    """The calendar day of each time of day, on a venue whose trading day opens the evening before.

    Files give either date. An evening row that follows daytime rows of its date is on that calendar date, and so is
    one dated on a day off. Any other row is dated by its trading day, whose night session came first.
    """
    assert venue.day_starts is not None
    evening, days = clock >= time_of_day(venue.day_starts), date.copy()
    had_daytime = cells.settled.setdefault("dates with daytime rows", set())
    for day in np.unique(date).tolist():
        rows = date == day
        daytime = rows & ~evening
        if day and venue.trading_dates(to_instant(np.array([day * DAY + _DAWN]), venue.zone or "UTC"))[0] != day:
            continue
        night_opens = day_number(venue.evening_before(EPOCH + dt.timedelta(day)))
        if day not in had_daytime:
            days[rows & evening & (np.cumsum(daytime) == 0)] = night_opens
        days[rows & (clock < _DAWN)] = night_opens + 1
        if daytime.any():
            had_daytime.add(day)
    cells.settled["note"] = "The rows give times of day, so evening rows that come first are of the evening before."
    return days
