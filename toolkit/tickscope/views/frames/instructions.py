"""Find the instructions behind the events of a scenario that was played by hand."""

from tickscope.engine import Replay, per_day
from tickscope.model import Kind, flag
from tickscope.model.instructions import Instruction


def order_as_given(replay: Replay, event: int) -> Instruction | None:
    """The order that an event adds, or that caused a trade."""
    events, orders = replay.events, _orders_by_id(replay)
    if not orders or events.kind[event] not in (Kind.ADD, Kind.TRADE):
        return None
    ids = events.id[event:] if events.kind[event] == Kind.ADD else events.aggressor_id(slice(event, event + 1))
    return orders.get(int(ids[0]))


def unpublished(replay: Replay, event: int) -> Instruction | None:
    """The instruction that an event only stands in for."""
    events, instructions = replay.events, replay.feed.instructions
    stands_in = instructions and events.flags[event] & flag.INFERRED and events.line[event]
    return instructions[events.line[event] - 1] if stands_in else None


@per_day
def _orders_by_id(replay: Replay) -> dict[int, Instruction]:
    return {each.order_id: each for each in replay.feed.instructions if each.order_id}
