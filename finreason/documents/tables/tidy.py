"""The one step from any format's grid to tables with one header row and a label for each row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from finreason.core.context import when_slow
from finreason.core.errors import InputError
from finreason.core.model_spellings import model_years, spell_years
from finreason.core.numbers import DecimalMark
from finreason.core.periods import read_period, years_in
from finreason.core.report import Cell, Cells, Counted, Line, ReportTable
from finreason.core.units import NO_UNIT, Unit
from finreason.documents.blocks import LONG_TABLE, Grid, Paragraph, Row, Span, column_letters
from finreason.documents.headings import heading_in
from finreason.documents.labels import (
    names_statement,
    stated_currency,
    stated_unit,
    without_marks,
    without_unit,
)
from finreason.documents.tables.cell_units import cell_unit, column_unit, counted, counted_in
from finreason.documents.tables.columns import Column, find_columns
from finreason.documents.tables.figures import (
    currency_of,
    is_plain_number,
    is_year,
    join_affixes,
    plain_text,
)
from finreason.documents.tables.header_dates import unstamped, with_serial_dates
from finreason.documents.tables.lines import BodyLine, placed_in_sections, unwrapped, whole_titles
from finreason.documents.tables.parts import Margin, Part, split_parts

_BARE_LABEL = re.compile(r"(?:sub-?)?total|other|net|basic|diluted", re.IGNORECASE)
_SPACED_YEAR = re.compile(r"\b([12]) ([09]) (\d) (\d)\b")
_WORDS_IN_A_FOOTNOTE = 8
_EMPTY_CELLS_ALLOWED = 50_000  # beyond ten for each that is filled
_EMPTY = Span("", 0, 0)


@dataclass
class _Draft:
    corner: str
    headings: list[tuple[str, ...]]  # for each column, from the top line down
    units: list[Unit]
    lines: list[BodyLine]
    top: Row
    unit: Unit
    printed: list[tuple[str, ...]]  # the headings, with their units and marks
    counts: list[Counted]

    @property
    def caption(self) -> tuple[str, ...]:
        """The headings that every column shares."""
        first, *others = self.headings
        return tuple(text for text in first if others and all(text in h for h in others))

    @property
    def names(self) -> list[tuple[str, ...]]:
        caption = self.caption
        return [tuple(text for text in lines if text not in caption) for lines in self.headings]


def tidy(grid: Grid, mark: DecimalMark, unit: Unit) -> Iterator[Paragraph | ReportTable]:
    """A grid's tables, titles and notes. `unit` is what the text around the grid states."""
    rows = list(map(_whole_cells, grid.rows))
    rows = with_serial_dates(rows) if grid.sheet or grid.delimiter else rows
    margin = Margin.of(rows, grid.is_laid_out)
    drafts: list[_Draft] = []
    for part in split_parts(rows, margin) if margin else [Part(titles=rows)]:
        if drafts and margin and any(map(_is_lone_currency, map(margin.label, part.header))):
            unit = NO_UNIT  # and not the last table's
        draft = _draft(part, margin, unit) if margin and part.body else None
        is_new = any(names_statement(row.text) or _is_footnote(row) for row in part.titles)
        if grid.is_laid_out or grid.sheet or grid.delimiter:  # where nothing else parts tables
            is_new = is_new or any(heading_in(r.text) or r.text.endswith(":") for r in part.titles)
        if draft and drafts and not is_new and _continues(drafts[0], draft):
            draft.lines[:0] = [BodyLine(row.text, row) for row in part.titles]
            drafts.append(draft)
            continue
        if drafts:
            yield _table(_join(drafts), mark, grid)
        drafts = [draft] if draft else []
        prose = part.titles if draft else part.titles + part.header + part.body
        yield from map(_paragraph, whole_titles([row for row in prose if row.spans]))
        unit = next(filter(any, (stated_unit(row.text) for row in prose)), unit)


def _whole_cells(row: Row) -> Row:
    is_plain = not row.spans or is_plain_number(row.spans[-1].text)
    spans = join_affixes(row.spans if is_plain else unstamped(row))
    return row if spans is row.spans else row.with_spans(spans)


