"""Finds the primary statements among a filing's tables, by their titles and their lines."""

import re
from collections.abc import Sequence

from finreason.core.basis import read_basis
from finreason.core.periods import years_in
from finreason.core.report_facts import Statement
from finreason.documents.facts.rows import LONGEST_STATEMENT, FactTable, inherit_headings
from finreason.documents.facts.table_basis import basis_of_whole, entity_of
from finreason.documents.headings import heading_in, without_period
from finreason.rules.finance.concepts import concepts, concepts_by_name
from finreason.rules.finance.wording import words_of

_OF = r"statements? of (?:condensed |consolidated |combined )*"
_TITLES: dict[Statement | None, str] = {
    "income": rf"{_OF}(?:net )?\(?(?:income|earnings|operations|loss|profit)"
    r"|(?<!comprehensive )(?:income|earnings|operating) statements?|profit (?:and|&) loss|^p&l"
    r"|income and expenditure|^consolidated results of operations for",
    "balance": rf"balance sheets?|{_OF}(?:financial (?:position|condition)|condition)"
    r"|^consolidated financial position",
    "cash flow": rf"{_OF}cash ?flows?|cash ?flows? statements?",
    "equity": rf"{_OF}.{{0,60}}(?:equity|deficit|capital|investment)",
    None: rf"{_OF}(?:other )?comprehensive|comprehensive income statement",
}
# A PDF may break a title anywhere, as in `BALANCE SH EETS`, so spaces do not count.
_TITLE = {kind: re.compile(own.replace(" ?", "").replace(" ", "")) for kind, own in _TITLES.items()}
_NOT_PRIMARY = re.compile(
    r"parenthetical|consolidating|pro ?forma|schedule|selected|summar|\bdata\b|details"
    r"|information|\bnotes? to|following|location|\b(?:in|on|to|from) (?:the|our)\b|supplement"
    r"|off-balance|classification|reconcil|guarantor",
    re.IGNORECASE,
)
_ANCHORS: dict[Statement, frozenset[str]] = {
    "income": frozenset(
        {"revenue", "cost_of_revenue", "gross_profit", "operating_income", "pretax_income"}
        | {"income_tax", "net_income", "net_interest_income", "operating_expenses", "total_costs"}
    ),
    "balance": frozenset(
        {"cash", "current_assets", "total_assets", "current_liabilities", "total_liabilities"}
        | {"equity", "total_equity", "liabilities_and_equity", "retained_earnings", "payables"}
    ),
    "cash flow": frozenset(
        {"operating_cash_flow", "investing_cash_flow", "financing_cash_flow", "capex"}
        | {"change_in_cash", "depreciation_and_amortization"}
    ),
}
_TELLING = ("pretax_income", "operating_cash_flow", "financing_cash_flow", "liabilities_and_equity")
_SUBHEADING = re.compile(
    r"per share|supplement|non-?cash|liabilit|equity|capital|activities|attributable|comprehensive",
    re.IGNORECASE,
)
_NEAR = 25  # passages
_TOGETHER = 60
_LONGEST_TITLE = 160


def mark_statements(tables: Sequence[FactTable]) -> None:
    """Set `statement` on the primary statements of each entity, and on no later copy of them."""
    titles = {table.passage: _title(table) for table in tables}
    for before, table in zip([None, *tables], tables, strict=False):
        carries_on = before and table.around.runs_on and not titles[table.passage][1]
        table.entity = entity_of(table) or (before.entity if before and carries_on else "")
    for entity in dict.fromkeys(table.entity for table in tables):
        _mark([table for table in tables if table.entity == entity], titles, len(tables))


def _mark(
    tables: Sequence[FactTable], titles: dict[int, tuple[Statement | None, str]], count: int
) -> None:
    """`tables` are one entity's, of `count` in all."""
    anchors = {table.passage: _anchors(table) for table in tables}

    def score(table: FactTable, kind: Statement) -> float:
        found = len(anchors[table.passage] & _ANCHORS[kind])
        named, title = titles[table.passage]
        own = sum(len(anchors[table.passage] & names) for names in _ANCHORS.values())
        if title and named == kind and found:
            evidence = 6
        elif table.entity and not title and len(tables) < count:
            return 0
        elif found > 1 and found > 0.7 * own and named is None:
            evidence = 3 if title else 0  # one statement of comprehensive income may do for both
        else:
            return 0
        around = range(table.passage - _TOGETHER + 1, table.passage + _TOGETHER)
        near = (titles[at] for at in around if at in titles and at != table.passage)
        beside = {other for other, line in near if line}
        is_adjusted = bool(basis_of_whole(table))
        evidence += 2 * (read_basis(title).get("entity") == "group")
        return max(1, min(found, 6) + evidence + 2 * len(beside - {kind}) - 10 * is_adjusted)

    for kind in _ANCHORS:
        free = [table for table in tables if table.statement is None]
        best = max(free, key=lambda table: score(table, kind), default=None)
        if best and score(best, kind):
            _extend(best, kind, tables, titles, anchors)
    first = min((table.passage for table in tables if table.statement), default=0)
    for table in tables:
        if titles[table.passage][0] == "equity" and abs(table.passage - first) < 2 * _TOGETHER:
            table.statement, table.title = table.statement or "equity", titles[table.passage][1]


