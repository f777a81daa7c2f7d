"""Whole simulated days: a scenario gives the stock a value, and a crowd of traders pulls the price after it."""
