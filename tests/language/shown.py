"""The text that a person would read in any of tickscope's views."""

import re
from html.parser import HTMLParser

import plotly.graph_objects as go

_READ_IN_FIGURES = ("name", "text", "title", "hovertext", "hovertemplate", "ticktext", "y", "values")
_CODE = re.compile(
    r"\w*[._=]\w[\w.=]*(\([^)]*\))?|\w+=\([^)]*\)|\w+\(\)|\dmin"  # day.check(), limits=(low, high), tape(), 5min
    r"|%{.*?}|<.*?>|&\w+;"  # Plotly's blanks and markup
    r"|tickscope|DataFrame|Markdown|English|conflict"  # names
    r"|Shift|Home|End|Esc|Ctrl|Enter",  # keys
    re.ASCII,
)


def english_in(text):
    """The lines that hold an English word, other than a name in code."""
    return sorted(
        {line.strip()[:200] for line in text.splitlines() if re.search("[A-Za-z][a-z]{2}", _CODE.sub("", line))}
    )


class _Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.lines, self._tag = [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self._tag = tag
        self.lines += [value for name, value in attributes if name in ("alt", "title", "aria-label")]

    def handle_data(self, text):
        if self._tag not in ("style", "script"):
            self.lines.append(text)


def of_html(html):
    return "\n".join(_Page(html).lines)


def of_figure(part, is_read=False):
    """The words in a figure's JSON, or in any part of it."""
    if isinstance(part, dict):
        return "\n".join(of_figure(value, key in _READ_IN_FIGURES) for key, value in part.items() if key != "template")
    if isinstance(part, list | tuple):
        return "\n".join(of_figure(value, is_read) for value in part)
    return part if is_read and isinstance(part, str) else ""


def of_view(view, monkeypatch):
    """All that a notebook shows of an object, and its figure if it has one."""
    if isinstance(view, go.Figure):
        return of_figure(view.to_plotly_json())
    outputs = []
    if hasattr(view, "_repr_html_"):
        outputs.append({"text/html": view._repr_html_()})
    elif not hasattr(view, "_ipython_display_"):
        outputs.append({"text/plain": repr(view)})
    else:
        monkeypatch.setattr("IPython.display.display", lambda shown, **_: outputs.append(shown))
        view._ipython_display_()
    texts = [of_view(view.figure(), monkeypatch)] if hasattr(view, "figure") else []
    for output in outputs:
        if isinstance(output, dict):
            texts.append(of_html(output["text/html"]) if "text/html" in output else output["text/plain"])
        else:
            texts.append(of_view(output, monkeypatch))
    return "\n".join(texts)
