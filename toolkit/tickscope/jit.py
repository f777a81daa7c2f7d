"""How this package compiles its loops.

Compiled code works on arrays that Python allocated, so Numba's reference counting is switched off: left on, it costs
more than the work itself whenever a tuple of arrays is handed to a helper.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True}

Int = Any
"""A whole number of whatever width compiled code gives it."""


def kernel(function: F) -> F:
    """A loop that Python calls. It compiles on first use, is cached on disk, and may not allocate."""
    return cast(F, numba.jit(cache=True, nogil=True, **_OPTIONS)(function))


def helper(function: F) -> F:
    """A part of a kernel, which only compiled code may call."""
    return cast(F, numba.jit(**_INNER)(function))


def inline(function: F) -> F:
    """A helper on a hot path, always inlined."""
    return cast(F, numba.jit(forceinline=True, **_INNER)(function))