def _extend(
    best: FactTable,
    kind: Statement,
    tables: Sequence[FactTable],
    titles: dict[int, tuple[Statement | None, str]],
    anchors: dict[int, set[str]],
) -> None:
    """A statement may run on over several tables, or be printed once for each period."""
    best.statement, best.title = kind, titles[best.passage][1] or best.title
    place = next(index for index, table in enumerate(tables) if table is best)
    for step in (-1, 1):
        last = best
        for table in tables[place + 1 :] if step > 0 else reversed(tables[:place]):
            named, title = titles[table.passage]
            found = anchors[table.passage]
            is_foreign = any(
                len(found & _ANCHORS[k]) > 1 + (kind == "cash flow") for k in _ANCHORS if k != kind
            )
            runs_on = step > 0 and not is_foreign and abs(table.passage - last.passage) <= 6
            is_same_sheet = table.source.rows[0][0].sheet == last.source.rows[0][0].sheet
            runs_on = runs_on and is_same_sheet and _periods(table) <= _periods(last) | {None}
            # The same lines for the same periods are another version, such as the parent's.
            is_repeat = (
                len(found & anchors[best.passage] & _ANCHORS[kind]) > 1 and title != best.title
            )
            if is_repeat and title and _shapes(table) == _shapes(best):
                break
            if table.statement or abs(table.passage - last.passage) > _NEAR:
                break
            if not (
                named == kind
                if title
                else runs_on and not _is_note(table, last, bool(found & _ANCHORS[kind]))
            ):
                break
            table.statement, table.title, last = kind, best.title, table
            if not title or not any(years_in(" ".join(own)) for own in table.headings):
                inherit_headings(table, best)


def _is_note(table: FactTable, last: FactTable, has_its_lines: bool) -> bool:
    """Whether a table is another matter than the statement that it follows."""
    above = table.source.above
    if any(len(line) > _LONGEST_TITLE or line.endswith(":") for line in above[-2:]):
        return True
    names = [{own.heading for own in each.figures if own.period.year} for each in (table, last)]
    is_dated = any(years_in(" ".join(own)) for own in table.headings)
    if table.source.header and (names[0] - names[1] or not is_dated) and not has_its_lines:
        is_per_share = all(own.cell.counts == "per share" for own in table.rows[-1].figures[-2:])
        return not (is_per_share and last.statement == "income")
    headings = [own for own in map(heading_in, above) if own and own not in table.around.page_heads]
    return bool(headings) and not has_its_lines and not _SUBHEADING.search(headings[-1])


def _shapes(table: FactTable) -> set[object]:
    return {(own.period, own.heading) for own in table.figures}


def _periods(table: FactTable) -> set[object]:
    periods = (figure.period for row in table.rows for figure in row.figures)
    return {(own.year, own.month) if own.year else None for own in periods}


def _title(table: FactTable) -> tuple[Statement | None, str]:
    """The statement that a line over the table names, and that line; empty if there is none."""
    inner = table.rows[0].sections if table.rows else ()
    heading = " ".join(table.source.headings[0]) if table.source.headings else ""
    for line in (*inner, heading, *table.lines[:6]):
        bare = re.sub(r"\([^()]*(?:except|in |expressed)[^()]*\)| - (?:USD|\$).*", "", line)
        if len(bare) > _LONGEST_TITLE:
            continue
        squashed = bare.lower().replace(" ", "")
        for kind, pattern in _TITLE.items():
            if pattern.search(squashed):
                is_sentence = bare.endswith((".", ":")) and len(bare.split()) > 8
                if is_sentence or _NOT_PRIMARY.search(bare) or bare[0].islower():
                    return None, ""
                return kind, without_period(bare)
    return None, ""


def _anchors(table: FactTable) -> set[str]:
    known = concepts_by_name()
    rows = table.rows[:LONGEST_STATEMENT]
    labels = (row.label if words_of(row.label) else " ".join(row.sections[-1:]) for row in rows)
    found = {known[words].name for words in map(words_of, labels) if words in known}
    lines = [row.label for row in rows if row.figures]
    return found | {name for name in _TELLING if any(map(concepts()[name].looks_like, lines))}
