"""The lines of a balance sheet whose meaning turns on where they stand."""

import re
from collections.abc import Mapping

from finreason.documents.facts.lines.profits import is_minority
from finreason.documents.facts.lines.sums import is_difference, is_total
from finreason.documents.facts.rows import FactRow
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.wording import words_of

_TERM = re.compile(r"(non[- ]?|long[- ]term )?(?:current |(?<=term ))(?:assets|liabilities)$", re.I)
# What a line is when it does not stand among the current ones.
_NONCURRENT: dict[str, Mapping[str, str | None]] = {
    "current_assets": {"short_term_investments": "long_term_investments"}
    | dict.fromkeys(("receivables", "inventory", "prepaid_expenses")),
    "current_liabilities": {
        "current_lease_liabilities": "long_term_lease_liabilities",
        "short_term_debt": "long_term_debt",
        "current_long_term_debt": "long_term_debt",
    }
    | dict.fromkeys(("payables", "accrued_liabilities", "deferred_revenue")),
}
_BRITISH = re.compile(r"creditors\b.*\bdue|net current|less current liabilities", re.IGNORECASE)
_REDEEMABLE = re.compile(r"(?<!non)(?<!non-)redeem|mezz", re.IGNORECASE)


def settle_balances(rows: list[FactRow]) -> None:
    for row in rows:
        if row.concept and not concepts()[row.concept].is_balance:
            row.concept = None  # the year's profit, as a reserve
    settle_terms(rows)
    _settle_depreciated(rows)
    _settle_fixed_assets(rows)
    _settle_equity(rows)
    _settle_total_assets(rows)


def settle_terms(rows: list[FactRow]) -> None:
    """One label may stand among the current lines and again among the others."""
    ends = {row.concept: place for place, row in enumerate(rows)}
    are_current_first = ends.get("noncurrent_assets", len(rows)) > ends.get("current_assets", 0)
    for total, later in _NONCURRENT.items():
        earlier = {after: before for before, after in later.items() if after}
        for place, row in enumerate(rows):
            if said := _TERM.match(" ".join(row.sections[-1:])):
                renamed = later if said[1] else earlier
            elif are_current_first and total in ends:
                renamed = later if place > ends[total] else earlier
            else:
                continue
            row.concept = renamed.get(row.concept or "", row.concept)


def _settle_depreciated(rows: list[FactRow]) -> None:
    """The line that accumulated depreciation is taken from is at cost, whatever it is called."""
    lines = [row for row in rows if row.amounts]
    for cost, taken, net in zip(lines, lines[1:], lines[2:], strict=False):
        is_equipment = {cost.concept, net.concept} & {"ppe", "ppe_gross"}
        if taken.concept == "accumulated_depreciation" and is_equipment:
            cost.concept = "ppe_gross" if cost.concept == "ppe" else cost.concept
            if is_difference(net, cost, taken):
                cost.concept, net.concept = "ppe_gross", net.concept or "ppe"
                cost.confidence = net.confidence = 0.95


def _settle_fixed_assets(rows: list[FactRow]) -> None:
    """In British accounts they are all that is not current; in American books, the equipment."""
    if any(_BRITISH.search(row.label) for row in rows):
        for row in rows:
            words = words_of(row.label) or words_of(" ".join(row.sections[-1:]))
            if words == {"fixed", "asset"} and row.amounts:
                row.concept, row.confidence = "noncurrent_assets", 0.9


def _settle_equity(rows: list[FactRow]) -> None:
    """A total that follows the minority's share includes it, whatever it is called."""
    totals = [row for row in rows if row.concept in ("equity", "total_equity")]
    minority = [row for row in rows if is_minority(row) and not _REDEEMABLE.search(row.label)]
    for row in totals:
        follows = minority and rows.index(minority[-1]) < rows.index(row)
        is_net_assets = minority and row is not totals[-1] and row.amounts == totals[-1].amounts
        is_whole = follows or (is_net_assets and row.concept == "total_equity")
        row.concept = "total_equity" if is_whole else "equity"
    place = rows.index(minority[-1]) if minority and totals else 0
    for above in rows[place - 1 : place] if place else ():
        is_named = concepts()["equity"].looks_like(above.label)
        if is_named or is_difference(above, totals[-1], minority[-1]):
            above.concept, above.confidence = "equity", 1.0


def _settle_total_assets(rows: list[FactRow]) -> None:
    """Both sides may end in a total that has no label. They are the two that are equal."""
    totals = [row for row in rows if row.amounts and is_total(row)]
    if not totals or any(row.concept == "total_assets" for row in rows):
        return
    if any(_BRITISH.search(row.label) or "net assets" in row.label.lower() for row in rows):
        return  # there the two that are equal are what is left after the liabilities
    for row in [own for own in totals[:-1] if own.amounts == totals[-1].amounts][:1]:
        row.concept, totals[-1].concept = "total_assets", "liabilities_and_equity"
