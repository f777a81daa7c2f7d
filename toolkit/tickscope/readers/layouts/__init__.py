"""The built-in layouts: every module here gives its own as `LAYOUTS`."""

from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from tickscope.language import Message
from tickscope.readers.detect.detect_layout import Candidates
from tickscope.readers.layout import Layout
from tickscope.readers.usual_names import USUAL

BY_VENDOR: dict[str, tuple[Layout, ...]] = {
    module.name: import_module(f"{__name__}.{module.name}").LAYOUTS for module in iter_modules(__path__)
}
BUILT_IN = tuple(layout for layouts in BY_VENDOR.values() for layout in layouts)

_BAD_LAYOUT = Message(
    "layout must be a tickscope.Layout or one of {names}, not {name!r}",
    "layout 必须是 tickscope.Layout 或 {names} 之一，不能是 {name!r}",
)


def layouts_for(chosen: Layout | str | Sequence[Layout | str] | None) -> Candidates:
    """A user's own layouts are tried before the built-in ones. A name narrows those to one vendor's."""
    items = [] if chosen is None else list(chosen) if isinstance(chosen, list | tuple) else [chosen]
    built_in: list[Layout] = []
    for name in (item for item in items if not isinstance(item, Layout)):
        if not (
            named := BY_VENDOR.get(str(name).lower())
            or [one for one in BUILT_IN if one.name.lower() == str(name).lower()]
        ):
            raise ValueError(_BAD_LAYOUT(names=", ".join(BY_VENDOR), name=name))
        built_in += named
    built_in += [item for item in items if isinstance(item, Layout) and item in BUILT_IN]
    own = [item for item in items if isinstance(item, Layout) and item not in BUILT_IN]
    return Candidates(tuple(own), tuple(built_in) or BUILT_IN, () if items else (USUAL,))
