"""Invented reports with questions, on which the pipeline runs when the filings cannot be had."""

from pathlib import Path
from random import Random

from finreason.core.example import Split
from finreason.core.report_example import PrintedCell, ReportExample, ReportQuestion

_COMPANIES: dict[str, Split] = {
    **dict.fromkeys(("Alder", "Brenner", "Calloway", "Dunmore"), "train"),
    "Ellery": "dev",
    "Farrow": "test",
}
# Each table's rows, as they are printed and as they are asked for.
_TABLES = {
    "Inventories": {
        "Raw materials": "raw materials",
        "Work in process": "WIP",
        "Finished goods": "the stock of finished goods",
    },
    "Accrued liabilities": {
        "Accrued payroll": "accrued wages",
        "Product warranties": "the warranty accrual",
        "Customer rebates": "rebates owed to customers",
    },
    "Other operating expenses": {
        "Advertising": "ad spend",
        "Freight and delivery": "the cost of freight",
        "Professional fees": "professional fees",
    },
}
_NOT_PRINTED = ("the pension deficit", "royalty income")
_YEARS = (2024, 2023)


def write_sample(folder: Path) -> dict[Split, list[ReportExample]]:
    """Writes the reports into the folder."""
    splits: dict[Split, list[ReportExample]] = {}
    for company, split in _COMPANIES.items():
        splits.setdefault(split, []).extend(_write_report(company, folder / f"{company}.md"))
    return splits


def _write_report(company: str, path: Path) -> list[ReportExample]:
    random, lines = Random(company), [f"# {company} Inc. annual report {_YEARS[0]}"]
    asked: list[tuple[str, float | None, PrintedCell | None]] = []
    for title, rows in _TABLES.items():
        lines += [
            "",
            f"## {title}",
            "",
            "| In thousands of dollars | 2024 | 2023 |",
            "|---" * 3 + "|",
        ]
        for label, name in rows.items():
            values = {year: random.randint(1_000, 90_000) for year in _YEARS}
            lines.append(f"| {label} | {' | '.join(f'{own:,}' for own in values.values())} |")
            year = random.choice(_YEARS)
            cell = PrintedCell(label, f"{values[year]:,}")
            asked.append((f"What was {name} in {year}?", 1e3 * values[year], cell))
        change = 1e3 * (values[2024] - values[2023])
        asked.append((f"By how much did {name} change from 2023 to 2024?", change, None))
    asked += [(f"What was {name} in 2024?", None, None) for name in _NOT_PRINTED]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return [
        ReportExample(f"{company}-{n}", path.name, ReportQuestion(text, path), answer, cell=cell)
        for n, (text, answer, cell) in enumerate(asked)
    ]
