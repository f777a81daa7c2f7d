"""Turn events into effects, against a live book."""
