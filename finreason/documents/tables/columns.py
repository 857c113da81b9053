"""Finds a table's columns from where its cells overlap, and the headings over each."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from finreason.core.numbers import YEAR
from finreason.core.periods import MONTH, is_period, years_in
from finreason.documents.blocks import LONG_TABLE, Row, Span
from finreason.documents.labels import MARK, without_unit
from finreason.documents.tables.figures import is_blank, is_figure, is_value, parsed_figure
from finreason.documents.tables.parts import Margin, Part

_NOTE_NUMBERS = re.compile(r"(?:[1-9]\d?(?:\.\d\d?|[a-z]|\(\w\))?(?:, ?| ?& ?|$))+")
_FLUSH = 2  # points or characters
_NAMES_A_PERIOD = re.compile(rf"\d\d|\b(?:ended|months|quarter|years?|as of|{MONTH})\b", re.I)
_FIGURES_LOOKED_AT = 2_000
_REFERENCES = re.compile(
    r"notes?(?: no\.?)?|refs?\.?|page|id|index|#|no\.?|(?:account )?code|account", re.I
)
_DATES_OF_ITEMS = re.compile(r"matur|\bdue\b|expir|\bdate\b", re.IGNORECASE)
_DATES = re.compile(
    r"^\s*(?:fiscal |financial )?(?:year|period|quarter|date|fy)\s*$", re.IGNORECASE
)


@dataclass
class Column:
    extent: Span
    cells: dict[int, Span] = field(default_factory=dict)  # by the index of the body row
    headings: list[str] = field(default_factory=list)  # one for each line of the header

    @property
    def texts(self) -> list[str]:
        return [span.text for span in self.cells.values()]


def find_columns(part: Part, margin: Margin) -> tuple[list[Column], list[Column]]:
    """The columns that label the rows, and the columns of values."""
    columns = _gather(part.body, margin)
    for column in columns:
        column.headings = [_text_over(column, line, margin) for line in part.header]
    columns = _without_references(columns, bool(part.header))
    if len(columns) > 2 and _holds_note_numbers(columns, part, margin):
        del columns[1]
    labels = _label_columns(columns)
    values = [column for column in columns if all(column is not label for label in labels)]
    for line in reversed(range(len(part.header))):
        spans = [span for span in part.header[line].spans if not margin.holds(span)]
        spans = [span for span in spans if not _REFERENCES.fullmatch(span.text)]
        under = (
            part.header[line + 1].spans
            if margin.is_laid_out and line + 1 < len(part.header)
            else ()
        )
        _spread_headings(
            values, line, spans, bool(under) and all(_runs_down(s, under) for s in spans)
        )
    is_headed = [any(column.headings) for column in values]
    if len(values) > 2 and is_headed == [False, True] * (len(values) // 2):
        for inner, outer in zip(values[::2], values[1::2], strict=True):
            inner.headings = list(outer.headings)
    for left, column in pairwise(values):
        if not any(column.headings) and any(left.headings):  # one heading merged over two columns
            column.headings = [*left.headings, "%" if "%" in column.texts[0] else ""]
    return labels, _without_inner_columns(values)


def _holds_note_numbers(columns: list[Column], part: Part, margin: Margin) -> bool:
    """Whether the second column does, though no `Note` stands right over it."""
    labels, notes, *others = columns
    if any(notes.headings) or not all(map(_NOTE_NUMBERS.fullmatch, notes.texts)):
        return False
    is_named = any(_REFERENCES.fullmatch(margin.label(line)[-5:].strip()) for line in part.header)
    is_sparse = len(notes.cells) < 0.6 * len(labels.cells) and len(others) > 1
    return is_named or (is_sparse and any(len(text) > 4 for text in others[-1].texts))


def _without_inner_columns(columns: list[Column]) -> list[Column]:
    """British accounts list a year's items in one column, and their subtotals in the next."""
    kept = columns[:1]
    for column in columns[1:]:
        inner, names = kept[-1], list(filter(None, column.headings))
        is_same = names == list(filter(None, inner.headings)) and years_in(" ".join(names))
        if is_same and inner.cells.keys().isdisjoint(column.cells):
            inner.cells = dict(sorted((inner.cells | column.cells).items()))
        else:
            kept.append(column)
    return kept


