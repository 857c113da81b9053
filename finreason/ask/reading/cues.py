"""Finds the words that ask for an operation. cues.toml is the table."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

TABLE = Path(__file__).with_suffix(".toml")


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    def whole(wording: str) -> str:
        return rf"(?:(?<![^\W_])|(?=\W))(?:{wording})(?:(?![^\W_]|&\w)|(?<=\W))"

    return {
        kind: re.compile(whole("|".join(sorted(wordings, key=len, reverse=True))), re.IGNORECASE)
        for kind, wordings in tomllib.loads(TABLE.read_text("utf-8")).items()
    }


@lru_cache(maxsize=1024)
def find_cues(text: str) -> dict[tuple[int, int], frozenset[str]]:
    """The kinds of each cue, by where it stands. A cue inside a longer one is left out."""
    found: dict[tuple[int, int], set[str]] = {}
    for kind, pattern in _patterns().items():
        for match in pattern.finditer(text):
            found.setdefault(match.span(), set()).add(kind)
    kept, reached = {}, 0
    for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
        if end > reached:
            kept[start, end], reached = frozenset(found[start, end]), end
    return kept


def cue_kinds(text: str) -> frozenset[str]:
    return frozenset().union(*find_cues(text).values())
