"""Questions that only ask for a figure as printed, which FinQA never does and no model learns."""

from finreason._ask_calculation import Leaf
from finreason.core.numbers import find_numbers
from finreason.core.periods import years_in
from finreason.core.report import ReportPage
from finreason.models.retriever.words import terms

_FILLER = frozenset(terms("amount value company year fiscal fy ended end reported"))


def look_up(question: str, page: ReportPage) -> Leaf | None:
    """The one cell whose labels account for every word and year of the question."""
    asked, years = set(terms(question)) - _FILLER, set(years_in(question))
    found = []
    for label, *cells in page.origin.rows:
        named = set(terms(label.text)) - _FILLER
        if not named or not named - {"total"} <= asked:
            continue
        for cell in cells:
            labels = f"{cell.row} | {cell.column}"
            if asked <= set(terms(labels)) and years <= set(years_in(labels)):
                found += [Leaf(n.literal, cell.cite(n)) for n in find_numbers(cell.text)]
    return found[0] if len(found) == 1 else None
