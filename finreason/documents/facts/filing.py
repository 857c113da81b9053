"""Works out what each figure of a document is: its concept, its period and its unit."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from finreason.core.context import when_slow
from finreason.core.report import Passage, ReportTable, Sentence
from finreason.core.report_facts import Filing, Mapper, ReportFact, RowText
from finreason.documents.facts.abbreviations import defined_abbreviations
from finreason.documents.facts.building import FactBuilder
from finreason.documents.facts.cover import read_calendar, read_cover
from finreason.documents.facts.derived import derived_totals, with_basic_too
from finreason.documents.facts.prose.sentence_facts import SentenceFacts
from finreason.documents.facts.reconciling import reconcile
from finreason.documents.facts.row_concepts import assign_concepts, map_rows, row_texts
from finreason.documents.facts.rows import FactTable
from finreason.documents.facts.segments import with_segment_sections
from finreason.documents.facts.subtotals import check_subtotals, failure
from finreason.documents.facts.table_basis import with_sole_entity
from finreason.documents.facts.table_units import assume_scales, conventions_of
from finreason.documents.facts.tables import read_tables, undated_columns
from finreason.documents.facts.tag_facts import TagFacts
from finreason.documents.facts.titles import Surroundings, surroundings_of
from finreason.documents.facts.xbrl import FilingTags, read_tags
from finreason.documents.labels import stated_unit
from finreason.documents.reading import Document
from finreason.rules.finance.concepts import concepts_by_name
from finreason.rules.finance.wording import Words, words_of

_SCALE_OF_PROSE = re.compile(r"(?i)^\W*(?:all )?(?:dollar )?amounts (?:are )?in .{0,80}\botherwise")


def read_filing(document: Document, mapper: Mapper) -> Filing:
    passages, tagging = document.report.passages, _tagging(document)
    surroundings = surroundings_of(passages)
    tables = read_tables(passages, surroundings)
    cover = read_cover(passages, tables, tagging)
    calendar, period_end = read_calendar(passages, tables, tagging)
    for table in tables:
        map_rows(table, _own_words(cover.company), mapper)
    for run in _statements(tables):
        assign_concepts(run, run[0].statement or "equity")
    assume_scales(tables)
    usual = conventions_of(tables, cover.dollar)
    currency = usual.currency
    tags = TagFacts(tagging.tags, calendar)
    builder = FactBuilder(calendar, period_end, tags, usual)
    notes = (own.text for own in passages if isinstance(own, Sentence))
    scale = stated_unit(next(filter(_SCALE_OF_PROSE.match, notes), "")).scale
    prose = SentenceFacts(
        calendar, period_end, tags, mapper, _own_words(cover.company), cover.dollar, currency, scale
    )
    read = [*_build_facts(builder, prose, passages, tables, surroundings), *tags.unused()]
    read = with_sole_entity(read)
    facts = with_segment_sections(read, reconcile(read), passages)
    facts, checks = check_subtotals(list(with_basic_too(facts)))
    facts += list(derived_totals(facts))
    if period_end:
        year, quarter = calendar.place(period_end)
    else:
        actual = (f for f in facts if not f.sentence and f.scenario == "actual")
        year, quarter = max((f.fiscal_year or 0 for f in actual), default=0), 4
    return Filing(
        document.report.format,
        tuple(facts),
        cover.company,
        cover.ticker,
        cover.form,
        calendar.end_of(year if quarter == 4 else year - 1) or calendar.year_end,
        period_end,
        year or None,
        "FY" if quarter == 4 else f"Q{quarter}" if quarter else None,
        any(tagging.tags),
        checks,
        (*(failure(own) for own in checks if not own.holds), *undated_columns(tables)),
        calendar,
        " ".join(getattr(own, "text", "") for own in passages[:3])[:300],
        abbreviations=defined_abbreviations(getattr(own, "text", "") for own in passages),
        names=cover.names,
    )


def tagged_rows(document: Document) -> tuple[str, list[tuple[RowText, str | None]]]:
    """The company, and each row of its primary statements with the concept that its tags give."""
    filing = read_filing(document, lambda _: (None, 1.0))
    named: dict[tuple[int, int], str | None] = {}
    for fact in (own for own in reversed(filing.facts) if own.tag):
        if (fact.passage, fact.row) not in named or (fact.concept and not fact.segment):
            named[fact.passage, fact.row] = None if fact.segment else fact.concept
    passages = document.report.passages
    rows = [
        (text, named[table.passage, row.index])
        for table in read_tables(passages, surroundings_of(passages))
        if table.statement not in (None, "equity")
        for row, text in zip(table.rows, row_texts(table, _own_words(filing.company)), strict=False)
        if (table.passage, row.index) in named
    ]
    return filing.company or "", rows


def _tagging(document: Document) -> FilingTags:
    if document.html is None or not document.tags:
        return FilingTags([], {})
    return read_tags(document.html, list(document.tags))


def _own_words(company: str | None) -> Words:
    """The words of its name, but for any that are accounting's too, as `General` and `Capital`."""
    return words_of(company or "").difference(*concepts_by_name())


def _statements(tables: Sequence[FactTable]) -> Iterator[list[FactTable]]:
    """The tables of each statement. One that is printed again for other periods is another."""

    def kind(table: FactTable) -> object:
        lengths = {figure.period.months for row in table.rows for figure in row.figures}
        return table.statement, table.entity, lengths - {None}

    return (list(run) for _, run in groupby((t for t in tables if t.statement), kind))


def _build_facts(
    builder: FactBuilder,
    prose: SentenceFacts,
    passages: Sequence[Passage],
    tables: Sequence[FactTable],
    surroundings: Sequence[Surroundings],
) -> Iterator[ReportFact]:
    by_passage = {table.passage: table for table in tables}
    for index, passage in enumerate(when_slow("Reading the facts", passages)):
        if index in by_passage:
            yield from prose.with_labels(*builder.of_table(by_passage[index]))
        elif not isinstance(passage, ReportTable):
            yield from prose.of_sentence(index, passage, surroundings[index])
