"""The two ways in which an A-share exchange publishes its orders."""

from typing import Literal, get_args

from tickscope.markets import rules_for, venue_named
from tickscope.model import Instrument

Style = Literal["shanghai", "shenzhen"]
"""Shanghai publishes an order's fills and then only what rests. Shenzhen publishes it whole, and then its fills."""


def own_style(instrument: Instrument) -> Style:
    return "shanghai" if venue_named(instrument.venue).conventions.remainders else "shenzhen"


def style_for(instrument: Instrument, style: Style | None) -> Style:
    """The style asked for, by default the venue's own."""
    if style is None:
        return own_style(instrument)
    if style not in get_args(Style):
        raise ValueError(f'style must be "shanghai" or "shenzhen", not {style!r}')
    if style == "shanghai" and rules_for(instrument).holds_orders:
        raise ValueError('Shanghai\'s feed cannot express the orders that ChiNext held on this date. Use "shenzhen".')
    return style
