"""The HTML and SVG that tickscope writes, as Jinja templates in this folder."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tickscope.language import Message

_TEMPLATES = Environment(
    loader=PackageLoader("tickscope.views", "pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
# A template's own words: {{ say("{count} more", "另有 {count} 条", count=3) }}
_TEMPLATES.globals["say"] = lambda english, chinese, **fields: Message(english, chinese)(**fields)


def render(template: str, /, **fields: object) -> Markup:
    """Fill in a template, such as "notes/case.html". Every field is escaped, unless it is itself `Markup`."""
    return Markup(_TEMPLATES.get_template(template).render(fields))
