"""Where a figure stands: in its table as printed, in its sentence, or on its PDF's page."""

from base64 import b64encode
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from finreason.ask.executing.spans import period_name
from finreason.core.errors import InputError
from finreason.core.printed_table import PrintedTable
from finreason.core.report_facts import Filing, ReportFact

if TYPE_CHECKING:
    from finreason.documents.pdf_pages import PageImage

ROWS_AROUND = 100  # above and below the figure
COLUMNS_AROUND = 20


def fact_evidence(filing: Filing, tables: Mapping[int, PrintedTable], index: int) -> dict[str, Any]:
    """Only text, never the file's own markup."""
    if index >= len(filing.facts):
        raise InputError(f"The file has {len(filing.facts):,} figures, counted from 0.")
    fact = filing.facts[index]
    is_in_table = fact.passage in tables and not (fact.sentence or fact.derivation)
    return _described(index, fact) | {
        "source": fact.source,
        "derivation": fact.derivation or None,
        "page": fact.page if filing.format == "pdf" else None,
        "table": _table(filing, tables[fact.passage], fact) if is_in_table else None,
        "sentence": _sentence(filing, fact) if fact.sentence else None,
    }


def facts_on_page(filing: Filing, number: int) -> dict[int, ReportFact]:
    if filing.format != "pdf":
        raise InputError("Only a PDF has pages to show.")
    numbered = enumerate(filing.facts)
    return {index: own for index, own in numbered if own.page == number and not own.derivation}


def page_evidence(number: int, image: "PageImage", filing: Filing) -> dict[str, Any]:
    return {
        "page": number,
        "pages": image.pages,
        "image": f"data:image/png;base64,{b64encode(image.png).decode()}",
        "size": image.size,
        "figures": [
            _described(index, filing.facts[index]) | {"box": box}
            for index, box in sorted(image.boxes.items())
        ],
    }


def _described(index: int, fact: ReportFact) -> dict[str, Any]:
    about = {"fact": index, "label": fact.label, "printed": fact.printed, "column": fact.column}
    return about | {"period": period_name(fact), "unit": str(fact.printed_unit)}


def _neighbours(filing: Filing, fact: ReportFact) -> dict[tuple[int, int], dict[str, Any]]:
    """By row and cell. A cell that gives several facts stands for the one that was asked for."""
    found = {}
    for index, own in enumerate(filing.facts):
        is_near = own.passage == fact.passage and abs(own.row - fact.row) <= ROWS_AROUND
        if is_near and not own.derivation and (own is fact or (own.row, own.cell) not in found):
            found[own.row, own.cell] = _described(index, own)
    return found


def _table(filing: Filing, table: PrintedTable, fact: ReportFact) -> dict[str, Any]:
    figures = _neighbours(filing, fact)
    rows = [at for at in range(len(table.rows)) if abs(at - fact.row) <= ROWS_AROUND]
    columns = [at for at in range(1, len(table.headings)) if abs(at - fact.cell) <= COLUMNS_AROUND]
    return {
        "above": table.above,
        "headings": [table.headings[at] for at in (0, *columns)],
        "is_whole": (len(rows), len(columns) + 1) == (len(table.rows), len(table.headings)),
        "rows": [
            {
                "label": table.rows[row][0],
                "indent": table.indents[row],
                "cells": [
                    {"text": table.rows[row][at], "figure": figures.get((row, at))}
                    for at in columns
                ],
            }
            for row in rows
        ],
    }


def _sentence(filing: Filing, fact: ReportFact) -> list[dict[str, Any]]:
    """In pieces, of which some are figures."""
    text, pieces, end = fact.sentence, list[dict[str, Any]](), 0
    for (_, cell), figure in sorted(_neighbours(filing, fact).items()):
        if figure["printed"] and (start := text.find(figure["printed"], max(cell, end))) >= 0:
            pieces.append({"text": text[end:start], "figure": None})
            pieces.append({"text": figure["printed"], "figure": figure})
            end = start + len(figure["printed"])
    return [*pieces, {"text": text[end:], "figure": None}]
