"""The profits of an income statement: before and after tax, and with and without a minority."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from finreason.documents.facts.lines.sums import is_difference, is_total
from finreason.documents.facts.rows import FactRow
from finreason.rules.finance.wording import words_of

INCLUDING, MINORITY = "net_income_including_noncontrolling", "noncontrolling_income"
OWNED = re.compile(
    r"\battributable to (?!.*(?:non-?controlling|minority|nci\b|redeemable|preferred)).*", re.I
)

_PROFITS = (INCLUDING, "net_income", "net_income_to_common")
_OWNERS = re.compile(r"(?:equity |ordinary )?(?:owners|holders|shareholders|members) of", re.I)
_TAX = re.compile(r"(?:income |corporation )?tax(?:es|ation)?\b(?!,? other)", re.IGNORECASE)
_NOT_THE_LAST = re.compile(r"before|continuing|adjusted|underlying", re.IGNORECASE)


def is_minority(row: FactRow) -> bool:
    words = words_of(row.label)
    return (
        bool(row.figures)
        and "noncontrolling" in words
        and not words & {"including", "before", "comprehensive"}
    )


def end_discontinued_section(rows: list[FactRow]) -> None:
    """Nothing printed closes it, and the profit of the whole company comes next."""
    within = [row for row in rows if row.amounts and _is_discontinued(row.sections[:1])]
    for place, row in enumerate(within):
        if row.concept in _PROFITS and not _is_discontinued([row.label]):
            if place:
                for later in within[place:]:
                    later.sections = later.sections[1:]
                return
            row.concept = "discontinued_operations"


def _is_discontinued(texts: Sequence[str]) -> bool:
    return any("discontinued" in text.lower() for text in texts)


def name_by_arithmetic(rows: list[FactRow]) -> None:
    """Whatever it is called, the line that is left after tax is the profit."""
    lines, found = [row for row in rows if row.amounts], {row.concept for row in rows}
    for (above, taken), left in zip(pairwise(lines), lines[2:], strict=False):
        is_tax = "income_tax" not in found and not taken.concept and _TAX.match(taken.label)
        if not (is_tax or taken.concept in ("income_tax", "cost_of_revenue")):
            continue
        if not is_difference(left, above, taken):
            continue
        if taken.concept == "cost_of_revenue":
            wanted = [(above, "revenue"), (left, "gross_profit")]
            is_sure = above.concept == "revenue" or left.concept == "gross_profit"
            wanted = wanted if is_sure and "net" not in words_of(left.label) else []
        else:
            wanted = [(above, "pretax_income"), (taken, "income_tax")]
            if not (found & set(_PROFITS) or _NOT_THE_LAST.search(left.label)):
                wanted.append((left, "net_income"))
        for row, concept in wanted:
            if concept not in found and row.concept in (None, "comprehensive_income"):
                row.concept, row.confidence = concept, 0.9


def settle_profits(rows: list[FactRow]) -> None:
    """`Net income` is the parent's unless a minority's share is then taken off it."""
    rows = [row for row in rows if not _shares_out_comprehensive_income(row)]
    for row in rows:
        if row.concept is None and _OWNERS.match(row.label):
            row.concept = "net_income"
    profits = [row for row in rows if row.concept in _PROFITS]
    later = [row for row in rows[rows.index(profits[0]) :] if is_minority(row)] if profits else []
    if not later:
        for row in [row for row in profits if row.concept == "net_income"][:1] or profits[:1]:
            row.concept = "net_income"
        return
    whole, minority = profits[0], later[-1]
    if len(later) > 1 and not is_total(minority):
        for row in later:
            row.concept = None  # each is only a part of the minority's share
    rest = rows[rows.index(whole) + 1 : rows.index(later[-1]) + 3]
    owners = [row for row in rest if row not in later and is_difference(row, whole, minority)]
    owners = owners or [row for row in profits[1:] if row.amounts != whole.amounts] or profits[1:]
    whole.concept = INCLUDING if owners or OWNED.search(whole.label) is None else "net_income"
    for row in owners[:1]:
        row.concept, row.confidence = "net_income", 1.0
        minority.concept = MINORITY if is_difference(row, whole, minority) else minority.concept
        shares = {c: whole.amounts.get(c, 0) - n for c, n in row.amounts.items()}
        minority.sign *= _sign_that_fits(minority, shares)
    for row in profits[1:]:
        if row not in owners[:1] and row.concept == "net_income":
            row.confidence = 0.5


def _shares_out_comprehensive_income(row: FactRow) -> bool:
    section = " ".join(row.sections[-1:]).lower()
    is_shared_out = "comprehensive" in section and "attributable" in section
    if is_shared_out and not re.search(r"(?:profit|loss)\b.* and ", section):
        row.concept = None if row.concept in (*_PROFITS, MINORITY) else row.concept
        return True
    return False


def settle_tax(rows: list[FactRow], before: FactRow, tax: FactRow) -> None:
    after = rows[rows.index(tax) + 1 :][:3]

    def error(sign: int) -> float:
        return min(
            (
                sum(
                    abs(before.amounts.get(c, 0) - sign * n - row.amounts.get(c, 0))
                    for c, n in tax.amounts.items()
                )
                for row in after
            ),
            default=0,
        )

    tax.sign *= -1 if error(-1) < error(1) else 1


def _sign_that_fits(row: FactRow, wanted: dict[int, float]) -> int:
    agreement = math.fsum(amount * wanted.get(column, 0) for column, amount in row.amounts.items())
    return -1 if agreement < 0 else 1
