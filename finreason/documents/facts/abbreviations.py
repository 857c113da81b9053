"""The short forms that a filing defines for itself, as in `net operating income ("NOI")`."""

import re
from collections.abc import Iterable

_DEFINED = re.compile(r"\((?:the |or )?[\"\u201c']?([a-z]?[A-Z][A-Z&\d]{1,7})s?[\"\u201d']?\)")
_SKIPPED = frozenset(
    {"of", "and", "the", "for", "to", "in", "on", "from", "per", "by", "but", "at"}
)
_LOOKED_BACK = 120


def defined_abbreviations(texts: Iterable[str]) -> dict[str, str]:
    """Each short form, with the words before it whose initials it is. The first use counts."""
    found: dict[str, str] = {}
    for text in texts:
        for match in _DEFINED.finditer(text):
            before = text[max(0, match.start() - _LOOKED_BACK) : match.start()]
            if match[1] not in found and (words := _spelling(match[1], before)):
                found[match[1]] = words
    return found


def _spelling(short: str, before: str) -> str:
    letters, words = list(short.lower().replace("&", "")), re.findall(r"\w+", before)
    for taken, word in enumerate(reversed(words), 1):
        if word[0].lower() == letters[-1]:
            letters.pop()
            if not letters:
                return " ".join(words[-taken:])
        elif word.lower() not in _SKIPPED:
            break
    return ""
