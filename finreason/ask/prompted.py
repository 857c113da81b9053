"""`ask` with a language model, which is shown a filing's facts and writes a query.

The figures, the arithmetic and the citations stay ours.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from finreason.ask.answer import Answer
from finreason.ask.executing.answering import answer_query
from finreason.ask.executing.bases import basis_words
from finreason.ask.executing.executor import Executor
from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.pins import pin_of
from finreason.ask.executing.spans import span_of
from finreason.ask.prompted_query import read_query
from finreason.core.errors import FinreasonError
from finreason.core.report_facts import PERCENT, Filing, ReportFact
from finreason.models.prompted.asking import ask_all, open_model
from finreason.models.prompted.chat import Conversation, Message, Reply
from finreason.models.prompted.settings import Prompting
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.wording import Words, words_of
from finreason.rules.programs.solver import Engine
from finreason.rules.queries.functions import BASES
from finreason.rules.queries.tree import QueryError
from finreason.sources.replies import plain_text, written_formula

STATEMENT_ROWS, OTHER_ROWS, FIGURES_IN_A_ROW = 150, 30, 12
CONFIDENCE = 0.5  # no model has been measured

_LONGEST_TEXT = 300
_INSTRUCTION = """\
Below are facts from a company's filing, each figure with an id, and then a question.
Reply with only a query that answers it, on one line. Never copy a figure, convert a scale or work \
anything out. If the filing cannot answer, or the question is about another company, reply NONE \
and say what is missing.

