"""Picks a table's title from what is printed over it."""

from collections.abc import Sequence

from finreason.documents.labels import without_unit


def choose_title(above: Sequence[str]) -> str:
    headings = (without_unit(text) for text in reversed(above) if len(text.split()) <= 14)
    return next((text for text in headings if text and not text.endswith(".")), "")
