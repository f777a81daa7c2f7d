"""Moved to `tickscope.writers.vendors`."""

from importlib import import_module

write_vendor = import_module("tickscope.writers.vendors").write_vendor
