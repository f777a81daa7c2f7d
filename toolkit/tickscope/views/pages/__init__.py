"""The HTML and SVG that tickscope writes, as Jinja templates in this folder."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_TEMPLATES = Environment(
    loader=PackageLoader("tickscope.views", "pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render(template: str, /, **fields: object) -> Markup:
    """Fill in a template, such as "notes/case.html". Every field is escaped, unless it is itself `Markup`."""
    return Markup(_TEMPLATES.get_template(template).render(fields))
