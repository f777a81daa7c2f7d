"""All that the player and the plots say, as pairs of English and Chinese."""

from tickscope.language import LANGUAGES
from tickscope.views.wording.labels import LABELS
from tickscope.views.wording.sentences import SENTENCES

__all__ = ["LABELS", "LANGUAGES", "WORDS", "Wording"]

Wording = tuple[str, str]
"""One text in each of the `LANGUAGES`."""

WORDS = {
    language: {key: pair[index] for key, pair in (LABELS | SENTENCES).items()}
    for index, language in enumerate(LANGUAGES)
}
