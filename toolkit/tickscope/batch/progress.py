"""A bar that counts days."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def counted(items: Iterable[T], total: int, label: str, shown: bool, unit: str = "day") -> Iterator[T]:
    """The items, with a bar once they have taken two seconds."""
    if not shown:
        return iter(items)
    from tqdm.auto import tqdm

    return iter(tqdm(items, label, total, leave=False, unit=unit, delay=2))
