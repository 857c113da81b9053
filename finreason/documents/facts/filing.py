"""Works out what each figure of a document is: its concept, its period and its unit."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from finreason.core.report import Passage, ReportTable, Sentence
from finreason.core.report_facts import Filing, Mapper, ReportFact, RowText
from finreason.core.units import currency_code
from finreason.documents.facts.abbreviations import defined_abbreviations
from finreason.documents.facts.building import FactBuilder, usual_unit
from finreason.documents.facts.cover import read_calendar, read_cover
from finreason.documents.facts.prose.sentence_facts import SentenceFacts
from finreason.documents.facts.reconciling import reconcile
from finreason.documents.facts.row_concepts import assign_concepts, map_rows, row_texts
from finreason.documents.facts.rows import NAVIGATION, FactTable, inherit_headings, read_table
from finreason.documents.facts.statements import mark_statements
from finreason.documents.facts.subtotals import check_subtotals
from finreason.documents.facts.tag_facts import TagFacts
from finreason.documents.facts.xbrl import Tagging, read_tags
from finreason.documents.labels import stated_unit
from finreason.documents.reading import Document
from finreason.rules.finance.concepts import concepts_by_name
from finreason.rules.finance.wording import Words, words_of

_WORDS_IN_A_HEADING = 10
_SCALE_OF_PROSE = re.compile(r"(?i)^\W*(?:all )?(?:dollar )?amounts (?:are )?in .{0,80}\botherwise")


def read_filing(document: Document, mapper: Mapper) -> Filing:
    passages, tagging = document.report.passages, _tagging(document)
    tables = _tables(passages)
    cover = read_cover(passages, tables, tagging)
    calendar, period_end = read_calendar(passages, tables, tagging)
    for table in tables:
        map_rows(table, _own_words(cover.company), mapper)
    for run in _statements(tables):
        assign_concepts(run, run[0].statement or "equity")
    usual = usual_unit(tables)
    currency = cover.dollar if usual.currency == "$" else currency_code(usual.currency)
    tags = TagFacts(tagging.tags, calendar)
    builder = FactBuilder(calendar, tags, cover.dollar, currency)
    notes = (own.text for own in passages if isinstance(own, Sentence))
    scale = stated_unit(next(filter(_SCALE_OF_PROSE.match, notes), "")).scale
    prose = SentenceFacts(
        calendar, period_end, tags, mapper, _own_words(cover.company), cover.dollar, currency, scale
    )
    facts = reconcile(
        [*_build_facts(builder, prose, passages, tables, usual.scale), *tags.unused()]
    )
    checks = tuple(check_subtotals(facts))
    if period_end:
        year, quarter = calendar.place(period_end)
    else:
        year, quarter = max((f.fiscal_year or 0 for f in facts if not f.sentence), default=0), 4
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
        tuple(
            f"For {own.period}, {own.rule} does not hold: {own.printed:,.0f} is printed, and the "
            f"lines give {own.computed:,.0f} ({own.source})."
            for own in checks
            if not own.holds
        ),
        calendar,
        " ".join(getattr(own, "text", "") for own in passages[:3])[:300],
        abbreviations=defined_abbreviations(getattr(own, "text", "") for own in passages),
        names=tuple(filter(None, (cover.company, cover.ticker))),
    )


def tagged_rows(document: Document) -> tuple[str, list[tuple[RowText, str | None]]]:
    """The company, and each row of its primary statements with the concept that its tags give."""
    filing = read_filing(document, lambda _: (None, 1.0))
    named: dict[tuple[int, int], str | None] = {}
    for fact in filing.facts:
        if (fact.tag and (fact.passage, fact.row) not in named) or (
            fact.concept and not fact.segment
        ):
            named[fact.passage, fact.row] = None if fact.segment else fact.concept
    rows = [
        (text, named[table.passage, row.index])
        for table in _tables(document.report.passages)
        if table.statement not in (None, "equity")
        for row, text in zip(table.rows, row_texts(table, _own_words(filing.company)), strict=True)
        if (table.passage, row.index) in named
    ]
    return filing.company or "", rows


def _tagging(document: Document) -> Tagging:
    if document.html is None or not document.tags:
        return Tagging([], {})
    return read_tags(document.html, list(document.tags))


def _tables(passages: Sequence[Passage]) -> list[FactTable]:
    tables = [
        read_table(index, passage)
        for index, passage in enumerate(passages)
        if isinstance(passage, ReportTable) and passage.rows
    ]
    tables = [table for table in tables if any(row.figures for row in table.rows)]
    mark_statements(tables)
    for earlier, table in pairwise(tables):
        if table.passage - earlier.passage <= 2 and not (table.source.header or table.statement):
            inherit_headings(table, earlier)
    return tables


def _own_words(company: str | None) -> Words:
    """The words of its name, but for any that are accounting's too, as `General` and `Capital`."""
    return words_of(company or "").difference(*concepts_by_name())


def _statements(tables: Sequence[FactTable]) -> Iterator[list[FactTable]]:
    """The tables of each statement. One that is printed again for other periods is another."""

    def kind(table: FactTable) -> object:
        lengths = {figure.period.months for row in table.rows for figure in row.figures}
        return table.statement, lengths - {None}

    return (list(run) for _, run in groupby((t for t in tables if t.statement), kind))


def _build_facts(
    builder: FactBuilder,
    prose: SentenceFacts,
    passages: Sequence[Passage],
    tables: Sequence[FactTable],
    scale: str,
) -> Iterator[ReportFact]:
    by_passage, heading = {table.passage: table for table in tables}, ""
    for index, passage in enumerate(passages):
        if index in by_passage:
            cells = builder.of_table(by_passage[index], scale, heading)
            yield from prose.with_labels(cells)
        elif not isinstance(passage, ReportTable):
            yield from prose.of_sentence(index, passage, heading)
            is_short = len(passage.text.split()) <= _WORDS_IN_A_HEADING
            if is_short and passage.text[-1:].isalpha() and not NAVIGATION.match(passage.text):
                heading = passage.text
