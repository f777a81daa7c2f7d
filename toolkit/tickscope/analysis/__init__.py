"""Metrics, dives and their anatomy, order stories and what-if fills, as plain data.

Other packages import what they need from here.
"""

from tickscope.analysis.arguments import end_of, positive_number, whole_number
from tickscope.analysis.dives.anatomy import Anatomy, anatomy
from tickscope.analysis.dives.anatomy_text import SIGNS, words_for
from tickscope.analysis.dives.dives import find_dives
from tickscope.analysis.limits.anatomy import LimitAnatomy, limit_anatomy
from tickscope.analysis.limits.queue import is_limit_queue
from tickscope.analysis.orders.story import OrderStory, order
from tickscope.analysis.orders.what_if import WhatIf, what_if
from tickscope.analysis.patterns import Thresholds, patterns
from tickscope.analysis.steps import starts_stamp, step_end
from tickscope.analysis.tables.auction_path import auction_path
from tickscope.analysis.tables.bars import bars
from tickscope.analysis.tables.factors import factors
from tickscope.analysis.tables.labels import forward_returns
from tickscope.analysis.tables.limit_queues import limit_queues
from tickscope.analysis.tables.metrics import metrics
from tickscope.analysis.tables.money_flow import money_flow
from tickscope.analysis.tables.order_features import order_features
from tickscope.analysis.text import counted, length_text, price_text, size_of, time_text

__all__ = [
    "SIGNS",
    "Anatomy",
    "LimitAnatomy",
    "OrderStory",
    "Thresholds",
    "WhatIf",
    "anatomy",
    "auction_path",
    "bars",
    "counted",
    "end_of",
    "factors",
    "find_dives",
    "forward_returns",
    "is_limit_queue",
    "length_text",
    "limit_anatomy",
    "limit_queues",
    "metrics",
    "money_flow",
    "order",
    "order_features",
    "patterns",
    "positive_number",
    "price_text",
    "size_of",
    "starts_stamp",
    "step_end",
    "time_text",
    "what_if",
    "whole_number",
    "words_for",
]
