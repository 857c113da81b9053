"""Query results as tables in the terminal."""

import sys
from collections.abc import Container, Mapping, Sequence
from datetime import datetime
from decimal import Decimal

from rich import box
from rich.table import Column, Table
from rich.text import Text

from finreason.cli.console import results
from finreason.core.errors import visible


def show_query(
    title: str, sql: str, parameters: Sequence[object] | Mapping[str, object] = ()
) -> None:
    """Print the rows of one of finreason's own queries, if there are any."""
    from finreason.warehouse.reader import fetch

    if rows := fetch(sql, parameters):
        show_table(title, list(rows[0]), [list(row.values()) for row in rows])


def show_table(
    title: str, columns: Sequence[str], rows: Sequence[Sequence[object]], right: Container[int] = ()
) -> None:
    """`right` are the columns of numbers that are already text."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(columns):
        is_number = index in right or any(type(row[index]) in (int, float, Decimal) for row in rows)
        table.add_column(_cell(name), justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    if title:
        results.print(f"\n{title}", style="bold")
    unlimited = results.options.update_width(sys.maxsize)
    table.width = results.measure(table, options=unlimited).maximum
    if table.width <= results.width or not results.is_terminal:
        results.print(table, crop=False)
    elif sum(_longest_word(column) + 3 for column in table.columns) <= results.width:
        table.width = None  # wrap between words
        results.print(table)
    else:
        _show_records(columns, rows)


def _longest_word(column: Column) -> int:
    words = (word for cell in (column.header, *column.cells) for word in str(cell).split())
    return max(map(len, words), default=0)


def _show_records(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """A line for each value, where the terminal is too narrow for a line for each row."""
    for row in rows:
        record = Table.grid(Column(style="bold"), Column(overflow="fold"), padding=(0, 2))
        for name, value in zip(columns, row, strict=True):
            record.add_row(_cell(name), _cell(value))
        results.print(record, "")


def _cell(value: object) -> Text:
    if value is None:
        return Text("")
    if isinstance(value, float):
        return Text(f"{value:.4f}" if value == 0 or abs(value) >= 0.001 else f"{value:.3g}")
    if isinstance(value, datetime):
        return Text(value.isoformat(" ", "seconds"))
    return Text(visible(str(value)))  # here already, so that its width is measured
