"""One figure of a query, in one period: a concept's, a finder's name's, or a pinned cell's."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import reduce

from finreason.ask.executing.amounts import Amount, combine, total_of
from finreason.ask.executing.bases import FIRST_REPORTED, allows, basis_words, on_basis
from finreason.ask.executing.concept_facts import (
    ADDED_UP,
    lines_within,
    named_lines,
    part_figure,
    rounding_of,
    statement_named,
    whole_figure,
)
from finreason.ask.executing.derived_periods import adds_up, pieces_of
from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.failures import MissingError
from finreason.ask.executing.finding import LineFinder, in_period, is_of_type, ladder_of
from finreason.ask.executing.outcome import Binding
from finreason.ask.executing.scope import QueryAttempt, Scope
from finreason.ask.executing.spans import FiscalSpan, in_time_order, span_of
from finreason.ask.executing.sums import part_under
from finreason.models.finder.wanted import FigureType
from finreason.rules.finance.concepts import Concept
from finreason.rules.finance.wording import words_of

_SURE_OF_A_PART = 0.9  # a line that is one of several has no confidence in the concept of its own
_PERIODS_NAMED = 6
_COVER_DAYS = 120  # after a period's end, within which a filing counts its staff and its shares
# A line called just `net income` may include the minority's share, which the concept does not.
_NAMED_LOOSELY = ("net_income", "equity", "eps_diluted", "eps_basic")
_OUTLAYS = words_of(
    "expense paid purchase repurchase repayment dividend acquisition depreciation amortization "
    "addition"
)
_NO_OUTLAYS = words_of("income proceeds change")
_AT_THE_START = words_of("beginning opening start")
_SIGNED = words_of(
    "income gain loss profit result earnings change movement remeasurement share margin"
)
_COSTS = ("cost_of_revenue", "interest_expense", "depreciation", "depreciation_and_amortization")

_Choose = Callable[[FiscalSpan], Cited | None]


class Figures:
    def __init__(self, index: FactIndex, attempt: QueryAttempt) -> None:
        self._index, self._attempt = index, attempt
        self._finder = LineFinder(index, attempt)

    def of_concept(self, concept: Concept, scope: Scope, called: str = "") -> Amount | None:
        """As printed, or from other periods. `called` is the query's own name for it."""
        facts = self._index.of_concept(concept.name)

        def choose(span: FiscalSpan) -> Cited | None:
            then = scope.during(span)
            if not scope.part:
                return self._whole(concept, facts, then, called)
            marked = part_figure(self.usable(facts, then), scope.part, self._index)
            return marked or self._under_whole(concept, facts, then)

        amount = self._in_period(choose, facts, scope) or self._at_cover_date(concept, scope)
        if concept.name in ADDED_UP and not scope.part:
            amount = self._added_up(concept, amount, scope)
        if amount:
            fact, file, _ = amount.cited[0]
            name = f"{scope.part} {called or concept.title}".strip()
            sure = fact.confidence or _SURE_OF_A_PART
            binding = Binding(name, fact, file, sure, 2 * sure - 1, "concept")
            self._attempt.bindings.setdefault((concept.name, scope.part, scope.basis), binding)
        return amount

    def on_statement(self, name: str, scope: Scope) -> Amount | None:
        """The one line of the primary statements that has just this name."""
        named = statement_named(scope.where)
        homes = (named,) if named else ("income", "balance", "cash flow")
        lines = [own for own in named_lines([name], self._index) if own.fact.statement in homes]
        lines = [own for own in self.usable(lines, scope) if is_of_type(own.fact, scope.wanted)]
        if not _only(lines):
            return None
        binding = Binding(name, lines[0].fact, lines[0].file, 1, 1, "concept")
        self._attempt.bindings.setdefault((name, scope.basis), binding)
        return self.amount_of(lines[0], scope)

    def found(self, name: str, scope: Scope, concept: Concept | None = None) -> Amount:
        """Through the finder."""
        if concept:
            unit: FigureType = concept.unit
            scope = replace(scope, wanted=unit)
        line = self._finder.line(name, scope, concept.name if concept else None)
        if not line:
            raise self.lack(name, scope, [])
        if concept and concept.name in _COSTS:  # a segment's table may print them in brackets
            line = [own._replace(fact=own.fact._replace(value=abs(own.fact.value))) for own in line]
        if line[0].fact.roll_forward == "opening" and words_of(name) & _AT_THE_START:
            scope = scope.during(scope.span.moved(-12))  # such a balance is dated by its own day
        if amount := self.along(line, scope):
            return amount
        is_moved = scope.span != self._attempt.root or not scope.is_assumed
        if is_moved and (amount := self.along(self._finder.namesake(name, scope, line[0]), scope)):
            return amount
        if (
            _is_an_event(line)
            and (not is_moved or line[0].fact.fiscal_year == scope.span.year)
            and scope.span.quarter == 4
        ):
            return self.amount_of(line[0], scope)
        raise self.lack(name, scope, line)

    def pinned(self, cited: Cited, scope: Scope) -> Amount:
        """Itself; or, where the query moves the period, the figure beside it in that period."""
        fact, calendar = cited.fact, self._index.latest.calendar
        self._attempt.bindings.setdefault(
            cited, Binding(fact.label, fact, cited.file, 1, 1, "pinned")
        )
        if scope.is_assumed:
            if scope.span == self._attempt.root:
                return self.amount_of(cited, scope)
            ends = (own.last_month(calendar) or 0 for own in (scope.span, self._attempt.root))
            moved = span_of(fact).moved(next(ends) - next(ends))
            scope = scope.during(moved._replace(months=scope.span.months or moved.months))
        return self.beside(cited, scope)

    def beside(self, cited: Cited, scope: Scope) -> Amount:
        line = [cited, *self._index.line_of(cited)]
        line += ladder_of(cited, self._index) if cited.fact.due_year else []
        line += _balances_beside(cited, self._index)
        if scope.span.year and (amount := self.along(line, scope)):
            return amount
        if scope.span == self._attempt.root and not span_of(cited.fact).year:
            return self.amount_of(cited, scope)
        raise self.lack(cited.fact.label, replace(scope, part=""), line)

    def along(self, line: list[Cited], scope: Scope) -> Amount | None:
        line = [own for own in line if self._attempt.file in (None, own.file)]
        if scope.asks("basis") == FIRST_REPORTED:
            line.sort(key=lambda own: -self._index.files.index(own.file))

        def choose(span: FiscalSpan) -> Cited | None:
            return next(iter(in_period(line, span, self._index)), None)

        return self._in_period(choose, line, scope)

    def usable(self, figures: list[Cited], scope: Scope) -> list[Cited]:
        """Those of the period and on the basis in force."""
        span, file = self._attempt.sized(scope.span), self._attempt.file
        held = (own for own in figures if span.holds(own.fact) and file in (None, own.file))
        return on_basis(held, scope, self._index)

    def amount_of(self, cited: Cited, scope: Scope) -> Amount:
        fact, notes = cited.fact, self._attempt.notes
        amount = Amount.of(
            cited._replace(fact=fact._replace(value=-fact.value))
            if _is_outlay(cited, self._index)
            else cited
        )
        asked = {value for _, value in scope.basis}
        if unasked := [own for own in basis_words(fact) if not any(word in own for word in asked)]:
            notes.append(f'"{fact.label}" is {" and ".join(unasked)}.')
        if fact.fiscal_period == "FY" and fact.months not in (None, 0, 12):
            notes.append(f"Fiscal {fact.fiscal_year} is {fact.months} months long.")
        if factor := self._attempt.splits.get(amount.cited[0]):
            symbol, by = ("*", factor) if factor > 1 else ("/", 1 / factor)
            adjusted = combine(symbol, amount, Amount.constant(f"{by:.10g}"))
            return replace(adjusted, months=amount.months)
        return amount

    def lack(self, name: str, scope: Scope, figures: list[Cited]) -> MissingError:
        """`figures` are those that the filings have under the name."""
        name, span = f"{scope.part} {name}".strip(), self._attempt.sized(scope.span)
        self._attempt.lacks_assumed = scope.is_assumed and scope.span == self._attempt.root
        lack = f"The report has no figure for {name!r}"
        if scope.basis:
            lack += f" ({', '.join(value for _, value in scope.basis)})"
        spans = sorted({span_of(own.fact) for own in figures}, key=in_time_order)
        dated = list(dict.fromkeys(str(own) for own in spans if own.year))
        if dated and str(span) not in dated:
            has = ", ".join(dated[-_PERIODS_NAMED:])
            return MissingError(f"{lack} for {span}. It has {has}.", "period", name, spans)
        company = self._index.latest.company
        about = f" It is about {company.rstrip('.')}." if scope.part and company else ""
        return MissingError(f"{lack}.{about}", "basis" if scope.basis else "figure", name, spans)

    def printed_for(self, concept: Concept, scope: Scope) -> list[Cited]:
        """In any period."""
        facts = [
            own for own in self._index.of_concept(concept.name) if allows(own, scope, self._index)
        ]
        if scope.part:
            return [own for own in facts if part_figure([own], scope.part, self._index)]
        return [own for own in facts if not own.fact.segment]

    def _in_period(self, choose: _Choose, facts: list[Cited], scope: Scope) -> Amount | None:
        span = self._attempt.sized(scope.span)
        if cited := choose(span):
            return self.amount_of(cited, scope)
        spans = {span_of(own.fact) for own in facts if adds_up(own.fact, span)}
        if not any(own.months != 12 for own in spans):
            return None
        printed = {own: cited for own in sorted(spans, key=in_time_order) if (cited := choose(own))}
        pieces = pieces_of(span, printed, self._index.latest.calendar)
        if not pieces:
            return None
        amounts = [(sign, self.amount_of(printed[own], scope)) for sign, own in pieces]
        total = reduce(
            lambda so_far, piece: combine(piece[0], so_far, piece[1]), amounts[1:], amounts[0][1]
        )
        self._attempt.notes.append(f"The figure for {span} is worked out from other periods.")
        return replace(total, months=span.months, addends=())

    def _whole(
        self, concept: Concept, facts: list[Cited], scope: Scope, called: str
    ) -> Cited | None:
        """The concept's figure, unless a line that bears just its name has a better claim."""
        found = whole_figure(concept, self.usable(facts, scope), scope.where, self._index)
        is_exact = found and words_of(found.fact.label) == words_of(called)
        if found and (found.fact.statement or found.fact.tag) and not found.fact.sentence:
            if is_exact or len(words_of(called)) < 2 or concept.name in _NAMED_LOOSELY:
                return found
            lines = self._named([called], concept, scope)
            is_narrower = words_of(found.fact.label) < words_of(called) and not found.fact.tag
            if is_narrower and (line := _only(lines)):  # `trade debtors`, in the note on `Debtors`
                return line
            lines = [own for own in lines if own.fact.statement == found.fact.statement]
            lines = [own for own in lines if own.file == found.file and own.fact.statement]
            return lines[0] if len(lines) == 1 else found
        lines = self._named(concept.names, concept, scope)
        homes = concept.statement, "income" if found and not concept.is_balance else None
        at_home = [own for own in lines if own.fact.statement and own.fact.statement in homes]
        if line := _only([own for own in at_home if own.fact.confidence and not own.fact.concept]):
            return line
        if found and found.fact.sentence:  # a table has more digits
            slack = rounding_of(found.fact) / 2
            same = (own for own in lines if abs(own.fact.value - found.fact.value) <= slack)
            return next(same, found)
        if found:
            return found if is_exact else _only(self._named([called], concept, scope)) or found
        line = _only(lines)
        is_its_own = line and (not line.fact.is_default_basis or self._agrees(line, facts))
        return line if is_its_own else None

    def _named(self, names: Iterable[str], concept: Concept, scope: Scope) -> list[Cited]:
        return [
            own
            for own in self.usable(named_lines(filter(None, names), self._index), scope)
            if is_of_type(own.fact, concept.unit)
            and not (own.fact.sentence or own.fact.statement == "equity")
        ]

    def _agrees(self, line: Cited, facts: list[Cited]) -> bool:
        """Whether a note's line has the concept's own figure in another period."""
        known = {(span_of(own.fact), own.fact.value) for own in facts if not own.fact.segment}
        beside = self._index.line_of(line)
        return any((span_of(own.fact), own.fact.value) in known for own in beside)

    def _under_whole(self, concept: Concept, facts: list[Cited], scope: Scope) -> Cited | None:
        """A row that no reader marked as a part, but that adds up to the figure with others."""
        whole = whole_figure(concept, self.usable(facts, scope), "", self._index)
        parts = part_under(whole, scope.part, self._index) if whole else []
        if not whole or len({own.fact.value for own in parts}) != 1:
            return None
        return parts[0]

    def _at_cover_date(self, concept: Concept, scope: Scope) -> Amount | None:
        index, end = self._index, self._index.latest.period_end
        is_count = concept.unit in ("count", "shares") and not concept.statement
        if not (is_count or concept.name == "shares_outstanding") or scope.part:
            return None
        if scope.span[:2] != index.latest_span[:2]:
            return None
        later = [
            own
            for own in self.printed_for(concept, scope)
            if own.file == index.files[0]
            and (
                not span_of(own.fact).year
                or (
                    end
                    and own.fact.period_end
                    and 0 < (own.fact.period_end - end).days < _COVER_DAYS
                )
            )
        ]
        cited = whole_figure(concept, later, "", index)
        return self.amount_of(cited, scope) if cited else None

    def _added_up(self, concept: Concept, total: Amount | None, scope: Scope) -> Amount | None:
        """A total in a note may leave out a line of the statement."""
        if total and total.cited[0].fact.statement:
            return total
        lines = self.usable(lines_within(concept, self._index), scope)
        lines = [own for own in lines if own.file == lines[0].file]
        if len(lines) < 2:
            return total
        self._attempt.definitions[concept.title] = f"{ADDED_UP[concept.name].words}, added up"
        self._attempt.notes.append(f"No line gives {concept.title}, so it is derived.")
        return total_of([self.amount_of(own, scope) for own in lines])


