"""Gives a statement's rows their concepts: one row for each, with the sign that it should have."""

import math
import re
from collections.abc import Mapping, Sequence

from finreason.core.report_facts import Mapper, RowText, Statement
from finreason.documents.facts.rows import LONGEST_STATEMENT, FactRow, FactTable
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.wording import Words, without_words, words_of

_INCLUDING, _MINORITY = "net_income_including_noncontrolling", "noncontrolling_income"
_PROFITS = (_INCLUDING, "net_income", "net_income_to_common")
_OWNED = re.compile(
    r"\battributable to (?!.*(?:non-?controlling|minority|nci\b|redeemable|preferred)).*", re.I
)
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
_PER_SHARE = re.compile(r"\bper\b.{0,30}\b(?:share|unit)|\beps\b")
_CENTS = re.compile(r"(?<![\d,])\d{0,4}\.\d{2,4}\b")
_DEFERRED_TAX = re.compile(r"deferred (?:income )?tax (?:asset|liabilit)", re.IGNORECASE)
_TERM = re.compile(r"(non-?)?current (?:assets|liabilities)$", re.IGNORECASE)
# What a line is when it does not stand among the current ones.
_NONCURRENT: dict[str, Mapping[str, str | None]] = {
    "current_assets": {"short_term_investments": "long_term_investments"}
    | dict.fromkeys(("receivables", "inventory", "prepaid_expenses")),
    "current_liabilities": {
        "current_lease_liabilities": "long_term_lease_liabilities",
        "short_term_debt": "long_term_debt",
        "current_long_term_debt": "long_term_debt",
    },
}


def row_texts(table: FactTable, company: Words) -> list[RowText]:
    """What the concept model is told about each row."""
    texts, term = [], ""
    for row in table.rows:
        section = " > ".join(map(_without_owner, row.sections[-2:]))
        label = _without_owner(row.label)
        if table.statement == "balance":
            is_current = re.search(r"(?<!non-)\bcurrent", section, re.IGNORECASE)
            section = section if is_current else f"{term} > {section}".strip(" >")
            if re.match(r"total current", row.label, re.IGNORECASE):
                term = "noncurrent"
        texts.append(RowText(without_words(label, company), section, table.statement))
    return texts


def _without_owner(text: str) -> str:
    if not (owner := _OWNED.search(text)):
        return text
    kept = re.findall(r"\b(?:basic|diluted|per|continuing|discontinued)\b", owner[0].lower())
    if "per" in kept or " per " in text.lower():
        return " ".join([text[: owner.start()], "share", *kept])
    return " ".join([text[: owner.start()], "attributable to parent", *kept])


def map_rows(table: FactTable, company: Words, mapper: Mapper) -> None:
    for row, text in zip(table.rows, row_texts(table, company), strict=True):
        row.concept, row.confidence = mapper(text) if row.figures else (None, 1.0)
        is_tax_item = not table.statement and _DEFERRED_TAX.search(" ".join(row.sections))
        if row.concept and (is_tax_item or not concepts()[row.concept].allows(row.label)):
            row.concept = None
    if table.statement in (None, "income"):
        _settle_per_share(table.rows)
    for row in table.rows:
        _orient(row)
    if table.statement is None and any(map(_is_minority, table.rows)):
        _settle_profits(table.rows[:LONGEST_STATEMENT])


def _settle_per_share(rows: list[FactRow]) -> None:
    """Under `Diluted earnings per share:`, a line called `Net income` is not an amount of money."""
    for row in rows:
        label, sections = row.label.lower(), [title.lower() for title in row.sections[-2:]]
        has_cents = any(_CENTS.search(figure.cell.printed) for figure in row.figures[:2])
        if not (has_cents and _PER_SHARE.search(" ".join([*sections, label]))):
            continue
        said = (re.findall("basic|dilut", text) for text in (label, *reversed(sections)))
        kinds, words = next(filter(None, said), []), words_of(label)
        is_net = not words & {"discontinued", "dividend", "average", "effect", "adjusted", "gaap"}
        if kinds and is_net and (words & {"income", "basic", "diluted"} or not words):
            if row.concept is None or concepts()[row.concept].unit == "money":
                row.concept, row.confidence = (
                    "eps_diluted" if "dilut" in kinds else "eps_basic",
                    0.9,
                )
        elif row.concept and concepts()[row.concept].unit == "money":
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
        _settle_terms(rows)  # first too, so that a line in the wrong place does not pass for found
    _fill_in(rows, kind)
    if kind == "income":
        _settle_profits(rows)
    if kind == "balance":
        _settle_terms(rows)
        _settle_equity(rows)
        _settle_total_assets(rows)
    best: dict[str, FactRow] = {}
    for row in rows:
        if row.concept and (row.concept not in best or _outranks(row, best[row.concept])):
            best[row.concept] = row
    for row in rows:
        row.is_chosen = row.concept is not None and best[row.concept] is row
    if kind == "income" and "income_tax" in best and "pretax_income" in best:
        _settle_tax(rows, best["pretax_income"], best["income_tax"])


