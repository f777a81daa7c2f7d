"""Add to a scenario's feed what no exchange would publish: its orders as they were given, and what was refused."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tickscope.language import StoredMessage
from tickscope.model import Array, Events, Feed, Kind, flag
from tickscope.model.instructions import Instruction

_MOST_REFUSALS_LISTED = 20

_REFUSED = StoredMessage('Refused "{text}" at {time}: {reason}.', "{time} 拒绝了“{text!t}”：{reason!t}。")
_MORE_REFUSED = StoredMessage(
    "Refused {more:,} more, which the player shows.", "另有 {more:,} 条指令被拒绝，可在播放器中查看。"
)


class Given(NamedTuple):
    """An instruction, and the rows of the journal that it wrote."""

    instruction: Instruction
    rows: slice


def with_instructions(feed: Feed, given: list[Given], published: Array) -> Feed:
    """`published` says which rows of the journal are in the feed.

    An instruction with none there gets a placeholder event, so that a replay has a step at which to tell of it.
    """
    instructions = tuple(each.instruction for each in given)
    absent = np.flatnonzero([not published[each.rows].any() for each in given])
    place = np.append(0, np.cumsum(published))[[given[k].rows.start for k in absent]]
    # Shanghai stamps an auction's trades late, and a refusal that came after them must stay after them.
    time = np.maximum(
        [instructions[k].time for k in absent], np.append(feed.instrument.midnight, feed.events.time)[place]
    )
    placeholders = Events.build(time, kind=Kind.STATUS, flags=flag.INFERRED, source=len(feed.sources), line=absent + 1)
    order = np.insert(np.arange(feed.events.size), place, feed.events.size + np.arange(len(absent)))
    events = Events.concat([feed.events, placeholders]).take(order)
    return replace(feed, events=events, instructions=instructions, notes=_refusal_notes(feed, instructions))


def _refusal_notes(feed: Feed, instructions: tuple[Instruction, ...]) -> tuple[str, ...]:
    clock = feed.instrument.clock_text
    notes = [
        _REFUSED(text=each.text, time=clock(each.time), reason=each.refusal) for each in instructions if each.refusal
    ]
    if (more := len(notes) - _MOST_REFUSALS_LISTED) > 0:
        notes[_MOST_REFUSALS_LISTED:] = [_MORE_REFUSED(more=more)]
    return tuple(notes)
