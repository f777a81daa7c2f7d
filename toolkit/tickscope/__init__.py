"""Rebuild a limit order book from tick data, prove it against the exchange's snapshots, and play it back.

day = tickscope.load("20230201/")   # or tickscope.sample()
day.check()
day.player()
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "DataError": "model",
    "Day": "day",
    "Exchange": "simulation",
    "Layout": "readers",
    "Venue": "markets",
    "convert": "scanning",
    "load": "loading",
    "sample": "samples",
    "scan": "scanning",
    "simulate": "simulation",
}
__all__ = [*_HOMES, "faults"]


def __getattr__(name: str) -> Any:
    """Import each public name on first use, so that a command or a worker loads only what it needs."""
    if name == "faults":
        return import_module("tickscope.faults")
    if name not in _HOMES:
        raise AttributeError(f"module 'tickscope' has no attribute {name!r}")
    return getattr(import_module(f"tickscope.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
