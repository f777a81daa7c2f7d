"""The one way in which a note's Markdown becomes HTML."""

from collections.abc import Callable
from unicodedata import east_asian_width

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough

_Rule = Callable[[StateInline, bool], bool]


class _SafeMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


def _for_chinese(rule: _Rule) -> _Rule:
    """Let `**` and `~~` open and close next to Chinese, as in `**注意：**撤单`.

    CommonMark wants a space on the outside of a marker that has punctuation on its inside, and Chinese has no spaces.
    """

    def lenient(state: StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.delimiters)
        if not rule(state, silent):
            return False
        before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
        if state.src[start] != "_" and {east_asian_width(before), east_asian_width(after)} & {"W", "F"}:
            for marker in state.delimiters[known:]:
                marker.open, marker.close = not after.isspace(), not before.isspace()
        return True

    return lenient


_MARKDOWN = _SafeMarkdown("js-default", {"html": False, "breaks": True}).disable("image")
_MARKDOWN.inline.ruler.at("emphasis", _for_chinese(emphasis.tokenize))
_MARKDOWN.inline.ruler.at("strikethrough", _for_chinese(strikethrough.tokenize))


def note_html(text: str) -> str:
    """HTML that runs nothing and fetches nothing, with the text's line breaks kept.

    Tags stay text, an image becomes a link, and a link stays text unless it is http, https or mailto.
    """
    # Users' own angle brackets are escaped by now, so only real links match.
    return _MARKDOWN.render(text).replace("<a href=", '<a target="_blank" rel="noopener noreferrer" href=')
