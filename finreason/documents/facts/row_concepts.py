"""Gives a statement's rows their concepts: one row for each, with the sign that it should have."""

import re
from collections.abc import Sequence

from finreason.core.report_facts import Mapper, RowText, Statement
from finreason.documents.blocks import LONG_TABLE
from finreason.documents.facts.lines.balances import settle_balances, settle_terms
from finreason.documents.facts.lines.per_share import settle_per_share, share_basis
from finreason.documents.facts.lines.profits import (
    OWNED,
    end_discontinued_section,
    is_minority,
    name_by_arithmetic,
    settle_profits,
    settle_tax,
)
from finreason.documents.facts.lines.revenue import settle_revenue
from finreason.documents.facts.lines.sums import is_total, parts_of_totals
from finreason.documents.facts.rows import LONGEST_STATEMENT, FactRow, FactTable
from finreason.rules.finance.concepts import concepts, concepts_by_name
from finreason.rules.finance.wording import Words, without_words, words_of

_ONLY_LOSS = re.compile(
    r"^(?!.*(?:income(?! tax)|profit|earnings|gain|provided|generated|from operating|/))"
    r".*\b(?:loss|deficit|deficiency|used (?:in|for|by))\b",
    re.IGNORECASE,
)
_CREDITS = re.compile(
    r"capital|creditor|payable|sales|revenue|income|reserve|loan|liabilit|accru|retained|equity"
    r"|overdraft|profit|provision|debt\b|borrowing|turnover",
    re.IGNORECASE,
)
_ACCOUNT_NUMBER = re.compile(r"(?i)^(total )?\d{3,6}(?:[-.]\d+)? (?:[-\u00b7:] )?")
_CLASS = re.compile(r"(?i)\bclass [a-d]\b(?:-\d)?")
_SHARE_COUNTS = re.compile(r"(?i)(?<=stock|hares| cost)[,;: -]+\d[\d,.]*(?!\d).*")
_OF_MANY_KINDS = ("debt_issued", "debt_repaid", "acquisitions", "amortization", "restructuring")
_DEFERRED_TAX = re.compile(r"deferred (?:income )?tax (?:asset|liabilit)", re.IGNORECASE)


def row_texts(table: FactTable, company: Words) -> list[RowText]:
    """What the concept model is told about each row."""
    texts, term = [], ""
    for row in table.rows[:LONG_TABLE]:
        section = " > ".join(map(plain_label, row.sections[-2:]))
        label = plain_label(row.label)
        if table.statement == "balance":
            is_current = re.search(r"(?<!non-)\bcurrent", section, re.IGNORECASE)
            section = section if is_current else f"{term} > {section}".strip(" >")
            if re.match(r"total current", row.label, re.IGNORECASE):
                term = "noncurrent"
        texts.append(RowText(without_words(label, company), section, table.statement))
    return texts


def plain_label(text: str) -> str:
    """Without an account's number, or a class or count of shares; `parent` is the owner."""
    text = _SHARE_COUNTS.sub("", _ACCOUNT_NUMBER.sub(r"\1", _CLASS.sub("", text)))
    if not (owner := OWNED.search(text)):
        return text
    kept = re.findall(r"\b(?:basic|diluted|per|continuing|discontinued)\b", owner[0].lower())
    if "per" in kept or " per " in text.lower():
        return " ".join([text[: owner.start()], "share", *kept])
    owners = "common shareholders" if "common" in owner[0].lower() else "parent"
    return " ".join([text[: owner.start()], "attributable to", owners, *kept])


def map_rows(table: FactTable, company: Words, mapper: Mapper) -> None:
    rows = table.rows[:LONG_TABLE]
    for row, text in zip(rows, row_texts(table, company), strict=True):
        row.concept, row.confidence = mapper(text) if row.figures else (None, 1.0)
        is_tax_item = not table.statement and _DEFERRED_TAX.search(" ".join(row.sections))
        if row.concept and (is_tax_item or not concepts()[row.concept].allows(row.label)):
            row.concept = None
    if table.statement in (None, "income"):
        settle_per_share(rows)
    if table.statement is None:
        _leave_to_total(table)
    for row in rows:
        _orient(row)
    if table.statement is None and any(map(is_minority, rows)):
        settle_profits(table.rows[:LONGEST_STATEMENT])


