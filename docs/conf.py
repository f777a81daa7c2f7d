"""Settings for Sphinx, which `make docs` runs."""

import re
from importlib.metadata import version as installed_version

from anywidget import AnyWidget
from pandas import DataFrame

project = html_title = "tickscope"
release = installed_version("tickscope")
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx_click"]

html_theme = "furo"
html_show_copyright = False
html_copy_source = False
myst_heading_anchors = 3
myst_enable_extensions = ["deflist"]
smartquotes = False  # it would turn --overwrite into a dash

default_role = "literal"  # so that `name` in a docstring is code, as in Markdown
# A class is listed with what it inherits, except from other libraries.
_FOREIGN = [*DataFrame.mro(), *AnyWidget.mro(), tuple]
autodoc_default_options = {
    "members": True,
    "undoc-members": True,
    "inherited-members": ",".join(base.__name__ for base in _FOREIGN),
}
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
autodoc_preserve_defaults = True
python_maximum_signature_line_length = 80
python_use_unqualified_type_names = True
add_module_names = False
toc_object_entries_show_parents = "hide"

_PARAMETER = re.compile(r"^(\w+(?:, \w+)*): ", re.MULTILINE)
_CODE_OR_SIGN = re.compile(r"(`[^`]*`)|([*|_\\])")


def marked_up(paragraph):
    """An indented paragraph is an example, and one whose lines start with "name: " is a list of parameters."""
    if paragraph.startswith("    "):
        return f"::\n\n{paragraph}"
    if _PARAMETER.match(paragraph) and paragraph[0].islower():
        paragraph = _PARAMETER.sub(r"- `\1`: ", paragraph).replace("\n    ", "\n  ")
    return _CODE_OR_SIGN.sub(lambda found: found[1] or f"\\{found[2]}", paragraph)


def mark_up_docstring(app, kind, name, documented, options, lines):
    """Docstrings are plain text, so that they read well in `help`. Sphinx wants reStructuredText."""
    if lines:
        lines[:] = "\n\n".join(map(marked_up, "\n".join(lines).split("\n\n"))).split("\n")


def setup(app):
    app.connect("autodoc-process-docstring", mark_up_docstring)
