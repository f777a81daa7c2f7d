"""The one way in which a note's Markdown becomes HTML."""

from markdown_it import MarkdownIt


class _SafeMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


_MARKDOWN = _SafeMarkdown("js-default", {"html": False}).disable("image")


def note_html(text: str) -> str:
    """HTML that runs nothing and fetches nothing.

    Tags stay text, an image becomes a link, and a link stays text unless it is http, https or mailto.
    """
    # Users' own angle brackets are escaped by now, so only real links match.
    return _MARKDOWN.render(text).replace("<a href=", '<a target="_blank" rel="noopener noreferrer" href=')
