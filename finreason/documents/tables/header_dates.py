"""Dates that a spreadsheet has left as its own numbers, and the day on which a report was run."""

import re
from datetime import date, timedelta

from finreason.core.periods import is_period
from finreason.documents.blocks import Row, Span
from finreason.documents.tables.figures import is_figure

_SERIAL = re.compile(r"[345]\d{4}(?:\.0+)?")
_DAY_ZERO = date(1899, 12, 30)
_PRINT_STAMP = re.compile(
    r"\b(?:(?:printed|generated|exported|downloaded|prepared|created|run)(?: on| at|:)"
    r"|printed\b|(?:print|run|report|export) date\b)",
    re.IGNORECASE,
)


def with_serial_dates(rows: list[Row]) -> list[Row]:
    """`45657, 45291` over a table are dates, since amounts do not all fall on a month's end."""
    at = next((at for at, row in enumerate(rows) if any(is_figure(s.text) for s in row.spans)), 0)
    figures = [span for row in rows[at : at + 1] for span in row.spans if is_figure(span.text)]
    days = {
        span: _DAY_ZERO + timedelta(int(span.text[:5]))
        for span in figures
        if _SERIAL.fullmatch(span.text)
    }
    is_monthly = any(all((day + timedelta(n)).day == 1 for day in days.values()) for n in (0, 1))
    if not (is_monthly and len(set(days.values())) == len(figures) > 1):
        return rows
    spans = (own._replace(text=str(days[own])) if own in days else own for own in rows[at].spans)
    return [*rows[:at], rows[at].with_spans(spans), *rows[at + 1 :]]


def unstamped(row: Row) -> tuple[Span, ...]:
    """The day on which a report was printed is no period of its figures."""
    for index, span in enumerate(row.spans[:4]):
        if stamp := _PRINT_STAMP.search(span.text):
            rest = " ".join([span.text[stamp.end() :], *(s.text for s in row.spans[index + 1 :])])
            if is_period(re.sub(r"\d?\d:\d\d.*", "", rest)) and len(row.spans) - index < 3:
                before = span._replace(text=span.text[: stamp.start()].strip(" ,(-"))
                return (*row.spans[:index], *[before] * bool(before.text))
    return row.spans
