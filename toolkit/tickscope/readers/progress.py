"""A progress bar that appears once a load has taken a while."""

import time
from typing import Any

from tickscope.language import Message

QUIET_SECONDS = 2

_READING = Message("Reading", "读取中")


class Progress:
    """Any thread may `advance` it. Only the thread that loads may `show` it, so that it lands in that one's cell."""

    def __init__(self, total: int, shown: bool) -> None:
        self.total, self.done, self.due = total, 0, time.monotonic() + QUIET_SECONDS if shown else float("inf")
        self.bar: Any = None

    def advance(self, size: int) -> None:
        self.done = min(self.done + size, self.total)

    def show(self) -> None:
        if self.bar is not None:
            self.bar.update(self.done - self.bar.n)
        elif time.monotonic() >= self.due:
            from tqdm.auto import tqdm

            self.bar = tqdm(
                desc=_READING(), total=self.total, initial=self.done, unit="B", unit_scale=True, leave=False
            )

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
