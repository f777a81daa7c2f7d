"""Make one symbol-day's `Feed` from its rows, once every file has been read."""
