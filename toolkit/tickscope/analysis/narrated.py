"""What every anatomy has beside its figures: an account in words."""

from dataclasses import dataclass

from tickscope.language import Message


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Narrated:
    _sentences: tuple[Message, ...]
    _unknown: tuple[Message, ...]

    @property
    def sentences(self) -> tuple[str, ...]:
        """What happened, in the configured language."""
        return tuple(map(str, self._sentences))

    @property
    def unknown(self) -> tuple[str, ...]:
        """What this data cannot show."""
        return tuple(map(str, self._unknown))

    def __repr__(self) -> str:
        return "\n".join(self.sentences + self.unknown)
