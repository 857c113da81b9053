"""Tells a grid's titles, headers and body rows apart, and cuts it where a new header starts."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from finreason.core.periods import MONTH, is_period, years_in
from finreason.documents.blocks import LONG_TABLE, Row, Span
from finreason.documents.labels import without_marks, without_unit
from finreason.documents.tables.figures import is_amount, is_blank, is_figure, is_value, is_year

MOST_HEADER_LINES = 8

_ENDS_IN_MONTH = re.compile(rf"\b{MONTH}\.?$", re.IGNORECASE)
_DAY = re.compile(r"[0-3]?\d,?(?: \d{4})?")
_SMALL_UNIT = re.compile(r"(?:\S+ )?(?:cents|pence)(?: per share)?|[pc¢]|cps", re.IGNORECASE)
_DATED_ITEM = re.compile(r"\b(?:date|matur|expir|due|founded|acquired)", re.IGNORECASE)


@dataclass
class Part:
    """Titles, then a header and the rows under it. A body row with only a label is a section."""

    titles: list[Row] = field(default_factory=list)
    header: list[Row] = field(default_factory=list)
    body: list[Row] = field(default_factory=list)


@dataclass(frozen=True)
class Margin:
    """Where a grid's labels end and its figures begin."""

    first_label: float
    edge: float
    is_laid_out: bool = False

    @classmethod
    def of(cls, rows: list[Row], is_laid_out: bool) -> "Margin | None":
        rows = rows[:LONG_TABLE] + rows[LONG_TABLE::50]
        pairs = [pair for row in rows for pair in pairwise(row.spans) if is_figure(pair[1].text)]
        if not pairs:
            return None
        first_figure = min(figure.left for _, figure in pairs)
        first_label = min(row.spans[0].left for row in rows if row.spans)
        before = [pair for pair in pairs if pair[0].right <= first_figure]
        # A year that is centred over a wide column stands to the left of its figures.
        years = [
            a for a, b in before if is_year(a.text) and is_year(b.text) and a.left > first_label
        ]
        label_end = max(
            (span.right for span, _ in before if span not in years), default=first_label
        )
        first_figure = min([first_figure, *(own.left for own in years if own.left > label_end)])
        return cls(first_label, (label_end + first_figure) / 2, is_laid_out)

    def holds(self, span: Span) -> bool:
        return span.left <= self.first_label or span.left + span.right < 2 * self.edge

    def label(self, row: Row) -> str:
        return " ".join(span.text for span in row.spans if self.holds(span))

    def cells(self, row: Row) -> list[str]:
        return [span.text for span in row.spans if not self.holds(span)]


def split_parts(rows: list[Row], margin: Margin) -> list[Part]:
    """The grid's tables in order. The last part may have no body, and holds any closing notes."""
    parts, waiting = [Part()], list[Row]()
    follows_gap = True
    for row, following in pairwise([*rows, Row((), "")]):
        part = parts[-1]
        if part.body and not waiting and _ends_in_amount(row, margin):  # as most rows do
            part.body.append(row)
            continue
        if part.body and (unit := _unit_over_rows(row, margin)):
            text = f"{margin.label(row)} ({unit})".strip()
            row = row.with_spans([Span(text, margin.first_label, margin.first_label)])
        if not margin.cells(row) or _is_centred_title(row, following, part, margin):
            if row.spans:
                first = row.spans[0]
                indent = first.indent + first.left - margin.first_label
                label = Span(row.text, margin.first_label, margin.first_label, indent=indent)
                waiting.append(row.with_spans([label]))
            follows_gap = True
            continue
        if not part.body and _are_details(part.header, row, margin, follows_gap):
            part.titles += part.header
            part.header = []
        if _is_header(row, part, margin, follows_gap) or (
            any(own.text.endswith(":") for own in waiting)
            and _heads_one_column(row, following, margin)
        ):
            if part.body:
                parts.append(part := Part())
            part.titles += waiting
            part.header.append(row)
            if len(part.header) > MOST_HEADER_LINES:  # it was a table of words, not a header
                part.titles.append(part.header.pop(0))
        else:
            (part.body if part.header or part.body else part.titles).extend(waiting)
            part.body.append(row)
        waiting, follows_gap = [], False
    return [*parts, Part(titles=waiting)]


