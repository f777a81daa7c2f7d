"""The two ways in which an A-share exchange publishes its orders."""

from typing import Literal, get_args

from tickscope.language import Message
from tickscope.markets import rules_for, venue_named
from tickscope.model import Instrument

Style = Literal["shanghai", "shenzhen"]
"""Shanghai publishes an order's fills and then only what rests. Shenzhen publishes it whole, and then its fills."""

_BAD_STYLE = Message(
    'style must be "shanghai" or "shenzhen", not {style!r}', 'style 必须是 "shanghai" 或 "shenzhen"，不能是 {style!r}'
)
_HELD_ORDERS = Message(
    'Shanghai\'s feed cannot express the orders that ChiNext held on this date. Use "shenzhen".',
    '上交所的行情格式无法表示创业板在这一天暂存的委托。请用 "shenzhen"。',
)


def own_style(instrument: Instrument) -> Style:
    return "shanghai" if venue_named(instrument.venue).conventions.remainders else "shenzhen"


def style_for(instrument: Instrument, style: Style | None) -> Style:
    """The style asked for, by default the venue's own."""
    if style is None:
        return own_style(instrument)
    if style not in get_args(Style):
        raise ValueError(_BAD_STYLE(style=style))
    if style == "shanghai" and rules_for(instrument).holds_orders:
        raise ValueError(_HELD_ORDERS())
    return style
