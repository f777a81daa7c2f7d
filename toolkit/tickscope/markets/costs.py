"""What a trade costs besides its price, and when what was bought may be sold."""

import datetime as dt
from typing import NamedTuple

from tickscope.markets.venue import rules_for, venue_named
from tickscope.model import Instrument

USUAL_COMMISSION = 0.0001
"""What brokers commonly charge, as a share of the traded value."""

_A_SHARE_VENUES = ("SSE", "SZSE", "BSE")
_LEAST_COMMISSION = 5.0

# Each table gives the rates from a date on, latest first.
_STAMP_DUTY = (  # on a buy, on a sale
    (dt.date(2023, 8, 28), (0.0, 0.0005)),
    (dt.date(2008, 9, 19), (0.0, 0.001)),
    (dt.date(2008, 4, 24), (0.001, 0.001)),
    (dt.date.min, (0.003, 0.003)),
)
_TRANSFER_FEE = {  # of the value, and for each share
    "SSE": ((dt.date(2022, 4, 29), (1e-5, 0.0)), (dt.date(2015, 8, 1), (2e-5, 0.0)), (dt.date.min, (0.0, 3e-4))),
    "SZSE": ((dt.date(2022, 4, 29), (1e-5, 0.0)), (dt.date(2015, 8, 1), (2e-5, 0.0)), (dt.date.min, (2.55e-5, 0.0))),
    "BSE": ((dt.date(2022, 4, 29), (1e-5, 0.0)), (dt.date.min, (2.5e-5, 0.0))),
}


class TradingTerms(NamedTuple):
    """The terms on which one instrument trades on one day. The defaults are for a market whose terms are not known."""

    stamp_duty_on_buys: float = 0
    stamp_duty_on_sales: float = 0
    transfer_fee: float = 0
    transfer_fee_a_share: float = 0
    least_commission: float = 0
    """On each order that trades."""
    sells_short: bool = True
    sells_same_day: bool = True
    """False under T+1."""


def terms_of(instrument: Instrument) -> TradingTerms:
    """A day without a date has the latest rates. Every fund counts as T+1, since a code does not say which are not."""
    venue, board = venue_named(instrument.venue).name, rules_for(instrument).board
    if venue not in _A_SHARE_VENUES:
        return TradingTerms()
    if board in ("fund", "convertible", "bond"):
        return TradingTerms(least_commission=_LEAST_COMMISSION, sells_short=False, sells_same_day=board != "fund")
    date = instrument.date or dt.date.max
    stamp_duty, transfer_fee = (
        next(rates for since, rates in table if since <= date) for table in (_STAMP_DUTY, _TRANSFER_FEE[venue])
    )
    return TradingTerms(*stamp_duty, *transfer_fee, _LEAST_COMMISSION, sells_short=False, sells_same_day=False)