A figure is an id (f7), a concept, a measure, or a line's name in quotation marks ("legal fees").
Concepts: {concepts}.
Measures: {measures}.
Operators: + - * / ^ > >= < <= and brackets. Numbers: 365, 5%, 2e9.
at(x, "Q3 FY24") sets the period, which is otherwise the latest; an id has its own.
of(x, "Europe") is a part's; basis(x, "guidance", "high") takes any of: {bases}.
Over time: prior(x), change(x), growth(x), growth(x, 2022, 2024), cagr(x, 2022, 2024), opening(x), \
average(x) of opening and closing balances, ttm(x), annualized(x).
Lists: by(x, years(3)), by(x, years(2022, 2024)), by(x, quarters(4)), by(x, parts("segment")), \
by(x, maturities()), list(f7, f9). Of a list or of several figures: sum, mean, max, min. Of a \
list: top(list, 3), bottom(list), count(list), which(top(list)). Also abs(x).
Showing: percent(x), and outermost scale(x, billion) or round(x, 2).
Examples: percent((f7 - f8) / f8); at(growth(revenue) > 5%, 2024); \
which(top(by(operating_income, parts("segment"))))"""
_UNANSWERED = {
    "cut_off": "The model's reply was cut off at its own limit of tokens.",
    "refused": "The model refused to answer.",
    "empty": "The model's reply was empty.",
    "too_long": "The filing's facts do not fit the model's context.",
}

_Row = list[Cited]


@dataclass(frozen=True)
class Briefing:
    question: str
    prompt: Conversation
    facts: Mapping[str, Cited]  # by id
    executor: Executor

    def answer(self, reply: Reply, engine: Engine[Any]) -> Answer:
        if reply.status != "replied":
            return Answer(reason=_UNANSWERED[reply.status])
        text = plain_text(reply.text)
        written = text if text.startswith("NONE") else written_formula(text)
        if written.upper().startswith("NONE"):
            why = _brief(written[4:].lstrip(" .,:-\n"))
            return Answer(reason=f"The model found no answer in the filing's facts. {why}".strip())
        index, measures = self.executor.index, self.executor.measures
        cells = {id_: pin_of(own, index) for id_, own in self.facts.items() if id_ in written}
        try:
            query = read_query(written, cells, self.question, measures)
        except QueryError as error:
            return Answer(reason=f"The model's reply, {written[:80]!r}, cannot be used. {error}")
        answer = answer_query(self.executor, query, engine, "language model")
        return answer if answer.reason else replace(answer, confidence=CONFIDENCE)


class PromptedAsker:
    def __init__(self, model: str) -> None:
        self._prompting = Prompting(model, max_tokens=None)
        self._model = open_model(self._prompting)
        self.model_id = self._prompting.model_id("facts")

    def ask(self, executor: Executor, question: str, engine: Engine[Any]) -> Answer:
        briefing = brief(executor, question)
        [[reply]] = ask_all(self._model, self._prompting, [briefing.prompt])
        if reply.status == "failed":
            raise FinreasonError(f"{self._prompting.model} gave no reply. {reply.text}")
        return briefing.answer(reply, engine)


def brief(executor: Executor, question: str) -> Briefing:
    """The primary statements, which a measure may need unnamed, and the best of the other rows."""
    index = executor.index
    facts: dict[str, Cited] = {}
    lines, heading = [_cover(filing) for _, filing in index.filings], None
    for row in _relevant(_rows(index), question):
        first, figures = row[0].fact, []
        for cited in row[:FIGURES_IN_A_ROW]:
            facts[id_ := f"f{len(facts) + 1}"] = cited
            figures.append(f"{id_} = {_figure(cited.fact)}")
        if heading != (heading := _brief(first.statement or first.title or first.heading)):
            lines.append(f"\n[{heading or 'text'}]")
        section = first.section.rpartition(" > ")[2]
        label = first.sentence or " > ".join(filter(None, (section, first.label)))
        lines.append(f"{_brief(label)}: {'; '.join(figures)}")
    instruction = _INSTRUCTION.format(
        concepts=", ".join(filter(index.of_concept, concepts())),
        measures=", ".join(own.name for own in executor.measures.values() if own.names),
        bases=", ".join(BASES),
    )
    text = "\n\n".join([instruction, "\n".join(lines), f"Question: {question}"])
    return Briefing(question, (Message("user", text),), facts, executor)


def _rows(index: FactIndex) -> list[_Row]:
    rows: dict[object, _Row] = defaultdict(list)
    for own in index.cited:
        rows[own.file, own.fact.passage, own.fact.row].append(own)
    return list(rows.values())


def _relevant(rows: Sequence[_Row], question: str) -> list[_Row]:
    """In reading order. A word counts for more the fewer rows have it, and most in a label."""
    asked, words = words_of(question), [_words(row) for row in rows]
    rows_with = Counter(word for label, around in words for word in (label | around) & asked)
    weight = {word: math.log(1 + len(rows) / count) for word, count in rows_with.items()}
    scores = [
        sum(weight[word] for word in sorted(label & asked)) / (1 + len(label - asked)) ** 0.25
        + sum(weight[word] for word in sorted((around - label) & asked)) / 2
        for label, around in words
    ]
    ranked = sorted(range(len(rows)), key=lambda at: -scores[at])
    primary = {at for at in ranked if rows[at][0].fact.statement not in (None, "equity")}
    statements = [at for at in ranked if at in primary]
    statements.sort(key=lambda at: not (scores[at] or rows[at][0].fact.concept))
    others = [at for at in ranked if at not in primary and (scores[at] or len(rows) <= OTHER_ROWS)]
    return [rows[at] for at in sorted(statements[:STATEMENT_ROWS] + others[:OTHER_ROWS])]


def _words(row: _Row) -> tuple[Words, Words]:
    """Those of the row's label, and those around it."""
    fact = row[0].fact
    names = concepts()[fact.concept].names if fact.concept else ()
    columns = (f"{own.fact.column} {own.fact.segment or ''}" for own in row[:FIGURES_IN_A_ROW])
    around = (fact.sentence, fact.section, fact.title, fact.heading, *names, *columns)
    return words_of(fact.label), frozenset().union(*map(words_of, around))


def _cover(filing: Filing) -> str:
    period = filing.fiscal_year and f"{filing.fiscal_period or ''} {filing.fiscal_year}".strip()
    ended = filing.period_end and f"ended {filing.period_end}"
    said = filing.company or filing.opening, filing.ticker, filing.form, period, ended
    return f"Filing: {_brief(', '.join(str(own) for own in said if own))}"


def _figure(fact: ReportFact) -> str:
    span = span_of(fact)
    number = fact.value * 100 if fact.unit == PERCENT else fact.value / fact.scale
    segment = None if fact.segment == fact.label else fact.segment
    column = None if fact.statement not in (None, "equity") and span.year else fact.column
    said = dict.fromkeys(
        filter(None, (span.year and str(span), segment, column, *basis_words(fact)))
    )
    figure = f"{number:.14g} {fact.printed_unit}".strip()
    return f"{figure} ({_brief(', '.join(map(str, said)))})" if said else figure


def _brief(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_TEXT]
