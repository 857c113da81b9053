"""What a name in a query stands for: a printed figure, a measure's formula, or a finder's line."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from finreason.ask.executing.amounts import Amount, mean_of
from finreason.ask.executing.bases import allows
from finreason.ask.executing.concept_facts import named_lines, rounding_of, statement_named
from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.failures import MissingError, unclear
from finreason.ask.executing.figures import Figures
from finreason.ask.executing.finding import key_of
from finreason.ask.executing.member_kinds import part_words
from finreason.ask.executing.outcome import Binding
from finreason.ask.executing.pins import pinned
from finreason.ask.executing.scope import QueryAttempt, Scope
from finreason.ask.executing.spans import span_of
from finreason.core.report_facts import PERCENT, ReportFact
from finreason.models.finder.wanted import FigureType
from finreason.rules.finance.concepts import Concept, concepts, concepts_by_name
from finreason.rules.finance.wording import Words, words_in_order, words_of
from finreason.rules.queries.checker import literal_of
from finreason.rules.queries.describing import formula_words, title_of
from finreason.rules.queries.functions import DAYS, MONTHS
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.tree import Call, Name, Query, Text

_CLOSE = 0.002
_ANOTHER_SCOPE = 0.1  # a printed margin this far from ours is some segment's
_MOST_MEASURES = 20  # within one another
_DAYS_IN_A_MONTH = 30.4


def known_name(text: str, measures: Mapping[str, Measure]) -> str | None:
    """The concept or the measure that has just these words for a name."""
    words = words_of(text)
    if "(" in text or not words:  # an aside may narrow it
        return None
    if words in concepts_by_name():
        return concepts_by_name()[words].name
    return measure_named(text, measures)


def measure_named(text: str, measures: Mapping[str, Measure]) -> str | None:
    ordered = words_in_order(text)  # equity to debt is not debt to equity
    named = (own for own in measures.values() if ordered in map(words_in_order, own.names))
    return next((own.name for own in reversed([*named])), None)


class Names:
    def __init__(
        self,
        index: FactIndex,
        measures: Mapping[str, Measure],
        attempt: QueryAttempt,
        evaluate: Callable[[Query, Scope], Amount],
    ) -> None:
        self._index, self._measures, self._attempt = index, measures, attempt
        self._evaluate = evaluate
        self.figures = Figures(index, attempt)

    def known_as(self, leaf: Query) -> str | None:
        """The concept or the measure that a name is, if it is just one of theirs."""
        if not isinstance(leaf, Text):
            return leaf.name if isinstance(leaf, Name) else None
        return known_name(leaf.words, self._measures)

    def amount(self, leaf: Query, scope: Scope) -> Amount:
        """Of a Name, a Text or a cell. A range gives its midpoint, unless an end is named."""
        bound = scope.asks("bound")
        if bound == "midpoint" or (
            not bound and scope.asks("scenario") in ("guidance", "forecast")
        ):
            try:
                ends = [self._single(leaf, scope.asking(bound=end)) for end in ("low", "high")]
            except MissingError as lack:
                basis = tuple(own for own in scope.basis if own[0] != "bound")
                try:
                    return self._single(leaf, replace(scope, basis=basis))
                except MissingError as other:
                    raise (lack if lack.spans else other) from None
            if len({own.cited[0].fact.passage for own in ends if own.cited}) > 1:
                raise MissingError("The range's two ends are not printed together.", "ambiguous")
            self._attempt.notes += [] if bound else ["This is the midpoint of a range."]
            return mean_of(ends)
        return self._single(leaf, scope)

    def _single(self, leaf: Query, scope: Scope) -> Amount:
        name = self.known_as(leaf)
        if name in (DAYS, MONTHS) and name not in self._measures:
            months = self._attempt.sized(scope.span).months or 12
            days = 365 if months == 12 else round(months * _DAYS_IN_A_MONTH)
            return Amount.constant(days if name == DAYS else months)
        if scope.member and scope.member.lead in (leaf, Name(name or "")):
            amount = self.figures.beside(scope.member.cited, scope)
            return amount.negated() if scope.member.is_negated else amount
        if isinstance(leaf, Call):
            return self._cell(pinned([*map(literal_of, leaf.arguments)], self._index), scope)
        called = leaf.words if isinstance(leaf, Text) else ""
        title = title_of(name or "", self._measures)
        self._attempt.nodes.setdefault(id(leaf), set()).add(key_of(called or title, scope))
        if (measure := self._measures.get(name or "")) and measure.names:
            return self._measure(measure, scope, called)
        if name in concepts():
            return self._concept(concepts()[name], scope, called)
        if measure:
            return self._defined(measure, scope)
        is_placed = statement_named(scope.where) and not scope.part
        on_statement = self.figures.on_statement(called, scope) if is_placed else None
        return on_statement or self.figures.found(called, scope)

    def _cell(self, cited: Cited, scope: Scope) -> Amount:
        fact = cited.fact
        is_in_part = part_words(scope.part) <= _words_around(fact)
        unasked = {
            field: own for field, own in fact.full_basis._asdict().items() if not scope.asks(field)
        }
        if is_in_part and allows(cited, scope.asking(**unasked), self._index):
            return self.figures.pinned(cited, scope)
        return self._single(Name(fact.concept) if fact.concept else Text(fact.label), scope)

    def _concept(self, concept: Concept, scope: Scope, called: str) -> Amount:
        if amount := self.figures.of_concept(concept, scope, called):
            return amount
        at_home = replace(scope, where=concept.statement or "")
        if called and not scope.part and (amount := self.figures.on_statement(called, at_home)):
            return amount
        if amount := self._by_identity(concept, scope):
            return amount
        printed = self.figures.printed_for(concept, scope)
        is_narrowed = scope.part or scope.basis
        in_identity = scope.measures and not self._measures[scope.measures[-1]].names
        # A statement's line that the facts lack is not there, whatever row resembles it.
        is_absent = concept.statement and self._index.is_whole_filing and scope.measures
        if not in_identity and (is_narrowed or not (printed or is_absent)):
            try:
                return self.figures.found(called or concept.title, scope, concept)
            except MissingError:
                if not printed:
                    raise
        elif printed and not in_identity:
            elsewhere = partial(self._in_other_period, concept, scope, printed)
            if amount := self._attempt.tried(elsewhere):
                return amount
        raise self.figures.lack(called or concept.title, scope, printed)

    def _in_other_period(self, concept: Concept, scope: Scope, printed: list[Cited]) -> Amount:
        """A note may give a period that the statements lack. Where both give one, they agree."""
        amount = self.figures.found(concept.title, scope, concept)
        key = key_of(concept.title, scope)
        line = [own.fact for own in self._attempt.lines[key]]
        known = {span_of(own.fact): own.fact for own in reversed(printed)}
        pairs = [(own, known[span_of(own)]) for own in line if span_of(own) in known]
        differs = any(abs(abs(a.value) - abs(b.value)) > rounding_of(a) for a, b in pairs)
        is_plain = all(own.fact.is_default_basis and not own.fact.segment for own in amount.cited)
        is_exact = not self._attempt.bindings[key].unasked and not amount.cited[0].fact.sentence
        if differs or not is_plain or not (pairs or is_exact):
            raise unclear(concept.title)
        return amount

    def _by_identity(self, concept: Concept, scope: Scope) -> Amount | None:
        identity = self._measures.get(concept.name)
        if not identity or identity.name in scope.measures:
            return None
        amount = self._attempt.tried(lambda: self._defined(identity, scope))
        if amount and len(amount.cited) > 1:
            self._attempt.notes.append(f"No line gives {concept.title}, so it is derived.")
        return amount

    def _measure(self, measure: Measure, scope: Scope, called: str) -> Amount:
        """The figure that the filing prints under its name, unless that is ours, too rounded."""
        if scope.is_computed or scope.uses_closing:
            return self._defined(measure, scope)
        title = measure.names[0]
        named = [] if scope.part else named_lines(measure.names, self._index)
        printed = self.figures.usable(named, scope)
        lines = [own for own in printed if own.fact.statement and own.fact.unit != PERCENT]
        if lines and scope.wanted == "money" and measure.unit == "%":  # `gross margin`, in dollars
            return self._printed(title, lines[0], scope)
        printed = [own for own in printed if _suits(own, measure) and own.file == printed[0].file]
        is_one = len({own.fact.value for own in printed}) == 1
        forget = self._attempt.mark()
        ours = self._attempt.tried(lambda: self._defined(measure, scope))
        if ours and (not is_one or self._prefers(ours, printed, measure, scope)):
            return ours
        forget()
        if is_one:
            return self._printed(title, printed[0], scope)
        return self._found_instead(measure, scope, called or title) or self._defined(measure, scope)

    def _found_instead(self, measure: Measure, scope: Scope, name: str) -> Amount | None:
        def find() -> Amount:
            wanted: FigureType = "percent" if measure.unit == "%" else "amount"
            amount = self.figures.found(name, replace(scope, wanted=wanted))
            binding = self._attempt.bindings[key_of(name, scope)]
            is_named = any(words_of(own) <= _words_around(binding.fact) for own in measure.names)
            if binding.unaccounted or not is_named or not _suits(amount.cited[0], measure):
                raise self.figures.lack(name, scope, [])
            self._attempt.definitions[measure.names[0]] = "as the filing prints it"
            return amount

        return self._attempt.tried(find)

    def _prefers(self, ours: Amount, printed: list[Cited], measure: Measure, scope: Scope) -> bool:
        gap = abs(printed[0].fact.value - ours.value)
        # A return on a balance may be far from ours just by the company's own definition.
        is_margin = measure.unit == "%" and all(own.fact.months != 0 for own in ours.cited)
        is_anothers = is_margin and gap > _ANOTHER_SCOPE * abs(ours.value)
        is_enough = not scope.needs_digits and gap < _CLOSE * abs(ours.value)
        is_rounded = gap <= max(rounding_of(own.fact) for own in printed)
        return is_anothers or (self._index.is_whole_filing and is_rounded and not is_enough)

    def _printed(self, title: str, cited: Cited, scope: Scope) -> Amount:
        self._attempt.definitions[title] = "as the filing prints it"
        binding = Binding(title, cited.fact, cited.file, 1, 1, "concept")
        self._attempt.bindings.setdefault((title, scope.basis), binding)
        return self.figures.amount_of(cited, scope)

    def _defined(self, measure: Measure, scope: Scope) -> Amount:
        if measure.name in scope.measures or len(scope.measures) > _MOST_MEASURES:
            raise MissingError(f"The formula of {measure.name} uses itself.", "type")
        within = (*scope.measures, measure.name)
        inner = replace(scope, measures=within, wanted=None, is_whole_formula=True)
        amount = self._evaluate(measure.formula, inner)
        title = measure.names[0] if measure.names else measure.name.replace("_", " ")
        self._attempt.definitions[title] = formula_words(measure.formula)
        if measure.unit != "money" and amount.currency and amount.unit == amount.currency:
            raise MissingError(f"{title} is a ratio, but {measure.text} is an amount.", "type")
        if measure.unit in ("times", "days") and amount.is_pure:
            return replace(amount, unit="", is_ratio=measure.unit == "times")
        return amount.as_percent() if measure.unit == "%" else amount


def _words_around(fact: ReportFact) -> Words:
    around = fact.label, fact.segment or "", fact.section, fact.column, fact.title, fact.sentence
    return frozenset().union(*map(words_of, around))


def _suits(cited: Cited, measure: Measure) -> bool:
    unit = cited.fact.unit
    if unit == PERCENT or measure.unit == "%":
        return unit == PERCENT and measure.unit == "%"
    return not unit or unit[:3].isupper() == (measure.unit == "money")
