"""The rows that an answer took its figures from, as they are printed."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

from finreason.cli.tables import show_table
from finreason.core.numbers import DecimalMark

if TYPE_CHECKING:
    from finreason.ask.answer import Answer
    from finreason.core.printed_table import PrintedTable
    from finreason.core.report_facts import ReportFact

_MOST_TABLES, _MOST_ROWS, _MOST_COLUMNS = 3, 8, 4
_LONGEST_LABEL = 48


def show_excerpts(
    reports: Iterable[Path], answer: "Answer", decimal: DecimalMark | None, encoding: str | None
) -> None:
    """A sentence needs none, as its operand's source quotes it."""
    from finreason.registry.filings import ReportFile, file_names, report_files

    excerpts = []
    for path, name in file_names(report_files(reports)).items():
        indices = [own.fact for own in answer.operands if own.file == name and own.fact is not None]
        if indices:
            file = ReportFile(path, decimal, encoding)
            facts, tables, cited = file.filing().facts, file.tables(), defaultdict(list)
            for fact in (facts[index] for index in indices):
                if fact.passage in tables and not fact.derivation:
                    cited[fact.passage].append(fact)
            excerpts += [(tables[passage], own) for passage, own in cited.items()]
    for table, own in excerpts[:_MOST_TABLES]:
        _show_excerpt(table, own)


def _show_excerpt(table: "PrintedTable", facts: list["ReportFact"]) -> None:
    marked = {(own.row, own.cell) for own in facts}
    rows, used = (sorted(set(own)) for own in zip(*marked, strict=True))
    filled = [at for at in range(1, len(table.headings)) if any(table.rows[r][at] for r in rows)]
    nearest = sorted(filled, key=lambda column: min(abs(column - own) for own in used))
    columns = sorted(nearest[: max(_MOST_COLUMNS, len(used))])

    def text(row: int, column: int) -> str:
        printed = table.rows[row][column]
        return f"\u00bb{printed}\u00ab" if (row, column) in marked else printed

    header = ["", *("\n".join(table.headings[column][-2:]) for column in columns)]
    body = [
        [
            shorten(table.rows[row][0], _LONGEST_LABEL, placeholder="…"),
            *(text(row, column) for column in columns),
        ]
        for row in rows[:_MOST_ROWS]
    ]
    show_table(facts[0].source, header, body, right=range(1, len(header)))