def _leave_to_total(table: FactTable) -> None:
    """In a note on `Staff costs`, the total is the concept, and `Wages and salaries` a part."""
    named, rows = concepts_by_name().get(words_of(table.title)), table.rows[:LONGEST_STATEMENT]
    if named and any(row.concept == named.name for row in rows):
        for total, parts in parts_of_totals(rows).items():
            alike = [row for row in parts if row.concept == named.name]
            if alike and len(parts) > 1 and not words_of(total.label):
                total.concept, total.confidence = named.name, alike[0].confidence
                for row in alike:
                    row.concept = None


def _orient(row: FactRow) -> None:
    row.sign = 1
    amounts = [amount for amount in row.amounts.values() if amount]
    sign = concepts()[row.concept].sign if row.concept else None
    if any(figure.cell.printed.lower().endswith(("cr", "dr")) for figure in row.figures):
        row.sign = -1 if _CREDITS.search(row.label) else 1
    elif (sign == "signed" and _ONLY_LOSS.match(row.label) and all(n > 0 for n in amounts)) or (
        sign in ("cost", "positive") and 2 * sum(n < 0 for n in amounts) > len(amounts)
    ):
        row.sign = -1


def assign_concepts(tables: Sequence[FactTable], kind: Statement) -> None:
    """`tables` hold one statement, for one set of periods."""
    rows = [row for table in tables for row in table.rows][:LONGEST_STATEMENT]
    if kind == "balance":
        settle_terms(rows)  # first too, so that a line in the wrong place does not pass for found
    _fill_in(rows, kind)
    if kind == "income":
        end_discontinued_section(rows)
        settle_revenue(rows)
        name_by_arithmetic(rows)
        for row in rows:
            _orient(row)
        settle_profits(rows)
    if kind == "balance":
        settle_balances(rows)
    _drop_parts(rows)
    best: dict[object, FactRow] = {}
    for row in rows:
        if row.concept and (_place(row) not in best or _outranks(row, best[_place(row)])):
            best[_place(row)] = row
    for row in rows:
        row.is_chosen = row.concept is not None and best[_place(row)] is row
    if kind == "income" and "income_tax" in best and "pretax_income" in best:
        settle_tax(rows, best["pretax_income"], best["income_tax"])


def _drop_parts(rows: list[FactRow]) -> None:
    """Of several kinds of debt that were issued, none is all of it."""
    for name in _OF_MANY_KINDS:
        alike = [row for row in rows if row.concept == name and any(row.amounts.values())]
        is_whole = any(is_total(row) or words_of(row.label) in concepts_by_name() for row in alike)
        if len({row.label for row in alike}) > 1 and not is_whole:
            for row in alike:
                row.concept = None


def _place(row: FactRow) -> object:
    """What one row alone can be. Each class of shares has earnings per share of its own."""
    if concepts()[row.concept or ""].unit == "money":
        return row.concept
    return row.concept, share_basis(row)


def _fill_in(rows: list[FactRow], kind: Statement) -> None:
    """Where the model found no line for a concept, or only a part of its total."""
    for concept in (own for own in concepts().values() if own.pattern and own.statement == kind):
        found = [row for row in rows if row.concept == concept.name]
        free = (r for r in rows if not r.concept or concepts()[r.concept].statement != kind)
        alike = [row for row in free if row.figures and concept.looks_like(_in_full(row))]
        totals = [] if any(map(is_total, found)) else list(filter(is_total, alike))
        for row in totals[-1:] or ([] if found else alike[:1]):
            row.concept, row.confidence = concept.name, 0.7
            _orient(row)


def _in_full(row: FactRow) -> str:
    if words_of(row.label) - {"basic", "diluted", "net"} or not row.sections:
        return row.label
    return f"{row.label} {row.sections[-1]}" if is_total(row) else f"{row.sections[-1]} {row.label}"


def _outranks(later: FactRow, earlier: FactRow) -> bool:
    """A total outranks its parts; of two rows that read alike, the first is the company's."""
    if is_total(later) and earlier.label == "Total" != later.label:
        return True  # the earlier is a subtotal with no label
    if is_total(later) != is_total(earlier) and later.sections[:1] == earlier.sections[:1]:
        return is_total(later)
    if ("continuing" in later.label.lower()) != ("continuing" in earlier.label.lower()):
        return "continuing" in earlier.label.lower()
    if "activities" in later.label.lower() and "activities" not in earlier.label.lower():
        return True  # under IFRS, `cash generated from operations` is before interest and tax
    return later.confidence > earlier.confidence + 0.1
