"""Metrics, dives and their anatomy, order stories and what-if fills, as plain data."""

from tickscope.analysis.falls import dives
from tickscope.analysis.ghost import WhatIf, what_if
from tickscope.analysis.limits import limit_queues
from tickscope.analysis.measures import metrics
from tickscope.analysis.story import OrderStory, order

__all__ = ["OrderStory", "WhatIf", "dives", "limit_queues", "metrics", "order", "what_if"]
