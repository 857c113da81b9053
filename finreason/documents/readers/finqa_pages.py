"""Pages in FinQA's layout, which are already as a model wants them and are not tidied."""

from finreason.core.errors import InputError
from finreason.core.page import Page
from finreason.core.report import Cell, Passage, ReportTable, Sentence
from finreason.core.units import NO_UNIT, Unit
from finreason.documents.blocks import Extracted, RawFile
from finreason.documents.labels import clean, stated_unit
from finreason.sources.finqa import read_entries


def read(file: RawFile) -> Extracted:
    """A chapter for each distinct page."""
    pages: dict[Page, int] = {}
    for number, entry in enumerate(read_entries(file.path), 1):
        if bad := sorted({"pre_text", "table", "post_text"}.intersection(entry.bad_fields)):
            raise InputError(
                f"{file.path} is not in FinQA's layout: record {number} has no usable {bad[0]}."
            )
        pages.setdefault(entry.example.question.page, number)
    return Extracted([_passages(page, f"record {number}") for page, number in pages.items()])


def _passages(page: Page, place: str) -> list[Passage]:
    before, after = (
        [Sentence(clean(s), place) for s in side] for side in (page.before, page.after)
    )
    notes = [*(page.table[0] if page.table else ()), *page.before[-1:]]
    unit = next(filter(any, map(stated_unit, notes)), NO_UNIT)
    return [*before, *([_table(page, place, unit)] if any(page.table) else []), *after]


def _table(page: Page, place: str, unit: Unit) -> ReportTable:
    width = max(map(len, page.table))
    texts = [[*map(clean, row), *[""] * (width - len(row))] for row in page.table]
    rows = tuple(
        tuple(
            Cell(text, text, row[0], clean(page.header(column)), place, unit)
            for column, text in enumerate(row)
        )
        for row in texts
    )
    return ReportTable(rows[0], rows[1:]) if page.has_header else ReportTable((), rows)
