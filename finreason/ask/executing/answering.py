"""An outcome as an Answer: its programs go through the solver, and its figures are cited."""

from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any, NamedTuple

from finreason.ask.answer import Answer, Operand
from finreason.ask.calculation import formula, to_program
from finreason.ask.executing.amounts import Amount
from finreason.ask.executing.executor import Executor
from finreason.ask.executing.fact_index import Cited
from finreason.ask.executing.failures import MissingError
from finreason.ask.executing.outcome import Labels, Outcome, shown_amounts
from finreason.ask.executing.spans import period_name
from finreason.core.report_facts import PERCENT
from finreason.rules.programs.language import ProgramError, program_text
from finreason.rules.programs.solver import PLACES, Engine, ProgramSolver
from finreason.rules.queries.describing import describe
from finreason.rules.queries.printer import query_text
from finreason.rules.queries.tree import Query

_FINEST = 24  # decimal places asked of the solver, of which 15 significant digits are kept
_SOUNDEST_LAST = ("sentence", "row", "segment", "statement")
_WIDE = Context(prec=400)


class _Solved(NamedTuple):
    shown: float | str
    in_full: float | str


def answer_query(
    executor: Executor, query: Query, engine: Engine[Any], way: str = "query"
) -> Answer:
    """Raises QueryError for a query that makes no sense."""
    try:
        outcome = executor.run_surely(query)
    except MissingError as lack:
        return declined(lack, query, describe(query, executor.measures))
    return answer_of(outcome, engine, outcome.score, way)


def declined(lack: MissingError, query: Query | None = None, reading: str | None = None) -> Answer:
    text = query_text(query) if query else None
    return Answer(reason=str(lack), query=text, reading=reading, nearest=lack.nearest)


def answer_of(outcome: Outcome, engine: Engine[Any], confidence: float, way: str = "") -> Answer:
    """`way` is how the query came about, for `path`."""
    result, query = outcome.result, query_text(outcome.exact_query())
    amounts = shown_amounts(result)
    try:
        solved = {label: _solve(own, outcome.places, engine) for label, own in amounts.items()}
    except ProgramError as error:
        reason = f"The calculation has no value. {error}"
        return Answer(reason=reason, query=query, reading=outcome.reading)
    answer: Any = {label: own.shown for label, own in solved.items()}
    value: Any = {label: own.in_full for label, own in solved.items()}
    if isinstance(result, Amount):
        answer, value = solved[""]
    elif isinstance(result, Labels):
        answer = value = outcome.value
    units = [str(own.shown_unit) for own in amounts.values() if not isinstance(answer, str)]
    period = ", ".join(outcome.periods)
    if period and outcome.is_period_assumed:
        period += " (the latest, as the question names none)"
    way = way or ("calculation" if len(outcome.cited) > 1 else "figure")
    return Answer(
        answer=answer,
        unit=next(iter(units), ""),
        formula=_each({label: formula(own.node) for label, own in amounts.items()}),
        program=_each(
            {label: program_text(to_program(own.node)) for label, own in amounts.items()}
        ),
        operands=tuple(_operand(own, outcome.names_files) for own in outcome.cited),
        confidence=round(confidence, 3),
        value=value,
        definition="; ".join(outcome.definitions) or None,
        period=period or None,
        path=f"{way}, {min(map(_place, outcome.cited), key=_SOUNDEST_LAST.index)}",
        query=query,
        reading=outcome.reading,
        notes=outcome.notes,
    )


def _solve(amount: Amount, places: int | None, engine: Engine[Any]) -> _Solved:
    """Every digit is the engine's. Only the decimal point is moved here."""
    result = ProgramSolver({}, engine).result(to_program(amount.node))
    if isinstance(result, bool):
        return _Solved(*["yes" if result else "no"] * 2)
    try:
        digits = Decimal(f"{engine.rounded(result, _FINEST):.15g}")
        shown = engine.rounded(result, PLACES)
    except (ArithmeticError, ValueError) as error:
        raise ProgramError(f"Its result cannot be shown: {error}.") from error
    if places is not None:
        last = Decimal(1).scaleb(-places - 2 * (amount.unit == PERCENT))
        shown = float(digits.quantize(last, ROUND_HALF_UP, _WIDE))
    return _Solved(shown, float(digits * Decimal(str(amount.scale))))


def _each(texts: dict[str, str]) -> str:
    return "; ".join(f"{label}: {text}" if label else text for label, text in texts.items())


def _place(cited: Cited) -> str:
    fact = cited.fact
    if fact.statement:
        return "statement"
    return "segment" if fact.segment else "sentence" if fact.sentence else "row"


def _operand(cited: Cited, names_file: bool) -> Operand:
    fact, period = cited.fact, period_name(cited.fact)
    label = fact.label if fact.segment in (None, fact.label) else f"{fact.label} ({fact.segment})"
    where = f"{cited.file}, {fact.source}" if names_file else fact.source
    when = f" for {period}" if period and not fact.sentence else ""
    return Operand(
        value=float(f"{fact.value / fact.scale:.15g}"),
        source=f'{where}: "{fact.sentence or label}"{when}',
        label=label,
        period=period,
        statement=fact.statement,
        page=fact.page,
        file=cited.file,
        fact=cited.position,
    )
