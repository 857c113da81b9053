"""How a page is known again in a later file, when a cell, its prose or the reader has changed."""

from collections import Counter
from collections.abc import Iterable, Mapping

from finreason.core.files import content_hash
from finreason.core.page import Page


def page_marks(
    page: Page, questions: Iterable[str], report: str = "", place: int | None = None
) -> list[str]:
    """The surest first. `place` counts the pages of the report; a page given in place has none."""
    labels = [row[0] for row in page.table if row] or page.before[:1]
    marks: list[tuple[object, ...]] = [("text", page.before, page.table, page.after)]
    marks += [("asked", report or labels, text) for text in questions]
    if figures := [cell for row in page.table for cell in row[1:]]:
        marks.append(("figures", figures))
    if report:
        marks.append(("labels", report, labels, page.table[:1]))
    if page.before or page.after:
        marks.append(("prose", report, page.before, page.after))
    if place is not None:
        marks.append(("place", report, place))
    return [content_hash(mark)[:16] for mark in marks]


def earlier_ids(marks: Mapping[Page, list[str]], known: Mapping[str, str]) -> dict[Page, str]:
    """A mark that several of these pages have tells none of them."""
    bearers = Counter(mark for own in marks.values() for mark in set(own))
    return {
        page: ids[0]
        for page, own in marks.items()
        if (ids := [known[mark] for mark in own if bearers[mark] == 1 and known.get(mark)])
    }