def _is_lone_currency(corner: str) -> bool:
    return bool(corner) and stated_currency(corner) == corner


def _is_footnote(row: Row) -> bool:
    return row.text.endswith(".") and row.text.count(" ") > _WORDS_IN_A_FOOTNOTE


def _paragraph(row: Row) -> Paragraph:
    tags = tuple((tag, span.text) for span in row.spans for tag in span.tags)
    return Paragraph(row.text, row.place, row.page, tags)


def _draft(part: Part, margin: Margin, outer_unit: Unit) -> _Draft | None:
    labels, columns = find_columns(part, margin)
    if not columns:
        return None
    filled = sum(len(column.cells) for column in columns)
    if len(part.body) * len(columns) > 10 * filled + _EMPTY_CELLS_ALLOWED:
        raise InputError(f"Its table of {len(columns):,} columns is nearly all empty. Split it.")
    corner = " ".join(filter(None, map(margin.label, part.header)))
    over_labels = " ".join(text for column in labels for text in column.headings)
    notes = [corner, over_labels, *(row.text for row in reversed(part.titles))]
    unit = next(filter(any, map(stated_unit, notes)), NO_UNIT).within(outer_unit)
    named = next(filter(None, (stated_currency(note) for note in notes[:5] if len(note) < 80)), "")
    unit = unit._replace(currency=unit.currency or _only_currency(columns) or named)
    names = _names(text for column in columns for text in column.headings)
    headings = [tuple(filter(None, map(names.get, column.headings))) for column in columns]
    printed = [tuple(filter(None, column.headings)) for column in columns]
    units = [column_unit(own) for own in printed]
    if len(units) > 1 and len(set(units)) == 1 and any(units[0]):  # it is a note on the table
        unit, units = units[0].within(unit), [NO_UNIT] * len(units)
    lines = list(_lines(part.body, labels, columns, unit))
    top = (part.header or part.body)[0]
    return _Draft(corner, headings, units, lines, top, unit, printed, counted_in(columns))


def _names(texts: Iterable[str]) -> dict[str, str]:
    """Each text's heading. The digits of `Store1` and `Store2` are not footnote marks."""
    names = {text: _heading(text) for text in texts}
    numbered = [text for text, name in names.items() if text[:-1] == name and text[-1:].isdigit()]
    uses = Counter(names[text] for text in numbered)
    return names | {text: text for text in numbered if uses[names[text]] > 1}


def _heading(text: str) -> str:
    text = without_marks(without_unit(text))
    text = _SPACED_YEAR.sub(r"\1\2\3\4", text) if " 0 " in text or " 9 " in text else text
    return text.removesuffix(".0") if is_year(text) else text


def _only_currency(columns: list[Column]) -> str:
    currencies = {currency_of(text) for column in columns for text in column.texts} - {""}
    return currencies.pop() if len(currencies) == 1 else ""


def _lines(
    body: list[Row], labels: list[Column], columns: list[Column], unit: Unit
) -> Iterator[BodyLine]:
    in_section, group, is_long = NO_UNIT, "", len(body) > LONG_TABLE
    name_of = {} if is_long else _names(text for column in labels for text in column.texts)
    for index, row in enumerate(body):
        values = tuple([column.cells.get(index, _EMPTY) for column in columns])
        indent = row.spans[0].left + row.spans[0].indent
        if values.count(_EMPTY) == len(values):
            in_section = stated_unit(row.text)
            # `Subscribers (millions)` is a note on its own section, and `(in millions)` on all.
            if in_section.currency or not (unit.scale and without_unit(row.text)):
                unit = in_section.within(unit)
            yield BodyLine(without_marks(without_unit(row.text)), row, indent=indent)
            continue
        printed = [column.cells.get(index, _EMPTY).text for column in labels]
        names = list(map(name_of.get, printed, printed))
        if len(names) > 1 and any(names[1:]):  # an outer label is printed once for its group
            names[0] = group = names[0] or group
        else:
            group = ""
        own, label = (
            NO_UNIT if is_long else stated_unit(" ".join(printed).strip()),
            " ".join(filter(None, names)),
        )
        own = own.within(in_section) if any(own) else in_section
        yield BodyLine(label, row, values, own.within(unit) if any(own) else unit, "", indent, own)


