"""Finds the few pages of a report that a question is most likely about."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finreason.ask.pages.words import subject_words
from finreason.core.periods import years_covered, years_in
from finreason.core.report import Cell, Cells, ReportPage, ReportTable
from finreason.core.units import NO_UNIT
from finreason.documents.tables.figures import is_figure
from finreason.models.retriever.words import terms

PAGES_TO_READ = 3

_CLOSE_TO_BEST = 0.8
_GENERAL_WORD = 0.2  # the weight of `total` or `change`, beside that of a word naming a thing
_PROSE = 0.7  # the weight of a sentence, beside that of a row
_MISSING_YEAR = 0.5


class Match(NamedTuple):
    page: ReportPage
    score: float  # 1 for the best page


class _Entry(NamedTuple):
    """A sentence, or a row's label."""

    page: int
    terms: frozenset[str]
    row: Cells | None


class PageIndex:
    """An inverted index over the row labels and sentences of every page."""

    def __init__(self, pages: Sequence[ReportPage]) -> None:
        self._pages = pages
        self._entries: list[_Entry] = []
        self._entries_with: dict[str, list[int]] = defaultdict(list)
        self._pages_with: dict[str, set[int]] = defaultdict(set)
        texts = ["\n".join((*p.before, *map(" | ".join, p.table), *p.after)) for p in pages]
        self._years = [_years_of(page) for page in pages]
        self.text = "\n".join(texts).lower()
        self.years = set().union(*self._years)
        for number, page in enumerate(pages):
            for term in terms(texts[number]):
                self._pages_with[term].add(number)
            for entry in _entries(number, page):
                for term in entry.terms:
                    self._entries_with[term].append(len(self._entries))
                self._entries.append(entry)

    def knows(self, term: str) -> bool:
        return term in self._pages_with

    def search(self, question: str) -> list[Match]:
        """The best pages, best first."""
        subject, years = subject_words(question), set(years_in(question))
        weights = {
            term: self._rarity(term) * (1 if term in subject else _GENERAL_WORD)
            for term in terms(question)
            if self.knows(term)
        }
        matched: dict[int, float] = defaultdict(float)
        scores = dict.fromkeys(range(len(self._pages)), 1e-9)
        for term, weight in weights.items():
            for index in self._entries_with.get(term, ()):
                matched[index] += weight
            for number in self._pages_with[term]:
                scores[number] += weight
        best_entry: dict[int, float] = defaultdict(float)
        named_rows = []
        for index, weight in matched.items():
            entry = self._entries[index]
            # A label that the question names in full beats a longer one that only contains it.
            named = len(entry.terms & weights.keys()) / len(entry.terms)
            score = weight * (1 + named if entry.row else _PROSE)
            best_entry[entry.page] = max(best_entry[entry.page], score)
            named_rows += [entry] if entry.row and named == 1 else []
        for number in scores:
            lacking = len(years - self._years[number])
            scores[number] = (scores[number] + best_entry[number]) * _MISSING_YEAR**lacking
        ranked = Counter(scores).most_common(PAGES_TO_READ)
        return [
            Match(self._with_rows(number, named_rows, set(subject)), score / ranked[0][1])
            for number, score in ranked
            if score >= _CLOSE_TO_BEST * ranked[0][1]
        ]

    def _rarity(self, term: str) -> float:
        return math.log(1 + len(self._pages) / len(self._pages_with[term]))

    def _with_rows(self, number: int, named: list[_Entry], subject: set[str]) -> ReportPage:
        """A page, with any rows of other tables that the question also names."""
        page = self._pages[number]
        covered = {term for entry in named if entry.page == number for term in entry.terms}
        borrowed = []
        for entry in sorted(named, key=lambda entry: (-len(entry.terms), abs(entry.page - number))):
            is_new = covered and entry.terms & subject - covered
            if is_new and entry.row and (row := _aligned(entry.row, page.origin.header)):
                covered |= entry.terms
                borrowed.append(row)
        if not borrowed:
            return page
        table = ReportTable(page.origin.header, (*page.origin.rows, *borrowed))
        split = len(page.before)
        return ReportPage.of(page.sentences[:split], table, page.sentences[split:])


def _entries(number: int, page: ReportPage) -> Iterator[_Entry]:
    for sentence in page.sentences:
        yield _Entry(number, frozenset(terms(sentence.text)), None)
    for row in page.origin.rows:
        has_figures = any(cell.text for cell in row[1:])
        yield _Entry(number, frozenset(terms(row[0].text)), row if has_figures else None)


def _years_of(page: ReportPage) -> set[str]:
    amounts = (row[1:] for row in page.table[page.has_header :])
    dates = [text for row in amounts for text in row if not is_figure(text)]
    labels = [cell.text for cell in page.origin.header] + [row[0] for row in page.table]
    return years_covered(" | ".join((*page.before, *labels, *dates, *page.after)))


def _aligned(row: Cells, header: Cells) -> Cells | None:
    """A row's cells under another table's years, if each year names just one cell in both."""
    own = [tuple(years_in(cell.column) or years_in(cell.row)) for cell in row[1:]]
    wanted = [tuple(years_in(cell.text)) for cell in header[1:]]
    shared = {year for year in wanted if year and own.count(year) == wanted.count(year) == 1}
    empty = Cell("", "", "", "", "", NO_UNIT)
    cells = (row[1 + own.index(year)] if year in shared else empty for year in wanted)
    return (row[0], *cells) if shared else None