def _ends_in_amount(row: Row, margin: Margin) -> bool:
    last = row.spans[-1] if row.spans else None
    return bool(last and is_amount(last.text) and not margin.holds(last))


def _unit_over_rows(row: Row, margin: Margin) -> str:
    """`Cents | Cents` amid a statement heads the rows below it, and starts no new table."""
    if len(row.spans) < 2 or row.spans[-1].text != row.spans[-2].text:
        return ""
    unit, *others = set(margin.cells(row)) or {""}
    return unit if not others and (_SMALL_UNIT.fullmatch(unit) or not without_unit(unit)) else ""


def _is_centred_title(row: Row, following: Row, part: Part, margin: Margin) -> bool:
    if len(row.spans) > 1 or is_figure(row.text):
        return False
    if row.spans[0].left < margin.edge and not is_period(row.text):
        return True
    leads_figures = sum(map(is_amount, margin.cells(following))) > 1
    return leads_figures and bool(part.body or (part.header and row.text.endswith(":")))


def _are_details(lines: list[Row], below: Row, margin: Margin, before_gap: bool) -> bool:
    """Lines such as `Prepared on: | 1 March`, which come before a table and do not head it."""
    if not margin.label(below) or len(below.spans) < 3 or any(map(is_amount, margin.cells(below))):
        return False
    labels = [margin.label(line) if len(line.spans) == 2 else "" for line in lines]
    return all(label and (before_gap or label.endswith(":")) for label in labels)


def _heads_one_column(row: Row, following: Row, margin: Margin) -> bool:
    cells, below = margin.cells(row), margin.cells(following)
    is_word = len(cells) == len(below) == 1 and cells[0][0].isupper() and not is_blank(cells[0])
    return is_word and not is_figure(cells[0]) and is_amount(below[0])


def _is_header(row: Row, part: Part, margin: Margin, follows_gap: bool) -> bool:
    label = without_unit(margin.label(row))
    cells = [without_marks(cell) for cell in margin.cells(row)]
    if not (label or part.body) and part.header and _are_wrapped_days(part.header[-1], cells):
        return True
    is_named_by_figure = (
        is_amount(label) and not is_period(label) and (part.body or part.header or len(label) > 1)
    )
    if any(map(is_amount, cells)) or is_named_by_figure:
        # Figures head columns only at the very top, as `+1%` and `-1%` do.
        is_mostly_words = 2 * sum(not is_value(cell) for cell in cells) > len(cells) + 1
        is_at_top = not (margin.label(row) or part.body)
        return is_at_top and (is_mostly_words or (not part.header and len(cells) > 1))
    if all(map(is_blank, cells)):
        return False
    if not label or not (part.header or part.body):
        return True
    if any(cells == list(map(without_marks, margin.cells(line))) for line in part.header):
        return True
    if all(map(is_year, cells)):
        is_dated = any(years_in(" ".join(margin.cells(line))) for line in part.header)
        may_head = follows_gap or not part.header or not (part.body or is_dated)
        return may_head and _are_years(label, cells)
    if all(map(is_period, cells)):
        return not _DATED_ITEM.search(label)
    measures = all((c[0].isdigit() and not years_in(c)) or is_blank(c) for c in cells)  # `5 years`
    return not measures and (follows_gap or not part.body) and len(cells) >= bool(part.body) + 1


def _are_wrapped_days(above: Row, cells: list[str]) -> bool:
    ends_in_month = any(_ENDS_IN_MONTH.search(span.text) for span in above.spans)
    amounts = filter(is_amount, cells)
    return ends_in_month and len(cells) <= len(above.spans) and all(map(_DAY.fullmatch, amounts))


def _are_years(label: str, cells: list[str]) -> bool:
    """Years run on from one another, as amounts that happen to be near 2000 seldom do."""
    years = sorted({int(cell[:4]) for cell in cells})
    consecutive = all(later - earlier == 1 for earlier, later in pairwise(years))
    return consecutive and not is_year(label) and (len(years) > 1 or "end" in label.lower())