def _only(lines: list[Cited]) -> Cited | None:
    """The first, if the latest filing's are all one figure."""
    sizes = {abs(own.fact.value) for own in lines if own.file == lines[0].file}
    return lines[0] if len(sizes) == 1 else None


def _balances_beside(cited: Cited, index: FactIndex) -> list[Cited]:
    """In a roll-forward, the same column's balances on other days."""
    fact = cited.fact
    table = index.in_passage(cited.file, fact.passage) if fact.roll_forward == "closing" else []
    balances = (own for own in table if own.fact.roll_forward in ("opening", "closing"))
    return [
        own for own in balances if (own.fact.cell, own.fact.section) == (fact.cell, fact.section)
    ]


def _is_an_event(line: list[Cited]) -> bool:
    """Such as a purchase, which is dated by its own day or month and belongs to that year."""
    fact = line[0].fact
    is_dated_apart = fact.fiscal_period in (None, "M") and (
        bool(fact.sentence or fact.tag) or not fact.months
    )
    return is_dated_apart and len({span_of(own.fact) for own in line}) == 1


def _is_outlay(cited: Cited, index: FactIndex) -> bool:
    """A cost or a payment is positive, though its statement prints it in brackets."""
    fact = cited.fact
    if fact.value >= 0 or fact.concept or not fact.statement:
        return False
    words = words_of(fact.label)
    if fact.statement == "income" and not words & _SIGNED:
        others = (own.fact for own in index.in_passage(cited.file, fact.passage))
        if any(own.concept in _COSTS and own.value > 0 and "(" in own.printed for own in others):
            return True
    is_movement = fact.statement == "cash flow" and "change" in words_of(fact.section)
    return bool(words & _OUTLAYS) and not words & _NO_OUTLAYS and not is_movement
