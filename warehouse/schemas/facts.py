"""The facts of users' reports."""

from finreason.warehouse.schemas.columns import DAY, INTEGER, NUMBER, TEXT, table

TABLES = {
    "report_facts": table(
        file=(TEXT, "The report's path when it was stored."),
        file_hash=(TEXT, "The SHA-256 of its content."),
        reading=(TEXT, "A hash of the content, the options, the reader and the concept model."),
        company=(TEXT, "The company, as the report names it."),
        company_key=(TEXT, "Its name without case, punctuation or legal form; else the file."),
        form=(TEXT, "`10-K`, `10-Q`, `earnings release` and so on."),
        filing_period_end=(DAY, "The end of the period that the report is about."),
        position=(INTEGER, "The fact's place in the report."),
        concept=(TEXT, "The standard name; null for a line that has none."),
        label=(TEXT, "The row as printed."),
        segment=(TEXT, "The segment, product or region; null for the whole company."),
        value=(NUMBER, "In full. Costs and payments are positive, and 12.5% is 0.125."),
        unit=(TEXT, "A currency such as `USD`, `USD per share`, `shares` or `percent`."),
        period_start=(DAY, "The period's first day; null for a balance."),
        period_end=(DAY, "The period's last day."),
        fiscal_year=(INTEGER, "The company's own name for the year."),
        fiscal_period=(TEXT, "`FY`, `Q1` to `Q4`, or `6M` and `9M` for a year to date."),
        statement=(TEXT, "`income`, `balance`, `cash flow` or `equity`; null elsewhere."),
        source=(TEXT, "The table's title, and the page or the sheet and cell."),
    ),
}
