"""Every queue of the book, moved forward through the effects, for the checks that look inside levels all day."""

from typing import NamedTuple

import numpy as np

from tickscope.engine import ANONYMOUS, NONE, QUEUE, Ladder, Replay, apply
from tickscope.jit import Int, helper
from tickscope.model import Array

_PLACE = np.dtype([("qty", "i8"), ("before", "i4"), ("after", "i4")], align=True)


class Lines(NamedTuple):
    ladder: Ladder
    effects: Array
    queues: Array
    places: Array

    @classmethod
    def empty(cls, replay: Replay) -> "Lines":
        queues = np.full(2 * len(replay.log.levels), NONE, np.int32).view(QUEUE)
        return cls(
            Ladder.empty(replay.log.prices), replay.log.effects, queues, np.zeros(len(replay.log.order_event), _PLACE)
        )


@helper
def advance(lines: Lines, start: Int, stop: Int) -> None:
    """Apply the effects from `start` to `stop`."""
    for i in range(np.uint64(start), np.uint64(stop)):
        effect = lines.effects[i]
        order = effect["order"]
        apply(lines.ladder, effect, 1)
        if order == ANONYMOUS:
            continue
        place, queue = lines.places[np.uint32(order)], lines.queues[np.uint32(effect["level"])]
        place["qty"] += effect["change"]
        if effect["count"] > 0:
            place["before"], place["after"] = queue["tail"], NONE
            if queue["tail"] == NONE:
                queue["head"] = order
            else:
                lines.places[np.uint32(queue["tail"])]["after"] = order
            queue["tail"] = order
        elif effect["count"] < 0:
            if place["before"] == NONE:
                queue["head"] = place["after"]
            else:
                lines.places[np.uint32(place["before"])]["after"] = place["after"]
            if place["after"] == NONE:
                queue["tail"] = place["before"]
            else:
                lines.places[np.uint32(place["after"])]["before"] = place["before"]
