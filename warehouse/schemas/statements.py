"""Companies' statements, lined up across their stored reports."""

from finreason.warehouse.schemas.columns import DAY, FLAG, INTEGER, NUMBER, TEXT, Column, table

_LINE: dict[str, Column] = {
    "company": (TEXT, "The company, as its latest report names it."),
    "company_key": (TEXT, "Its name without case, punctuation or legal form; else the file."),
    "statement": (TEXT, "`income`, `balance` or `cash flow`."),
    "position": (INTEGER, "The line's place in the statement, from 1."),
    "label": (TEXT, "The line, as the latest annual report prints it."),
    "period": (TEXT, "The column's heading, such as `FY2024` or `Q1 FY2025`."),
    "period_end": (DAY, "The period's last day."),
    "unit": (TEXT, "A currency such as `USD`, `USD per share`, `shares` or `percent`."),
}

TABLES = {
    "statement_cells": table(
        **_LINE,
        is_quarterly=(FLAG, "Whether it is of `statements --quarterly`."),
        section=(TEXT, "The headings over the line, outermost first."),
        concept=(TEXT, "The standard name; null for a line that has none."),
        is_subtotal=(FLAG, "Whether it is a sum of lines above it."),
        fiscal_year=(INTEGER, "The company's own name for the year."),
        fiscal_period=(TEXT, "`FY`, `Q1` to `Q4`, `6M`, `9M` or `TTM`."),
        value=(NUMBER, "In full, with the sign that it is printed with."),
        source=(TEXT, "The file, table and page; for a derived quarter, those of its terms."),
        column_note=(TEXT, "Says so if its column does not add up, or is on an earlier basis."),
    ),
    "restatements": table(
        **_LINE,
        was=(NUMBER, "As the earlier filing printed it, in full."),
        now=(NUMBER, "As this filing prints it, in full."),
        file=(TEXT, "The name of the filing that changed it."),
        earlier_file=(TEXT, "The name of the filing that printed it before."),
        is_new=(FLAG, "Whether `file` came with the company's latest addition."),
    ),
}
