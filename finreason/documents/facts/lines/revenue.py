"""Which line of an income statement is the revenue, and which only a part of it."""

import re

from finreason.documents.facts.lines.sums import is_difference, is_total, parts_of_totals
from finreason.documents.facts.rows import FactRow
from finreason.rules.finance.wording import words_of

_BELOW_REVENUE = frozenset(
    {"cost_of_revenue", "gross_profit", "operating_expenses", "total_costs", "pretax_income"}
    | {"general_and_administrative", "sga", "noninterest_expense", "personnel_expense"}
)
_ALL_INCOME = frozenset({"income", "revenue", "operating", "net", "trading", "interest", "expense"})
_ASIDE = re.compile(r"\bother\b|interest|financ|\bgains?\b|grant|capitali[sz]ed|inventor", re.I)


def settle_revenue(rows: list[FactRow]) -> None:
    lines = [row for row in rows if row.amounts]
    end = next((at for at, row in enumerate(lines) if row.concept in _BELOW_REVENUE), len(lines))
    top = lines[:end]
    if any(row.concept == "net_interest_income" for row in top):
        _settle_bank(top)
    else:
        _settle_top(top, lines[end:])
    if any(row.concept == "revenue" for row in top):
        for row in lines[end:]:
            row.concept = None if row.concept == "revenue" else row.concept  # `Sales` as a cost
    _settle_costs(lines)


def _settle_bank(top: list[FactRow]) -> None:
    """A bank's revenue is a total of its net interest income and the rest, or is not printed."""
    place = next(at for at, row in enumerate(top) if row.concept == "net_interest_income")
    interest, parts = top[place], parts_of_totals(top)
    totals = [
        row
        for row in top[place + 1 :]
        if row.concept in (None, "revenue", "operating_income")
        and words_of(row.label) <= _ALL_INCOME
        and words_of(row.label) & {"income", "revenue"}
        and (interest in parts.get(row, ()) or re.match(r"(?i)total|net rev", row.label))
    ]
    for row in top:
        if row.concept == "revenue" or row in totals:
            row.concept = None
    for row in totals[:1]:
        row.concept, row.confidence = "revenue", 0.9


def _settle_top(top: list[FactRow], below: list[FactRow]) -> None:
    """`Total income` is the revenue, unless it only adds other income to a line of revenue."""
    cost = next((row for row in reversed(below) if row.concept == "cost_of_revenue"), None)
    gross = next((row for row in below if row.concept == "gross_profit"), None)
    parts = parts_of_totals(top)
    for total in top:
        own, words = parts.get(total, []), words_of(total.label)
        words = words or words_of(" ".join(total.sections[-1:]))
        if not (is_total(total) and words <= _ALL_INCOME - {"interest", "expense"}):
            continue
        trade = [row for row in own if not _ASIDE.search(row.label)]
        is_named = len(trade) == 1 < len(own) and trade[0].concept == "revenue"
        gives_gross = cost and gross and is_difference(gross, total, cost)
        if is_named and "revenue" not in words and not gives_gross:
            total.concept = None
        elif (words and (own or "operating" not in words)) or gives_gross:
            for row in top[: top.index(total)]:
                row.concept = None if row.concept == "revenue" else row.concept
            total.concept, total.confidence = "revenue", max(total.confidence * bool(words), 0.9)
            return
        elif any(row.concept == "revenue" for row in trade) and min(total.amounts.values()) > 0:
            is_all_income = all(min(row.amounts.values()) >= 0 for row in own)
            total.concept = "revenue" if is_all_income else total.concept


def _settle_costs(lines: list[FactRow]) -> None:
    """Several costs of sales with no total are each a part. Below gross profit they are in it."""
    costs = [row for row in lines if row.concept == "cost_of_revenue"]
    if all(words_of(row.label) - {"expense", "revenue", "good", "sold"} for row in costs):
        costs += [row for row in lines if not row.concept and re.match(r"(?i)costs? of", row.label)]
    parts = parts_of_totals(lines) if len(costs) > 1 else {}
    if len({row.label for row in costs}) > 1 and not any(is_total(r) or r in parts for r in costs):
        gross = [row for row in lines if row.concept == "gross_profit"]
        revenues = [row for row in lines if row.concept == "revenue"]
        for row in costs:
            if not any(is_difference(g, whole, row) for g in gross for whole in revenues):
                row.concept = None
    seen: set[str | None] = set()
    for row in lines:
        if row.concept == "total_costs" and "gross_profit" in seen:
            row.concept = None if "operating_expenses" in seen else "operating_expenses"
        is_landlords = row.label.lower().startswith("net operating income") and not seen & {
            "operating_expenses",
            "total_costs",
        }
        if is_landlords and row.concept == "operating_income":
            row.concept = None
        seen.add(row.concept)
