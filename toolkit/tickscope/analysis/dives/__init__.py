"""Dives: finding them, and taking one apart."""