def _gather(body: list[Row], margin: Margin) -> list[Column]:
    rows = [
        (index, row)
        for index, row in enumerate(body)
        if row.spans and not margin.holds(row.spans[-1])
    ]
    extents = _all_extents(rows)
    columns = [Column(extent) for extent in sorted(extents, key=lambda extent: extent.left)]
    rights = [column.extent.right for column in columns]

    def column_of(span: Span) -> Column:
        if span.left <= margin.first_label:
            return columns[0]
        at = min(bisect_right(rights, span.left), len(columns) - 1)
        # A figure that is wider than its column reaches into the one on its left.
        reaches_on = at + 1 < len(columns) and span.right > columns[at + 1].extent.left
        is_wide = reaches_on and is_value(span.text) and 2 * rights[at] < span.left + span.right
        return columns[at + is_wide]

    exact = {
        column.extent[1:3]: column for column in columns if column.extent.left > margin.first_label
    }
    for index, row in rows:
        for span in row.spans:
            cells = (exact.get(span[1:3]) or column_of(span)).cells
            if earlier := cells.get(index):
                text, tags = f"{earlier.text} {span.text}", earlier.tags + span.tags
                span = earlier._replace(text=text, tags=tags)
            cells[index] = span
    return [column for column in columns if column.cells]


def _all_extents(rows: list[tuple[int, Row]]) -> list[Span]:
    """A remark that runs across several columns must not join them, so figures go first."""
    placed = [(span, index) for index, row in rows[:LONG_TABLE] for span in row.spans]
    placed += {
        span[1:3]: (span, at) for at, row in rows[LONG_TABLE:] for span in row.spans
    }.values()
    extents = _extents([own for own in placed if is_value(own[0].text)])
    words = {Span("", span.left, span.right) for span, _ in placed if not is_value(span.text)}
    return extents + _merge_overlaps([own for own in words if not any(map(own.overlaps, extents))])


def _extents(figures: list[tuple[Span, int]]) -> list[Span]:
    """Two figures of one row are never in one column, whatever overlaps them both in another."""
    extents = _merge_overlaps([span for span, _ in figures])
    rights = [extent.right for extent in extents]
    cells: dict[tuple[int, int], list[Span]] = defaultdict(list)
    for span, index in figures[:_FIGURES_LOOKED_AT]:
        if not MARK.fullmatch(span.text) or span.text.isdigit():
            cells[bisect_right(rights, span.left), index].append(span)
    fullest = {at: spans for (at, _), spans in sorted(cells.items(), key=lambda own: len(own[1]))}
    parted = []
    for at, extent in enumerate(extents):
        cuts = [(a.right + min(b.left, a.right + 1)) / 2 for a, b in pairwise(fullest.get(at, ()))]
        parted += [Span("", *ends) for ends in pairwise([extent.left, *cuts, extent.right])]
    return parted


