"""A day's orders through the matcher again, with some left out and one's own added.

`engine/` says what arrived and `exchange/` matches it. Read in this order: `history`, `run`, `broker`, `strategy`,
`account`; then `result`, which puts them together, and `compare`.
"""

from tickscope.rerun.account import NO_ACCOUNT, Account
from tickscope.rerun.arguments import OrderIds, OwnOrders
from tickscope.rerun.broker import Fill, OwnOrder
from tickscope.rerun.compare import MEANING, Comparison, compare
from tickscope.rerun.history import has_faults, why_not
from tickscope.rerun.result import rerun
from tickscope.rerun.sellers import without_largest
from tickscope.rerun.strategy import Market

__all__ = [
    "MEANING",
    "NO_ACCOUNT",
    "Account",
    "Comparison",
    "Fill",
    "Market",
    "OrderIds",
    "OwnOrder",
    "OwnOrders",
    "compare",
    "has_faults",
    "rerun",
    "why_not",
    "without_largest",
]
