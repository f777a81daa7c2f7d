"""Metrics, dives and their anatomy, order stories and what-if fills, as plain data."""

from tickscope.analysis.dissection import Anatomy, anatomy
from tickscope.analysis.falls import dives
from tickscope.analysis.ghost import WhatIf, what_if
from tickscope.analysis.limits import limit_queues
from tickscope.analysis.measures import metrics
from tickscope.analysis.story import OrderStory, order

__all__ = ["Anatomy", "OrderStory", "WhatIf", "anatomy", "dives", "limit_queues", "metrics", "order", "what_if"]
