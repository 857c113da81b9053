"""Tells a page that is another with a sentence or a row added, dropped or changed."""

from collections import Counter, defaultdict
from typing import Generic, TypeVar

from finreason.core.page import Page

Key = TypeVar("Key")


class PagesByContent(Generic[Key]):
    """Two pages are near copies if they share at least half of the longer one's lines."""

    def __init__(self) -> None:
        self._pages: list[tuple[Key, int]] = []
        self._with_line: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, key: Key, page: Page) -> None:
        lines = _lines(page)
        for line in lines:
            self._with_line[line].append(len(self._pages))
        self._pages.append((key, len(lines)))

    def like(self, page: Page) -> list[Key]:
        """In the order in which they were added."""
        lines = _lines(page)
        shared = Counter(index for line in lines for index in self._with_line.get(line, ()))
        return [
            self._pages[index][0]
            for index, count in sorted(shared.items())
            if 2 * count >= max(len(lines), self._pages[index][1])
        ]


def _lines(page: Page) -> set[str]:
    """Its rows of figures, or else its sentences: neighbouring tables share their prose."""
    rows = [" ".join(row) for row in page.table[1:] if any(map(_has_digit, row[1:]))]
    lines = rows or filter(_has_digit, (*page.before, *page.after))
    return {"".join(filter(str.isalnum, line.lower())) for line in lines}


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
