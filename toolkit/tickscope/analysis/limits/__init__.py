"""The anatomy of a queue at a price limit."""
