"""Add to a scenario's feed what no exchange would publish: its orders as they were given, and what was refused."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tickscope.model import Array, Events, Feed, Kind, Phase, flag
from tickscope.model.instructions import Instruction

_MOST_REFUSALS_LISTED = 20


class Given(NamedTuple):
    """An instruction, and the rows of the journal that it wrote."""

    instruction: Instruction
    rows: slice


def with_instructions(feed: Feed, given: list[Given], published: Array) -> Feed:
    """`published` says which rows of the journal are in the feed.

    An instruction with none there gets a placeholder event, so that a replay has a step at which to tell of it.
    """
    events, events_before = feed.events, np.append(0, np.cumsum(published))
    instructions, placeholders = [], {}
    for instruction, rows in given:
        if not published[rows].any():
            # It takes the number of the event before it, and so sorts next without using up a number.
            before = int(events_before[rows.start])
            time = max(instruction.time, int(events.time[before - 1])) if before else instruction.time
            instruction = instruction._replace(placeholder=(time, int(events.seq[before - 1]) if before else 0))
            placeholders[instruction.placeholder] = before
        instructions.append(instruction)
    times, numbers = np.array(list(placeholders), np.int64).reshape(-1, 2).T
    added = Events.build(times, seq=numbers, kind=Kind.STATUS, qty=Phase.UNKNOWN, flags=flag.INFERRED)
    order = np.insert(np.arange(events.size), list(placeholders.values()), events.size + np.arange(added.size))
    events, notes = Events.concat([events, added]).take(order), _refusal_notes(feed, instructions)
    return replace(feed, events=events, instructions=tuple(instructions), notes=notes)


def _refusal_notes(feed: Feed, instructions: list[Instruction]) -> tuple[str, ...]:
    clock = feed.instrument.clock_text
    notes = [f'Refused "{each.text}" at {clock(each.time)}: {each.refusal}.' for each in instructions if each.refusal]
    if (more := len(notes) - _MOST_REFUSALS_LISTED) > 0:
        notes[_MOST_REFUSALS_LISTED:] = [f"Refused {more:,} more, which the player shows."]
    return tuple(notes)
