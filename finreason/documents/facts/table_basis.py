"""The basis of a table's figures, from its title, its columns, its sections and its labels."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date

from finreason.core.basis import DEFAULT_BASIS, find_basis, read_basis
from finreason.core.periods import Period, years_in
from finreason.core.report_facts import ReportFact
from finreason.documents.blocks import LONG_TABLE
from finreason.documents.facts.rows import (
    LONGEST_STATEMENT,
    FactRow,
    FactTable,
    RowFigure,
    is_comparison,
)
from finreason.documents.facts.titles import subject_of
from finreason.documents.headings import NAVIGATION, without_period
from finreason.documents.labels import names_statement, without_marks, without_unit

Said = dict[str, str]
"""Some of a Basis's fields, and a column's segment."""

_DEFAULTS = DEFAULT_BASIS._asdict()
_RESTATES = re.compile(r"restat|revis(?:ion|ed)|recast|retrospective|adopti|correct", re.I)
_ALL_ADJUSTED = re.compile(
    r"(?:adjusted|underlying|non-gaap|pro ?forma) (?:basis|results|income statement)|pro[ -]?forma",
    re.I,
)
_MIXES_BASES = re.compile(r"reconcil|measures?\b", re.IGNORECASE)
_OPERATIONS = ("continuing operations", "discontinued operations")
_EXCEPTIONAL = re.compile(r"exceptional|\bitems\b|underlying|adjust|re-?measure", re.IGNORECASE)
_CHANGE = re.compile(r"adjust|reclass|effect|impact|change", re.IGNORECASE)


class TableBasis:
    def __init__(self, table: FactTable, filed_for: date | None) -> None:
        self._table = table
        self._columns = _of_columns(table)
        self._whole = _of_table(table, self._columns, filed_for)

    def of_row(self, row: FactRow) -> Said:
        said: Said = {}
        for section in row.sections:
            said |= read_basis(section, is_heading=section.lower() not in ("company", "bank"))
        # A heading over a whole statement of continuing operations sets no line apart.
        if said.get("basis") == "continuing operations" and not row.concept:
            del said["basis"]
        own = read_basis(row.label) if row.index < LONG_TABLE else {}
        if own.get("entity") != "predecessor":
            own.pop("entity", None)  # `Loans from the parent company` are the group's loans
        return said | own | ({"bound": row.label.lower()} if row.label in ("Low", "High") else {})

    def of_figure(self, in_row: Said, column: int) -> Said:
        in_column = self._columns[column] if column < len(self._columns) else {}
        if not (in_row or in_column):
            return self._whole
        # A column of reported figures may have an adjusted row, and the reverse.
        return self._whole | in_row | in_column | _unusual(in_row) | _unusual(in_column)


def _unusual(said: Said) -> Said:
    return {field: value for field, value in said.items() if value != _DEFAULTS.get(field)}


def _of_columns(table: FactTable) -> list[Said]:
    names = [[without_marks(without_unit(own)) for own in each] for each in table.headings]
    loud = [read_basis(" ".join(levels)) for levels in names]
    columns = []
    for levels, own in zip(names, loud, strict=True):
        said: Said = {}
        for level in (" ".join(levels), *levels):
            said |= read_basis(without_period(level).strip("()"), is_heading=True)
        columns.append(said | own)
    # `Company` is the parent only beside `Group`, and `Plan` a budget only beside `Actual`.
    for field in ("entity", "scenario"):
        if not any(said.get(field) == _DEFAULTS[field] for said in columns):
            for said, own, levels in zip(columns, loud, names, strict=True):
                is_ahead = said.get(field) == "forecast" and years_in(" ".join(levels))
                if field not in own and not is_ahead:
                    said.pop(field, None)
    _settle_restatement(table, [" ".join(levels).lower() for levels in names], columns)
    if table.statement not in (None, "equity"):
        _settle_parts(table, columns)
    return columns


def _settle_parts(table: FactTable, columns: list[Said]) -> None:
    """Where one of a period's columns is the total, the others are not the company's figures."""
    fullest = max(table.rows[:LONGEST_STATEMENT], key=lambda row: len(row.figures))
    periods: dict[Period, list[RowFigure]] = defaultdict(list)
    for own in fullest.figures:
        if own.column < len(columns) and own.period.year and not is_comparison(own.heading):
            periods[own.period].append(own)
    for *parts, last in periods.values():
        is_sum = math.isclose(sum(own.number for own in parts), last.number, rel_tol=0.002)
        if len(parts) < 2 or not (is_sum or last.heading.lower().startswith("total")):
            continue
        is_exceptional = any(_EXCEPTIONAL.search(own.heading) for own in parts)
        for own in (own for own in parts if own.heading and not _unusual(columns[own.column])):
            basis = "before exceptional items" if own is parts[0] else "exceptional items"
            columns[own.column] |= {"basis": basis} if is_exceptional else {"segment": own.heading}


def _settle_restatement(table: FactTable, names: list[str], columns: list[Said]) -> None:
    """`As reported` is the old figure beside `As restated`, and the true one beside `Adjusted`."""
    about = " ".join([table.title, table.around.heading, table.around.lead_in])
    has_first = any(said.get("basis") == "as first reported" for said in columns)
    has_later = any(re.search("restated|revised|recast", name) for name in names) or (
        any("as adjusted" in name for name in names) and _RESTATES.search(about)
    )
    if not (has_first or (has_later and any("reported" in name for name in names))):
        if table.statement:  # where an earlier year is `as adjusted` for a new standard
            for name, said in zip(names, columns, strict=True):
                said |= {"basis": "statutory"} if "as adjusted" in name else {}
        return
    for name, said in zip(names, columns, strict=True):
        if re.search("restated|revised|recast|adjusted|currently", name):
            said["basis"] = "statutory"
        elif "reported" in name:
            said["basis"] = "as first reported"
        elif _CHANGE.search(name):
            said["basis"] = "restatement"


def _of_table(table: FactTable, columns: Sequence[Said], filed_for: date | None) -> Said:
    around = table.around
    is_titled = table.statement and names_statement(table.title)
    said = {"basis": basis} if not is_titled and (basis := basis_of_whole(table)) else {}
    if not table.statement:
        said = _only(read_basis(around.lead_in), "scenario") | said
        # A heading on one adjusted measure is soon left behind, and one on a disposal is not.
        in_heading = _only(read_basis(around.heading), "scenario", "basis")
        said |= {field: own for field, own in in_heading.items() if own != "adjusted"}
    if table.title != subject_of(around.lead_in):
        said |= _only(read_basis(table.title), "scenario", "basis")
    labelled = (*columns, *(read_basis(row.label) for row in table.rows[:200]))
    if said.get("basis") in ("adjusted", "constant currency") and (
        _MIXES_BASES.search(table.title) or any(o.get("basis") == said["basis"] for o in labelled)
    ):
        del said["basis"]  # it sets the two side by side, and its own labels say which is which
    if said.get("basis") == "continuing operations":
        del said["basis"]
    if said.get("scenario") and filed_for and not _looks_ahead(table, filed_for, said["scenario"]):
        del said["scenario"]
    return said | ({"entity": table.entity} if table.entity else {})


def basis_of_whole(table: FactTable) -> str:
    """Where the lines over a table say that all of it is adjusted, or pro forma."""
    lines = " ".join([*(own for own in table.lines[:3] if len(own) < 200), table.around.lead_in])
    said = _ALL_ADJUSTED.search(lines)
    return read_basis(said[0]).get("basis", "") if said and not _MIXES_BASES.search(lines) else ""


def entity_of(table: FactTable) -> str:
    """Whose a table is, by the nearest heading that says. Empty for the group."""
    around = table.around
    headings = (line for line in table.lines[:5] if len(line) < 100 and line[-1] not in ".:")
    inner = table.rows[0].sections[:1] if names_statement("".join(table.rows[0].sections)) else ()
    for line in (*inner, *headings, around.heading, around.note):
        entities = {own.value for own in find_basis(line) if own.field == "entity"}
        if entities and not NAVIGATION.match(line):
            return "" if "group" in entities or len(entities) > 1 else entities.pop()
    return around.entity


def _looks_ahead(table: FactTable, filed_for: date, scenario: str) -> bool:
    """Past years under `Outlook`, or under `New guidance on leases`, are what they were."""
    if scenario != "guidance" and "scenario" in read_basis(table.title):
        return True
    periods = {figure.period for row in table.rows for figure in row.figures if figure.period.year}
    if not periods:
        return not table.around.note
    return all(p.end > filed_for if p.end else (p.year or 0) >= filed_for.year for p in periods)


def _only(said: Said, *fields: str) -> Said:
    return {field: said[field] for field in fields if field in said}


def settle_table(facts: list[ReportFact], currency: str) -> list[ReportFact]:
    """What only a table's other figures can say. `currency` is the filing's own."""
    is_plain = all(fact.basis not in _OPERATIONS and not fact.share_class for fact in facts)
    if is_plain and len({fact.unit[:3] for fact in facts if fact.unit[:3].isupper()}) < 2:
        return facts
    totals = {(f.concept, f.period_end, f.fiscal_year) for f in facts if f.basis == "statutory"}
    currencies: dict[object, set[str]] = defaultdict(set)
    classes: dict[str | None, set[str]] = defaultdict(set)
    for fact in facts:
        currencies[_place(fact)].add(fact.unit[:3])
        classes[fact.concept].add(fact.share_class)
    resolved = []
    for fact in facts:
        beside = currencies[_place(fact)]
        if len(beside) > 1 and currency in beside and fact.unit[:3] != currency:
            is_money = fact.unit[:3].isupper() and fact.fiscal_year
            fact = fact._replace(currency_role="convenience") if is_money else fact
        if fact.concept and fact.basis in _OPERATIONS:
            has_total = (fact.concept, fact.period_end, fact.fiscal_year) in totals
            is_the_line = fact.basis == _OPERATIONS[0] or "discontinued" in fact.concept
            fact = fact._replace(basis="statutory") if is_the_line and not has_total else fact
        if fact.concept and " and " in fact.share_class and len(classes[fact.concept]) == 1:
            fact = fact._replace(share_class="")
        resolved.append(fact)
    return resolved


def _place(fact: ReportFact) -> object:
    return fact.row, fact.label, fact.column, fact.period_end, fact.fiscal_year, fact.months


def with_sole_entity(facts: list[ReportFact]) -> list[ReportFact]:
    """A company that has no group calls its own accounts standalone, and they are the default."""
    entities = Counter(fact.entity for fact in facts if fact.statement)
    if not entities or entities["group"] or not entities["parent"]:
        return facts
    return [fact._replace(entity="group") if fact.entity == "parent" else fact for fact in facts]
