"""Cells as times. Those that differ only in their digits are read together, so no spelling is slow."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tickscope.model import DAY, MISSING, SECOND, Array, Instrument
from tickscope.readers.cells import Cells, as_matrix, distinct_rows, spread
from tickscope.readers.names import normal_date
from tickscope.readers.numbers import SPREADSHEET
from tickscope.readers.vocabulary import TIME_UNITS

_LONGEST = 64
_CLOCK = re.compile(
    r"(?:0 days |(?P<date>.*?(?:0|日|,))(?:[ T_-]|(?<=日)) *)??(?P<before>上午|下午)? ?"
    r"(?P<h>00?):(?P<m>00?)(?::(?P<s>00?))?(?:[.,: ](?P<f>0+))? ?(?P<after>[AP]M)?"
    r" ?(?:(?P<utc>Z|UTC)|(?P<sign>[-+])(?P<zh>00):?(?P<zm>00)?)?".encode(),
    re.IGNORECASE,
)
_DIGITS = re.compile(rb"(?:(?P<date>0{8})[ T_-])?(?P<n>0+)(?:[.,](?P<f>0*))?")
_EXPONENT = re.compile(rb"\d[.,]?\d*E\+?\d+", re.IGNORECASE)
_PADDING = b" \t\"'="
_ANY = 2**63 - 1
_NOT_A_TIME = "not a time such as 09:30:00.120"


Span = tuple[int, int]
Term = tuple[int, int, int, int]
"""Where a number's digits start and stop, its unit, and the most that it may be."""


class _Unreadable(Exception):
    """Why, and which of the rows shows it."""


def midnight_of(date: dt.date | None) -> int:
    return Instrument("", date=date, zone="UTC").midnight


def wall_clock(utc: Array, zone: str) -> Array:
    """Nanoseconds since 1970 in UTC, as they read on a zone's clocks."""
    stamps = pd.DatetimeIndex(np.asarray(utc).view("datetime64[ns]"), tz="UTC")
    return np.asarray(stamps.tz_convert(zone).tz_localize(None)).view(np.int64)


def times(cells: Cells, field: str, likely: dt.date | None = None) -> Array:
    """Wall-clock nanoseconds: below `DAY` where a cell gives no date, and MISSING where it is blank."""
    values, layout = cells[field], cells.layout
    if "%" in layout.time_format and not pa.types.is_temporal(values.type):
        text = pc.utf8_trim_whitespace(values.cast(pa.string())).to_pandas()
        stamps = pd.to_datetime(text, format=layout.time_format, errors="coerce", utc="%z" in layout.time_format)
        cells.refuse(field, (stamps.isna() & text.notna()).to_numpy(), f"not a time like {layout.time_format}")
        values = pa.array(stamps if "%d" in layout.time_format else stamps - stamps.dt.normalize())
    if pa.types.is_string(values.type) and _EXPONENT.fullmatch(str(values[0].as_py()).encode()):
        with suppress(pa.ArrowInvalid):
            counts = values.cast(pa.float64())
            values = counts if pc.max(counts).as_py() < 1e9 else values  # longer ones have lost digits
    kind = values.type
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind) or pa.types.is_duration(kind):
        unit = TIME_UNITS["seconds" if kind.unit == "s" else kind.unit]
        counted = values.view(pa.int32() if kind.bit_width == 32 else pa.int64()).cast(pa.int64())
        time = counted.fill_null(0).to_numpy() * unit
        time = wall_clock(time, layout.zone) if getattr(kind, "tz", None) else time
        return np.where(values.is_null().to_numpy(zero_copy_only=False), MISSING, time)
    if pa.types.is_floating(kind):
        cells.refuse(field, values.fill_null(0).to_numpy() > 2.0**53, "too large for a float. Keep it an integer")
        whole = pc.all(pc.equal(pc.floor(values), values)).as_py()
        values = values.cast(pa.int64()) if whole else values
    time = np.empty(len(values), np.int64)
    for rows, shape, text in _by_shape(values.cast(pa.string())):
        try:
            time[rows] = _read(shape, text, layout.time_format, layout.zone, likely)
        except _Unreadable as error:
            cells.fail(field, np.arange(len(values))[rows][error.args[1]], error.args[0])
    return time


def _by_shape(values: pa.Array) -> Iterator[tuple[Array | slice, bytes, Array]]:
    """Rows that are alike once every digit is 0, that shape, and their bytes as a matrix."""
    text = as_matrix(values)
    if text is None or text.shape[1] > _LONGEST:
        values = values.fill_null("")
        longest = pc.max(pc.binary_length(values)).as_py() or 1
        if longest > _LONGEST:
            values = pc.binary_slice(pc.utf8_trim_whitespace(values).view(pa.binary()), 0, _LONGEST).view(pa.string())
        text = as_matrix(pc.ascii_rpad(values, min(longest, _LONGEST)))
    if text is None:  # no rows
        return
    digits = text - np.uint8(ord("0"))
    digits *= (digits < 10).view(np.uint8)
    shapes, index = distinct_rows(np.subtract(text, digits, out=digits))
    if len(shapes) == 1:
        yield slice(None), shapes[0], text
        return
    order = np.argsort(index, kind="stable")
    for shape, rows in zip(shapes, np.split(order, np.cumsum(np.bincount(index))[:-1]), strict=True):
        yield rows, shape, text.take(rows, axis=0)


