"""The player. Python computes every frame; the JavaScript in js/ keeps the clock and paints."""

from tickscope.views.player.widget import Player

__all__ = ["Player"]
