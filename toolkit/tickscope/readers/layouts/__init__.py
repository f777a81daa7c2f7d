"""The built-in layouts: every module here gives its own as `LAYOUTS`."""

from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from tickscope.readers.layout import Layout

BY_VENDOR: dict[str, tuple[Layout, ...]] = {
    module.name: import_module(f"{__name__}.{module.name}").LAYOUTS for module in iter_modules(__path__)
}
BUILT_IN = tuple(layout for layouts in BY_VENDOR.values() for layout in layouts)


def layouts_for(chosen: Layout | str | Sequence[Layout | str] | None) -> tuple[Layout, ...]:
    """The layouts to try. A name stands for a vendor's; a user's own are tried along with the built-in ones."""
    items = [] if chosen is None else [chosen] if isinstance(chosen, Layout | str) else list(chosen)
    layouts: list[Layout] = []
    for item in items:
        if isinstance(item, Layout):
            layouts.append(item)
        elif named := BY_VENDOR.get(str(item).lower()) or [one for one in BUILT_IN if one.name == item]:
            layouts += named
        else:
            raise ValueError(f"layout must be a tickscope.Layout or one of {', '.join(BY_VENDOR)}, not {item!r}")
    return tuple(layouts if any(isinstance(item, str) for item in items) else (*layouts, *BUILT_IN))