def _fill_in(rows: list[FactRow], kind: Statement) -> None:
    """Where the model found no line for a concept, or only a part of its total."""
    for concept in (own for own in concepts().values() if own.pattern and own.statement == kind):
        found = [row for row in rows if row.concept == concept.name]
        free = (r for r in rows if not r.concept or concepts()[r.concept].statement != kind)
        alike = [row for row in free if row.figures and concept.looks_like(_in_full(row))]
        totals = [] if any(map(_is_total, found)) else list(filter(_is_total, alike))
        for row in totals[-1:] or ([] if found else alike[:1]):
            row.concept, row.confidence = concept.name, 0.7
            _orient(row)


def _in_full(row: FactRow) -> str:
    if words_of(row.label) - {"basic", "diluted", "net"} or not row.sections:
        return row.label
    return (
        f"{row.label} {row.sections[-1]}" if _is_total(row) else f"{row.sections[-1]} {row.label}"
    )


def _is_total(row: FactRow) -> bool:
    return row.label.lower().startswith("total")


def _settle_terms(rows: list[FactRow]) -> None:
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


def _outranks(later: FactRow, earlier: FactRow) -> bool:
    """A total outranks its parts; of two rows that read alike, the first is the company's."""
    if _is_total(later) and earlier.label == "Total" != later.label:
        return True  # the earlier is a subtotal with no label
    if _is_total(later) != _is_total(earlier) and later.sections[:1] == earlier.sections[:1]:
        return _is_total(later)
    if "activities" in later.label.lower() and "activities" not in earlier.label.lower():
        return True  # under IFRS, `cash generated from operations` is before interest and tax
    is_per_share = concepts()[later.concept or ""].unit == "per share"
    if is_per_share and "continuing" in f"{earlier.sections} {earlier.label}".lower():
        return True
    return later.confidence > earlier.confidence + 0.1


def _settle_profits(rows: list[FactRow]) -> None:
    """`Net income` is the parent's unless a minority's share is then taken off it."""
    for row in rows:
        if row.concept is None and re.match(
            r"(?:equity )?(?:owners|holders|shareholders) of", row.label, re.I
        ):
            row.concept = "net_income"
    profits = [row for row in rows if row.concept in _PROFITS]
    minorities = [row for row in rows if _is_minority(row)]
    later = [row for row in minorities if profits and rows.index(row) > rows.index(profits[0])]
    if not later:
        for row in [row for row in profits if row.concept == "net_income"][:1] or profits[:1]:
            row.concept = "net_income"
        return
    whole, minority = profits[0], later[-1]
    if len(later) > 1 and not _is_total(minority):
        for row in later:
            row.concept = None  # each is only a part of the minority's share
    rest = rows[rows.index(whole) + 1 : rows.index(later[-1]) + 3]
    owners = [row for row in rest if row not in later and _adds_up(row, minority, whole)]
    owners = owners or [row for row in profits[1:] if row.amounts != whole.amounts] or profits[1:]
    whole.concept = _INCLUDING if owners or _OWNED.search(whole.label) is None else "net_income"
    for row in owners[:1]:
        row.concept, row.confidence = "net_income", 1.0
        minority.concept = _MINORITY if _adds_up(row, minority, whole) else minority.concept
        shares = {c: whole.amounts.get(c, 0) - n for c, n in row.amounts.items()}
        minority.sign *= _sign_that_fits(minority, shares)
    for row in profits[1:]:
        if row not in owners[:1] and row.concept == "net_income":
            row.confidence = 0.5


def _is_minority(row: FactRow) -> bool:
    words = words_of(row.label)
    return (
        bool(row.figures)
        and "noncontrolling" in words
        and not words & {"including", "before", "comprehensive"}
    )


def _settle_equity(rows: list[FactRow]) -> None:
    """A total that follows the minority's share includes it, whatever it is called."""
    totals = [row for row in rows if row.concept in ("equity", "total_equity")]
    minority = [
        row
        for row in rows
        if _is_minority(row) and not re.search(r"(?<!non)(?<!non-)redeem|mezz", row.label, re.I)
    ]
    for row in totals:
        follows = minority and rows.index(minority[-1]) < rows.index(row)
        is_net_assets = minority and row is not totals[-1] and row.amounts == totals[-1].amounts
        is_whole = follows or (is_net_assets and row.concept == "total_equity")
        row.concept = "total_equity" if is_whole else "equity"
    place = rows.index(minority[-1]) if minority and totals else 0
    if place and _adds_up(rows[place - 1], minority[-1], totals[-1]):
        rows[place - 1].concept, rows[place - 1].confidence = "equity", 1.0


def _settle_total_assets(rows: list[FactRow]) -> None:
    """Both sides may end in a total that has no label. They are the two that are equal."""
    totals = [row for row in rows if row.amounts and _is_total(row)]
    if totals and all(row.concept != "total_assets" for row in rows):
        for row in [own for own in totals[:-1] if own.amounts == totals[-1].amounts][:1]:
            row.concept, totals[-1].concept = "total_assets", "liabilities_and_equity"


def _adds_up(owners: FactRow, minority: FactRow, whole: FactRow) -> bool:
    """Whichever sign the minority's share is printed with."""
    gaps = {c: abs(n - owners.amounts.get(c, math.inf)) for c, n in whole.amounts.items()}
    return any(gaps.values()) and all(
        math.isclose(gap, abs(minority.amounts.get(c, 0)), abs_tol=1.01) for c, gap in gaps.items()
    )


def _settle_tax(rows: list[FactRow], before: FactRow, tax: FactRow) -> None:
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
