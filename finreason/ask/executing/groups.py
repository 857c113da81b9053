"""The members of a group: periods, named parts, or the parts that a filing's tables give."""

from collections.abc import Mapping
from dataclasses import replace

from finreason.ask.executing.amounts import Amount
from finreason.ask.executing.bases import on_basis
from finreason.ask.executing.choosing_parts import DEBTS, SAY_ANY_LADDER, Sought, choose_breakdown
from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.failures import MissingError, unclear
from finreason.ask.executing.finding import find, in_period, is_of_type
from finreason.ask.executing.naming import Names
from finreason.ask.executing.outcome import SURE, Binding
from finreason.ask.executing.scope import GroupMember, QueryAttempt, Scope
from finreason.ask.executing.spans import FiscalSpan
from finreason.ask.executing.timing import during, stretch
from finreason.models.finder.wanted import Wanted
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.wording import words_of
from finreason.rules.queries.checker import literal_of
from finreason.rules.queries.tree import Call, Name, Query, Text, call

OF_TIME = ("years", "quarters", "periods")
OF_TABLES = ("parts", "maturities")

_WHOLES = 4
_SCHEDULED = ("amortization", "debt_repaid")  # flows that a filing gives for the years to come


def named_members(group: Call, scope: Scope, index: FactIndex) -> Mapping[str, Scope]:
    words = [literal_of(own) for own in group.arguments]
    if group.function == "among":
        return {own: replace(scope.narrowed_to(own), member=None) for own in words}
    if group.function == "periods":
        return {own: during(own, scope, index) for own in words}
    spans = stretch(group.function, words, scope, index)
    scope = replace(scope, is_by_year=len(words) == 2)
    return {_span_label(own): scope.during(own, is_named=True) for own in spans}


def _span_label(span: FiscalSpan) -> str:
    if span.quarter == 4 and span.months in (None, 12):
        return str(span.year)
    return f"Q{span.quarter} {span.year}" if span.months in (None, 3) else str(span)


class PrintedParts:
    def __init__(self, index: FactIndex, names: Names, attempt: QueryAttempt) -> None:
        self._index, self._names, self._attempt = index, names, attempt

    def members(
        self, group: Call, lead: Query, scope: Scope, allows_shares: bool
    ) -> Mapping[str, GroupMember]:
        """`lead` is the figure that is broken down, in the scope that it has there."""
        known = self._names.known_as(lead)
        is_ladder = group.function == "maturities"
        figure = Name("total_debt") if is_ladder and known == "debt_repaid" else lead
        concept = concepts().get(self._names.known_as(figure) or "")
        name = (
            concept.title
            if concept
            else literal_of(lead.arguments[0] if isinstance(lead, Call) else lead)
        )
        kind = " ".join(map(literal_of, group.arguments))
        sought = Sought(
            f"{scope.part} {name}".strip(),
            concept.name if concept and not scope.part else None,
            kind,
            is_ladder,
            self._wholes(figure, name, scope),
            allows_shares,
        )
        span = self._attempt.sized(scope.span)

        def usable(figures: list[Cited]) -> list[Cited]:
            fitting = [
                own
                for own in figures
                if self._attempt.file in (None, own.file)
                and is_of_type(own.fact, scope.wanted)
                and (
                    span.holds(own.fact)
                    or (not own.fact.fiscal_year and in_period([own], span, self._index))
                )
            ]
            return on_basis(fitting, scope, self._index)

        if not (found := choose_breakdown(sought, usable, self._index)):
            if span.is_trailing or (span.quarter, span.months) == (4, 3):  # worked out, by member
                to_date = scope.during(span._replace(months=3 * span.quarter))
                return self.members(group, lead, to_date, allows_shares=False)
            by = " by when it falls due" if sought.is_ladder else f" by {kind}" if kind else ""
            reason = f"The report has no breakdown of {sought.name!r}{by} for {span}."
            raise MissingError(reason, "figure", f"{sought.name} {kind}".strip())
        breakdown, probability, margin, unsaid, traits = found
        fact, file, _ = breakdown.total or next(iter(breakdown.members.values()))
        binding = Binding(
            f"{sought.name} {kind}".strip(),
            fact,
            file,
            probability,
            margin,
            "breakdown",
            unsaid,
            traits=traits,
        )
        self._attempt.bindings[group, lead, scope.part] = binding
        lead = Name(known) if known else lead
        facts = [own.fact for own in breakdown.members.values()]
        is_cost = bool(concept and concept.sign != "signed")
        is_negated = is_cost and all(own.value <= 0 and not own.statement for own in facts)
        return {
            label: GroupMember(lead, own, is_negated) for label, own in breakdown.members.items()
        }

    def falling_due(self, leaf: Query, scope: Scope) -> Amount | None:
        """In a year to come, the rung of a ladder: for `debt maturities`, or for debt by year."""
        latest, year = self._index.latest_span, scope.span.year
        is_ahead = scope.span.quarter == 4 and scope.span[:2] > latest[:2]
        if not is_ahead or isinstance(leaf, Call) or scope.basis or scope.member:
            return None
        known = self._names.known_as(leaf)
        words = leaf.words.split() if isinstance(leaf, Text) and not known else []
        owed = [own for own in words if not words_of(own) & SAY_ANY_LADDER]
        if owed == words and not (known in _SCHEDULED or (known in DEBTS and scope.is_by_year)):
            return None

        def rung() -> Amount:
            lead = Text(" ".join(owed)) if owed else leaf
            members = self.members(call("maturities"), lead, scope.during(latest), False)
            for own in members.values():
                if own.cited.fact.due_year == year:
                    self._attempt.notes += ["This is what falls due."] * (known in DEBTS)
                    return self._names.figures.amount_of(own.cited, scope)
            raise unclear(literal_of(leaf))

        found = self._attempt.tried(lambda: self._names.amount(leaf, scope))
        return found or self._attempt.tried(rung)

    def _wholes(self, lead: Query, name: str, scope: Scope) -> list[tuple[Cited, float]]:
        if isinstance(lead, Call) or self._names.known_as(lead):
            forget = self._attempt.mark()
            whole = self._attempt.tried(lambda: self._names.amount(lead, scope))
            forget()
            if whole and whole.cited:
                first = whole.cited[0]
                return [(first._replace(fact=first.fact._replace(value=whole.value)), 1.0)]
        wanted = Wanted(name, scope.part, self._attempt.sized(scope.span), scope.wanted)
        found = find(self._index, wanted).figures[:_WHOLES]
        if found and found[0].probability > SURE and found[0].fact.statement:
            return [(self._index.cite(found[0].fact, found[0].file), 1.0)]
        return [
            (self._index.cite(own.fact, own.file), min(own.probability**0.5, 0.99)) for own in found
        ]
