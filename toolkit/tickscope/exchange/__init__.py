"""A readable exchange: it matches orders, and publishes them with true snapshots in either venue's style.

Read it in this order: `book`, `matching`, `session`, `publish`; then `manual` (orders by hand) or `simulation/`.
"""

from tickscope.exchange.manual import ManualExchange
from tickscope.exchange.receipts import Receipt
from tickscope.exchange.simulation.scenarios import Scenario
from tickscope.exchange.simulation.traders import simulate_feed
from tickscope.exchange.styles import Style

__all__ = ["ManualExchange", "Receipt", "Scenario", "Style", "simulate_feed"]