def _continues(first: _Draft, later: _Draft) -> bool:
    """A repeated header, as after a page break or for a second year, carries on the same table."""
    if len(first.headings) != len(later.headings):
        return False
    if (period := read_period(later.corner)) and period != read_period(first.corner):
        return False
    is_alike = first.units == later.units and later.unit.scale in (first.unit.scale, "")
    return not any(later.names) or (first.names == later.names and is_alike)


def _join(drafts: list[_Draft]) -> _Draft:
    """One table of several, in which captions that differ become sections."""
    first = drafts[0]
    if len({draft.caption for draft in drafts} - {()}) < 2 and first.caption == drafts[-1].caption:
        return replace(first, lines=[line for draft in drafts for line in draft.lines])
    lines = [line for d in drafts for line in (BodyLine(" ".join(d.caption), d.top), *d.lines)]
    return replace(first, headings=first.names, printed=first.names, lines=lines)


def _table(draft: _Draft, mark: DecimalMark, grid: Grid) -> ReportTable:
    sheet = grid.sheet
    names = [_with_year(" ".join(lines)) for lines in draft.headings]
    lines = placed_in_sections(unwrapped(draft.lines, grid.is_laid_out))
    repeats = Counter(line.label.lower() for line in lines if line.values)
    rows, is_long = [], len(lines) > LONG_TABLE
    for line in when_slow("Reading the rows", lines):
        label = line.label
        if (
            line.values
            and line.section
            and (repeats[label.lower()] > 1 or _BARE_LABEL.fullmatch(label))
        ):
            label = f"{line.section}: {label}"
        label = label if is_long else spell_years(label)
        rows.append(_row(line, label, names, draft, mark, sheet))
    top = draft.top
    header = [
        Cell(t, t, "", t, top.place, NO_UNIT, top.page, sheet) for t in (draft.corner, *names)
    ]
    levels = _levels(line.indent for line in lines if line.row.spans)
    return ReportTable(
        tuple(header) if any(names) else (),
        tuple(rows),
        headings=tuple(draft.printed),
        lines=tuple(Line(line.label, line.section, levels.get(line.indent, 0)) for line in lines),
        unit=draft.unit,
    )


def _with_year(heading: str) -> str:
    """In the one spelling that models know."""
    years = [year for year in years_in(heading) if year not in model_years(heading)]
    return f"{spell_years(heading)} ({years[0]})" if years else spell_years(heading)


def _levels(indents: Iterable[float]) -> dict[float, int]:
    ordered = sorted(set(indents))
    steps = (deeper - indent >= 1 for indent, deeper in pairwise(ordered))
    return dict(zip(ordered, accumulate(steps, initial=0), strict=False))


def _row(
    line: BodyLine, label: str, names: list[str], draft: _Draft, mark: DecimalMark, sheet: str
) -> Cells:
    place, page, number = line.row.place, line.row.page, line.row.number
    cells = [Cell(label, label, label, "", place, NO_UNIT, page, sheet)]
    spans = line.values or [_EMPTY] * len(names)
    for span, name, own, in_column in zip(spans, names, draft.units, draft.counts, strict=True):
        if not span.text or (len(draft.lines) > LONG_TABLE and is_plain_number(span.text)):
            counts = in_column
        else:
            counts = counted(span.text, line.label, line.section, in_column)
        unit = cell_unit(counts, own, line.own_unit, line.unit)
        address = f"{column_letters(int(span.right) - 1)}{number}" if number and span.text else ""
        text = plain_text(span, mark)
        cells.append(
            Cell(text, span.text, label, name, place, unit, page, sheet, address, span.tags, counts)
        )
    return tuple(cells)
