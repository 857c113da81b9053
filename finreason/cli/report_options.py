"""What `read` and `ask` share."""

from typing import Annotated, Literal

import typer

FORMATS = "CSV, TSV, XLSX, HTML, Markdown, plain text, PDF or FinQA JSON."

Decimal = Annotated[
    Literal["point", "comma"] | None,
    typer.Option(help="The decimal mark, where the figures do not show it."),
]
Encoding = Annotated[
    str | None, typer.Option(help="The text encoding, if neither Unicode nor Windows-1252.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def amount(value: float | str, unit: str) -> str:
    """`-$12.6 million`, `12.5%` or `yes`."""
    if isinstance(value, str):
        return value
    if unit == "%":
        return f"{value * 100:,.12g}%"
    currency, _, scale = (
        ("", "", unit) if unit.isalpha() and unit.islower() else unit.partition(" ")
    )
    gap = " " if currency.isalpha() else ""
    return f"{'-' if value < 0 else ''}{currency}{gap}{abs(value):,.15g} {scale}".rstrip()
