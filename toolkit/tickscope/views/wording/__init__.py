"""All that the player and the plots say, as pairs of English and Chinese."""

from tickscope.views.wording.labels import LABELS
from tickscope.views.wording.sentences import SENTENCES

__all__ = ["LABELS", "LANGUAGES", "WORDS", "Wording"]

LANGUAGES = ("en", "zh")
Wording = tuple[str, str]
"""One text in each of the `LANGUAGES`."""

WORDS = {
    language: {key: pair[index] for key, pair in (LABELS | SENTENCES).items()}
    for index, language in enumerate(LANGUAGES)
}
