"""A readable exchange: it matches orders, and publishes them with true snapshots in either venue's style.

Read it in this order: `book`, `matching`, `session`, then `desk` (orders by hand) or `traders` (a simulated day).
"""

from tickscope.exchange.accounts import Account
from tickscope.exchange.desk import Desk
from tickscope.exchange.publish import Style
from tickscope.exchange.scenarios import Scenario
from tickscope.exchange.traders import simulate_feed

__all__ = ["Account", "Desk", "Scenario", "Style", "simulate_feed"]
