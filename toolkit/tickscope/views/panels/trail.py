"""The life of a followed order or a ghost order, as the panels draw it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.analysis import OrderStory, WhatIf
from tickscope.engine import Replay
from tickscope.model import ASK, BID, MISSING, Array
from tickscope.views.look import Look
from tickscope.views.panels.stretch import Stretch, Trace, keyed


class Place(NamedTuple):
    price: int
    remaining: int
    ahead: int
    """MISSING where the data cannot tell."""


class Trail(NamedTuple):
    order_id: int | None
    """None for a ghost."""
    side: int
    inferred: bool
    exact: bool
    """If not, the shares ahead are an upper bound."""
    start: int
    """The position at which it arrives."""
    queue: Array
    """A row for each change in its queue: position, and then a `Place`."""
    fills: Array
    """A row for each fill: position, price and shares."""
    cancels: Array
    """The same for each cancel."""
    losses: Array
    """The same for shares that were removed because a snapshot did not show them."""

    @classmethod
    def of(cls, replay: Replay, story: object) -> "Trail":
        """From the result of `day.order` or `day.what_if`."""
        if not isinstance(story, OrderStory | WhatIf):
            raise TypeError(f"A ghost is the result of day.what_if(...), not {type(story).__name__}.")

        def rows(table: pd.DataFrame, *names: str) -> Array:
            scaled = table.assign(price=(table["price"] * replay.instrument.price_scale).round())
            return scaled[["position", "price", *names]].fillna(MISSING).to_numpy(np.int64, copy=True)

        queue, fills = rows(story.queue_by_event, "remaining", "ahead"), rows(story.fills, "qty")
        side = BID if story.side == "buy" else ASK
        if isinstance(story, OrderStory):
            cancels, losses = (rows(story.events[story.events["event"] == kind], "qty") for kind in ("cancel", "lost"))
            return cls(story.order_id, side, story.inferred, True, story.position, queue, fills, cancels, losses)
        cancels = losses = fills[:0]
        if story.status == "cancelled":
            queue[-1:, 2] = 0
            cancels = np.array([[story.end_position, MISSING, story.qty - story.filled]])
        return cls(None, side, False, story.exact, story.position, queue, fills, cancels, losses)

    @property
    def stops(self) -> Array:
        """The positions at which it arrives, moves up, fills or leaves."""
        moves = np.diff(self.queue[:, 1:], axis=0, prepend=-1).any(axis=1)
        return np.unique(np.concatenate([[self.start], self.queue[moves, 0], self.fills[:, 0], self.cancels[:, 0]]))

    def place(self, position: int) -> Place | None:
        """Where it waits at a position, if it does."""
        row = int(self.queue[:, 0].searchsorted(position, "right")) - 1
        return Place(*self.queue[row, 1:].tolist()) if row >= 0 and self.queue[row, 2] else None

    def name(self, look: Look) -> str:
        if self.order_id is None:
            return look.say("ghost")
        return f"{look.say('order')} {self.order_id}" + f" ({look.say('inferred')})" * self.inferred

    def status(self, look: Look, position: int) -> str:
        """A sentence that tells only what has happened by a position."""
        if position < self.start:
            return look.say("trail_coming", name=self.name(look)) + look.say("full_stop")
        if place := self.place(position):
            amounts = {"left": look.amount(place.remaining), "ahead": look.amount(place.ahead)}
            keys = {0: "trail_first", MISSING: "trail_somewhere"}
            key = keys.get(place.ahead, "trail_waiting" if self.exact else "trail_bounded")
            state = look.say(key, price=look.price(place.price), **amounts)
        else:
            state = look.say("trail_gone")
        text = look.say(
            "trail", name=self.name(look), side=look.say("buy" if self.side == BID else "sell"), state=state
        )
        for key, rows in (("trail_filled", self.fills), ("trail_cancelled", self.cancels), ("trail_lost", self.losses)):
            if qty := int(rows[rows[:, 0] <= position, 2].sum()):
                text += look.say(key, amount=look.amount(qty))
        text += look.say("full_stop")
        return text + (look.say("space") + look.say("no_reaction")) * (self.order_id is None)

    def traces(self, view: Stretch) -> list[Trace]:
        """A line while it waits, and a star at each fill."""
        look, time_at = view.look, view.replay.timeline.time_at
        first = int(view.replay.timeline.position_at(view.start - 1))
        queue = self.queue[self.queue[:, 0] <= view.position]
        queue = queue[max(int(queue[:, 0].searchsorted(first, "right")) - 1, 0) :]
        price = np.where(queue[:, 2] > 0, view.currency(queue[:, 1]), np.nan)
        turns = np.flatnonzero(np.append(True, price[1:] != price[:-1])[: len(price)])
        edges = np.clip(np.append(time_at(queue[turns, 0]), view.stop), view.start, view.end)
        fills = self.fills[(self.fills[:, 0] > first) & (self.fills[:, 0] <= view.position)]
        colour = look.colours.note if self.order_id is None else look.colours.text
        waiting = {"x": view.x(np.repeat(edges, 2)[1:-1]), "y": np.repeat(price[turns], 2), "hoverinfo": "skip"}
        line = {"color": colour, "width": 2, "dash": "dash" if self.order_id is None else "solid"}
        stars = {
            "x": view.x(time_at(fills[:, 0])),
            "y": view.currency(fills[:, 1]),
            "customdata": fills[:, 2] / look.lot,
            "marker": {
                "symbol": "star",
                "size": 11,
                "color": colour,
                "line": {"width": 1, "color": look.colours.paper},
            },
            "hovertemplate": f"%{{x}}<br>%{{customdata:,}} {look.unit} @ %{{y}}<extra>{self.name(look)}</extra>",
        }
        legend = keyed(self.name(look), "★", colour)
        return [
            {**legend, **waiting, "mode": "lines", "line": line, "showlegend": False},
            {**legend, **stars, "mode": "markers"},
        ]