def _merge_overlaps(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted({(span.left, span.right) for span in spans}):
        if merged and left < merged[-1].right:
            merged[-1] = Span("", merged[-1].left, max(right, merged[-1].right))
        else:
            merged.append(Span("", left, right))
    return merged


def _text_over(column: Column, line: Row, margin: Margin) -> str:
    in_margin = margin.holds(column.extent)
    over = (s for s in line.spans if s.overlaps(column.extent) and margin.holds(s) == in_margin)
    return " ".join(span.text for span in over)


def _without_references(columns: list[Column], has_header: bool) -> list[Column]:
    """`Account` or `Index` may head codes beside the rows' names, or the names themselves."""
    kept = [
        own
        for own in columns
        if not _is_reference(own, has_header) or (own is not columns[0] and _has_names(own))
    ]
    if kept and _is_worded(kept[0]):
        return kept
    leading = takewhile(lambda column: _is_reference(column, has_header), columns)
    return list(filter(_is_worded, leading))[-1:] + kept


def _has_names(column: Column) -> bool:
    texts = column.texts[:_FIGURES_LOOKED_AT]
    return 2 * sum(
        bool(re.search(r"[a-z]{3}", text)) and not text.startswith("Note") for text in texts
    ) > len(texts)


def _is_worded(column: Column) -> bool:
    texts = column.texts[:_FIGURES_LOOKED_AT]
    return 2 * sum(not is_value(t) and bool(re.search(r"[^\W\d]{2}", t)) for t in texts) > len(
        texts
    )


def _is_reference(column: Column, has_header: bool) -> bool:
    """A column of note numbers, row numbers or footnote marks holds no quantities."""
    heading = " ".join(filter(None, column.headings))
    if heading or not has_header:
        return bool(_REFERENCES.fullmatch(heading))
    marks = all(MARK.fullmatch(text) and not text[0].isdigit() for text in column.texts)
    return marks or column.texts == [str(number) for number in range(len(column.texts))]


def _label_columns(columns: list[Column]) -> list[Column]:
    """The leading columns of words or periods; failing those, the first such column anywhere."""

    def is_label(column: Column) -> bool:
        heading = " ".join(column.headings)
        may_be_dates = column is columns[0] or _DATES.search(heading)
        if may_be_dates and all(map(is_period, column.texts)) and not years_in(heading):
            return True
        return _is_worded(column) or _is_of_dates(column)

    # The first may be years, then `Thereafter` and `Total`; or ranges of prices.
    first = columns[0].texts if columns else []
    start = any(not (parsed_figure(text) or is_blank(text)) for text in first) or (
        len(columns) > 2 and _is_of_dates(columns[1])
    )
    leading = next(
        (i for i in range(start, len(columns)) if not is_label(columns[i])), len(columns)
    )
    return columns[: min(leading, len(columns) - 1)] or [c for c in columns if is_label(c)][:1]


def _is_of_dates(column: Column) -> bool:
    """Such as the years in which loans mature."""
    is_named = _DATES_OF_ITEMS.search(" ".join(column.headings))
    return (
        bool(is_named)
        and all(years_in(t) or not is_figure(t) for t in column.texts)
        and any(map(years_in, column.texts))
    )


def _runs_down(span: Span, under: Sequence[Span]) -> bool:
    """Whether words are the first line of one column's heading, being set flush with the next."""
    below = [own for own in under if own.overlaps(span)]
    if len(below) != 1 or _NAMES_A_PERIOD.search(span.text) or not without_unit(span.text):
        return False
    left, right = span.left - below[0].left, span.right - below[0].right
    return min(abs(right), abs(left + right) / 2) <= _FLUSH


def _spread_headings(columns: list[Column], line: int, spans: list[Span], run_down: bool) -> None:
    """Extend headings over the columns that they were merged or centred across."""
    is_wrapped = len({span.text for span in spans}) < len(spans)  # `% of` over each `total`
    if len(spans) == 1 and _dates_the_table(spans[0].text, columns, line):
        for column in columns:
            column.headings[line] = re.sub(rf",? {YEAR}\b", "", spans[0].text)
    if not spans or is_wrapped or all(column.headings[line] for column in columns):
        return
    below = [" ".join(filter(None, column.headings[line + 1 :])) for column in columns]
    if len(spans) == 1 and _is_caption(spans[0].text, columns, line):
        headings = [spans[0].text] * len(columns)
    elif _repeats(below, len(spans)) or (len(spans) == len(columns) and not run_down):
        headings = [spans[i * len(spans) // len(columns)].text for i in range(len(columns))]
    elif _divide_one_period(columns, line, below) or (run_down and not all(map(is_period, below))):
        return
    else:
        headings = [column.headings[line] for column in columns]
        for span in (s for s in spans if not any(s.overlaps(c.extent) for c in columns)):
            # Centred over the gap between two columns, it belongs to the left one and fills right.
            index = max(0, sum(column.extent.right <= span.left for column in columns) - 1)
            headings[index] = headings[index] or span.text
        headings = _fill_sideways(headings, below)
    for column, heading in zip(columns, headings, strict=True):
        column.headings[line] = heading


def _dates_the_table(text: str, columns: list[Column], line: int) -> bool:
    """`At 31 December 2024`, over `2024` and `2023`, ends a title and gives only their day."""
    below = [years_in(" ".join(column.headings[line + 1 :])) for column in columns]
    years = {year for own in below for year in own}
    return (
        len(years) > 1
        and sum(map(bool, below)) > len(below) / 2
        and bool(years & set(years_in(text)))
    )


def _divide_one_period(columns: list[Column], line: int, below: list[str]) -> bool:
    """`Underlying` and `Total`, each over `2023`, say nothing of the `2024` beside them."""
    headed = [
        (c.headings[line], own) for c, own in zip(columns, below, strict=True) if c.headings[line]
    ]
    return len({text for text, _ in headed}) > 1 == len({own for _, own in headed}) and bool(
        years_in(headed[0][1])
    )


def _is_caption(text: str, columns: list[Column], line: int) -> bool:
    """A lone `(in millions)`, or the header's only date, is about every column."""
    others = " ".join(h for c in columns for i, h in enumerate(c.headings) if i != line)
    return not without_unit(text) or (is_period(text) and not years_in(others))


def _repeats(below: list[str], groups: int) -> bool:
    size = len(below) // groups
    return groups > 1 and size > 1 and any(below) and below == below[:size] * groups


def _fill_sideways(headings: list[str], below: list[str]) -> list[str]:
    """Fill to the right, then to the left, while the headings below are of one kind."""
    kinds = [(bool(text), is_period(without_unit(text))) for text in below]
    steps = [(i - 1, i) for i in range(1, len(headings))]
    # Words over the last column alone are its own heading, wrapped, unless years stand below.
    # Nor does one that already stands over several columns of names reach further.
    is_loose = any(headings[:-1]) and not any(a and a == b for a, b in pairwise(headings))
    back = [(right, left) for left, right in reversed(steps) if is_loose or kinds[left][1]]
    for source, target in steps + back:
        # Words that a narrow column's heading begins with are not said of the total beside it.
        is_total = below[target].lower() == "total" and headings.count(headings[source]) == 1
        is_total = (
            is_total
            and not years_in(headings[source])
            and target == source + 1 == len(below) - 1 > 1
        )
        if (
            not headings[target]
            and below[target]
            and kinds[source] == kinds[target]
            and not is_total
        ):
            headings[target] = headings[source]
    return headings
