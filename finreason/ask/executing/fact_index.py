"""The facts of one company's filings, indexed for the executor."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from finreason.ask.executing.member_kinds import segment_likeness
from finreason.ask.executing.spans import latest_span
from finreason.core.basis import find_basis
from finreason.core.periods import MONTH
from finreason.core.report_facts import Filing, ReportFact
from finreason.rules.finance.wording import Words, words_of

if TYPE_CHECKING:
    from finreason.ask.executing.sums import NestedTotal
    from finreason.ask.finding.finder import FigureFinder
    from finreason.models.finder.wanted import Finding

_TABLES_OF_YEARS = 4  # passages apart, where a note has a table for each year
_LINE_FIELDS = ("unit", "statement", "full_basis", "due_year")
_OF_A_PERIOD = re.compile(
    rf"{MONTH}|[\d.]+|(?:fy|q|h)\d+\w*|fy|fiscal|year|month|week|quarter|period|end(?:ed|ing)?|as"
    r"|three|six|nine|twelve|first|second|third|fourth|unaudited|audited|restated"
)


class Cited(NamedTuple):
    fact: ReportFact
    file: str
    position: int  # in the file's facts


class FactIndex:
    def __init__(self, filings: Sequence[tuple[str, Filing]], model: Path | None = None) -> None:
        """Each filing comes with its file's name. `model` is the finder's checkpoint."""
        self.filings = sorted(filings, key=lambda own: _recency(own[1]), reverse=True)
        self.files = [name for name, _ in self.filings]
        self.latest = self.filings[0][1]
        self.latest_span = latest_span(self.latest)
        self.is_whole_filing = len({own.statement for own in self.latest.facts} - {None}) > 1
        self.cited = [
            Cited(fact, name, position)
            for name, filing in self.filings
            for position, fact in enumerate(filing.facts)
        ]
        self.findings: dict[object, Finding] = {}  # a question's readings ask for the same names
        self.subtotals: dict[tuple[str, int], list[NestedTotal]] = {}  # by file and passage
        self._model = model
        self._concepts: dict[str | None, list[Cited]] = defaultdict(list)
        self._passages: dict[tuple[str, int], list[Cited]] = defaultdict(list)
        for own in self.cited:
            self._concepts[own.fact.concept].append(own)
            self._passages[own.file, own.fact.passage].append(own)

    @cached_property
    def finder(self) -> "FigureFinder":
        from finreason.ask.finding.finder import FigureFinder

        return FigureFinder(self.filings, self._model)

    @cached_property
    def segments(self) -> dict[Words, float]:
        return segment_likeness(own.fact for own in self.cited)

    @cached_property
    def fiscal_periods(self) -> set[str | None]:
        return {own.fact.fiscal_period for own in self.cited}

    @cached_property
    def has_whole_years(self) -> bool:
        """A quarterly report alone has none: its years are the same quarter of each."""
        return any(own.fact.statement and own.fact.months == 12 for own in self.cited)

    @cached_property
    def has_group_statements(self) -> bool:
        return any(own.fact.statement and own.fact.entity == "group" for own in self.cited)

    @cached_property
    def _labels(self) -> dict[Words, list[Cited]]:
        labels = defaultdict(list)
        for own in self.cited:
            for words in {words_of(own.fact.label), _without_basis(own.fact)}:
                labels[words].append(own)
        return labels

    @cached_property
    def _sizes(self) -> dict[float, list[Cited]]:
        sizes = defaultdict(list)
        for own in self.cited:
            sizes[abs(own.fact.value)].append(own)
        return sizes

    def of_size(self, value: float) -> list[Cited]:
        """Wherever a figure is printed again, with either sign. Not of zero."""
        return self._sizes.get(abs(value), []) if value else []

    def of_concept(self, name: str) -> list[Cited]:
        """The latest filing's first, as in every list here."""
        return self._concepts.get(name, [])

    def in_passage(self, file: str, passage: int) -> list[Cited]:
        return self._passages.get((file, passage), [])

    def labelled(self, names: Iterable[str]) -> list[Cited]:
        """The figures whose label, or that without its basis, has just the words of one name."""
        wordings = dict.fromkeys(map(words_of, names))
        found = [own for words in wordings for own in self._labels.get(words, ())]
        return sorted(found, key=lambda own: self.files.index(own.file))

    def cite(self, fact: ReportFact, file: str) -> Cited:
        return next(own for own in self.in_passage(file, fact.passage) if own.fact == fact)

    def line_of(self, cited: Cited) -> list[Cited]:
        """The same figure in every period and filing, the nearest to this one first."""
        fact = cited.fact
        if fact.concept and fact.statement not in (None, "equity") and not fact.segment:
            rivals = [own for own in self.of_concept(fact.concept) if own.fact.statement]
        else:
            rivals = self.labelled([fact.label])

        def distance(own: Cited) -> tuple[int, bool, bool]:
            is_beside = own.file == cited.file and own.fact.passage == fact.passage
            return self.files.index(own.file), not is_beside, own.fact.row != fact.row

        return sorted((own for own in rivals if _is_same_line(own, cited)), key=distance)


def _without_basis(fact: ReportFact) -> Words:
    """`Adjusted EBITDA` is EBITDA on another basis."""
    label = fact.label
    for phrase in () if fact.is_default_basis else reversed(find_basis(label)):
        label = label[: phrase.start] + label[phrase.end :]
    return words_of(label)


def _recency(filing: Filing) -> tuple[int, int, str]:
    return *latest_span(filing)[:2], str(filing.period_end or "")


@lru_cache(maxsize=2**12)
def timeless_words(heading: str) -> Words:
    """What a column's or a section's heading says, besides its period."""
    return frozenset(word for word in words_of(heading) if not _OF_A_PERIOD.fullmatch(word))


def _is_same_line(one: Cited, other: Cited) -> bool:
    this, that = one.fact, other.fact
    if any(getattr(this, name) != getattr(that, name) for name in _LINE_FIELDS):
        return False
    if len({None if own.segment == own.label else own.segment for own in (this, that)}) > 1:
        return False
    is_beside = one.file == other.file and this.passage == that.passage
    if this.sentence or that.sentence:
        return is_beside or bool(this.tag and this.tag == that.tag)
    if this.concept and this.concept == that.concept and this.statement not in (None, "equity"):
        return this.segment == that.segment
    if this.tag and this.segment and (this.tag, this.segment) == (that.tag, that.segment):
        return True
    if timeless_words(this.column) != timeless_words(that.column):
        return False
    if is_beside and this.row == that.row:
        return True
    is_next = one.file == other.file and abs(this.passage - that.passage) <= _TABLES_OF_YEARS
    is_same_table = is_next or this.statement or _table_words(this) == _table_words(that)
    return bool(is_same_table) and timeless_words(this.section) == timeless_words(that.section)


def _table_words(fact: ReportFact) -> Words:
    return timeless_words(fact.title or fact.heading)