def _sum_of(text: Array, terms: list[Term], why: str = _NOT_A_TIME) -> Array:
    """For each row, the numbers that its digits spell, times their units."""
    total, wrong = np.zeros(len(text), np.int64), np.zeros(len(text), bool)
    for start, stop, unit, most in terms:
        number = np.zeros(len(text), np.min_scalar_type(10 ** (stop - start)))
        for place in range(start, stop):
            number *= 10
            number += text[:, place].copy() & 15  # the copy is quicker than arithmetic with a stride
        wrong |= number > most
        total += np.multiply(number, unit, dtype=np.int64, casting="unsafe")
    if wrong.any():
        raise _Unreadable(why, np.argmax(wrong))
    return total


def _clock(hour: Span, minute: Span, second: Span) -> list[Term]:
    return [(*hour, 3600 * SECOND, 23), (*minute, 60 * SECOND, 59), (*second, SECOND, 59)]


def _fraction(start: int, stop: int) -> Term:
    """Decimals of a second, down to the nanosecond."""
    digits = min(stop - start, 9)
    return start, start + digits, 10 ** (9 - digits), _ANY


def _read(shape: bytes, text: Array, form: str, zone: str, likely: dt.date | None) -> Array | int:
    start, stop = len(shape) - len(shape.lstrip(_PADDING)), len(shape.rstrip(_PADDING))
    if start >= stop:
        return MISSING
    found = _CLOCK.fullmatch(shape, start, stop) or _DIGITS.fullmatch(shape, start, stop)
    if not found:
        rounded = _EXPONENT.fullmatch(shape, start, stop)
        raise _Unreadable(f"which has lost digits. {SPREADSHEET}" if rounded else _NOT_A_TIME, 0)
    first, last = found.span("f")
    rounding = text[:, first + 9] >= ord("5") if last - first > 9 else 0
    midnight = _midnights(text[:, slice(*found.span("date"))], likely) if found["date"] else 0
    if found.re is _DIGITS:
        fraction = _sum_of(text, [_fraction(first, last)]) + rounding if found["f"] else 0
        return midnight + _from_digits(text, *found.span("n"), fraction, form, zone)
    if not found["s"]:
        raise _Unreadable(f"which has lost its {'hour' if found['f'] else 'seconds'}. {SPREADSHEET}", 0)
    time = _sum_of(text, [*_clock(*map(found.span, "hms")), _fraction(first, last)])
    if half := found["after"] or found["before"]:
        time = time % (DAY // 2) + DAY // 2 * (half.upper() in (b"PM", "下午".encode()))
    time += midnight + rounding
    if found["date"] and (found["utc"] or found["sign"]):
        offset = _sum_of(text, [(*found.span("zh"), 3600 * SECOND, _ANY), (*found.span("zm"), 60 * SECOND, _ANY)])
        return wall_clock(time + (offset if found["sign"] == b"-" else -offset), zone)
    return time


def _from_digits(text: Array, start: int, stop: int, fraction: Array | int, form: str, zone: str) -> Array:
    """Packed clock digits, with or without a date ahead of them, or a count of some unit."""
    length, unit = stop - start, TIME_UNITS.get(form)
    dated = length in (14, 16, 17) and (length != 16 or text[0, start] == ord("2"))
    if unit is None and not dated and length > 9:
        unit = {10: 10**9, 13: 10**6, 16: 10**3, 19: 1}.get(length)
    if unit and length <= 19:
        time = _sum_of(text, [(start, stop, unit, 7 * 10**18 // unit)]) + fraction * unit // SECOND
        return np.where(time < 365 * DAY, time, wall_clock(time, zone)) if time.max() >= DAY else time
    if length > 9 and not dated:
        raise _Unreadable(_NOT_A_TIME, 0)
    why = f"{_NOT_A_TIME}. If it counts seconds or hundredths, say so with a Layout's time_format"
    if length < 5 and form == "auto" and (wrong := _sum_of(text, [(start, stop, 1, _ANY)]) + fraction > 0).any():
        raise _Unreadable(why, np.argmax(wrong))
    midnight = _midnights(text[:, start : start + 8], None) if dated else 0
    decimals = length - 14 if dated else {"HHMMSScc": 2, "HHMMSSmmm": 3}.get(form, 3 if length > 6 else 0)
    start += 8 * dated
    minute, second, part = (max(start, stop - decimals - back) for back in (4, 2, 0))
    terms = [*_clock((start, minute), (minute, second), (second, part)), (part, stop, SECOND // 10**decimals, _ANY)]
    return _sum_of(text, terms, why) + (midnight + fraction // 10**decimals)


def _midnights(text: Array, likely: dt.date | None) -> Array:
    dates, index = distinct_rows(np.ascontiguousarray(text))
    midnights = []
    for number, date in enumerate(dates):
        try:
            midnights.append(midnight_of(normal_date(date.decode(errors="replace").rstrip(","), likely)))
        except ValueError as error:
            raise _Unreadable(str(error), np.argmax(index == number)) from None
    return spread(midnights, index, np.int64)
