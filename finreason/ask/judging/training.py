"""Fits the judge on labelled questions, and calibrates it on other companies'."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from finreason.ask.asker import Asker
from finreason.ask.executing.fact_index import FactIndex
from finreason.ask.judging.choosing import likeliest
from finreason.ask.judging.features import sign_of
from finreason.ask.marking import is_right
from finreason.ask.open_reports import open_reports
from finreason.core.context import show_progress
from finreason.core.errors import InputError
from finreason.core.numbers import find_numbers
from finreason.core.report_example import ReportAnswer, ReportExample
from finreason.core.report_facts import Filing
from finreason.models.judge.judge import Judge
from finreason.models.judge.preferences import Features, fit_weights
from finreason.registry.loading import load_predictor
from finreason.rules.queries.measures import standard_measures

# What a judge believes before any question, so that a few questions give a usable one.
_PRIOR = {
    **{"a reading": 2.0, "reading's chance": 0.5, "nothing left": 1.0, "telling words left": -1.0},
    **{"chance by finder": 0.7, "chance by concept": 0.7, "chance by breakdown": 0.7},
    **{"least odds by finder": 0.5, "bound by finder": -1.0, "bound by breakdown": 0.0},
    **{
        "plain": 1.5,
        "odd: may be so already": -2.0,
        "asks for another kind": -1.5,
        "odd: a ratio over 50, or under a 5000th": -1.0,
    },
    **{"asks a price, gets another kind": -2.0, "odd: averages a flow, filing": -2.0},
    **{"odd: a part of another figure": -1.0, "odd: an operation within a name": -1.0},
    **{"odd: a name's word is another row's": -0.5, "odd: the finder doubts it": -2.0},
    **{"odd: a change that no word asks for": -2.0, "odd: a part above its whole": -2.0},
    **{"odd: repeats": -0.5, "odd: a cost taken off twice": -2.5},
    **{"odd: the whole, for a narrower name": -2.0},
    **{"odd: leaves out what it never had": -2.0, "odd: losses ranked by their sign": -3.0},
    **{"odd: a member left out": -1.5, "odd: misfit": -0.5},
    **{"plain, on any page": 0.5, "plain lookup": 1.5},
    **{"way FinQA model": -1.5, "left name company": -1.5, "left far company": -1.0},
    **{
        "a likelier reading failed: period": -2.0,
        "a likelier reading failed: type": -1.0,
    },
}
_PULL, _PULL_TO_A_BASE = 3.0, 100.0
_WITHOUT_SCALES = ("arithmetic", "span")  # TAT-QA's, whose tables were often cut from their units
_WITHOUT_SIGNS = ("figure", "span")
_IN_POINTS = re.compile(r"\bpoints?\b")  # a change may be of two rounded rates
_ONE_IN = 8  # of the lookups is asked again of its filing without its figure
_LEAST_TO_CALIBRATE, _LEAST_FOR_A_NETWORK = 50, 1_000
_LEAST_FOR_FINQA = 200  # questions, under which that model is not worth loading


class Case(NamedTuple):
    """A question's eligible candidates."""

    example: ReportExample
    features: list[Features]
    values: list[ReportAnswer]
    are_right: list[bool]


def train_judge(
    folder: Path,
    train: Sequence[ReportExample],
    dev: Sequence[ReportExample],
    finder_of: Callable[[ReportExample], Path],
    base: Path | None = None,
) -> dict[str, float]:
    """Writes the judge into a folder that holds a reader, and gives its figures on dev.

    `finder_of` gives a finder that was not trained on the example's company, since one that was
    is too sure. With `base`, it is that checkpoint's judge that is tuned.
    """
    finqa = cache(load_predictor) if len(train) >= _LEAST_FOR_FINQA else None
    asker = Asker(folder, standard_measures(), finqa)
    fitting = list(cases_of(train, asker, finder_of, removes_figures=not base))
    judge, figures = fit_judge(
        fitting, list(cases_of(dev, asker, finder_of)), Judge.load(base) if base else None
    )
    judge.save(folder)
    return figures


def fit_judge(
    train: Sequence[Case], dev: Sequence[Case], base: Judge | None = None
) -> tuple[Judge, dict[str, float]]:
    if base:
        # Corrections are nearly all answerable. Fitted to those it declined, it grows bold on all.
        # Fitted to its wrong answers alone, it grows shy on all.
        verdicts = [(own, _verdict(own, base)) for own in train]
        train = [own for own, verdict in verdicts if verdict is not None]
        if all(verdict is not False for _, verdict in verdicts):
            return base, {"threshold": base.threshold}
    lists = [list(zip(own.features, own.are_right, strict=True)) for own in train]
    weights = fit_weights(
        lists, base.weights if base else _PRIOR, _PULL_TO_A_BASE if base else _PULL, sign_of
    )
    judge = replace(base, weights=weights) if base else Judge(weights)
    if len(lists) >= _LEAST_FOR_A_NETWORK and not base:
        judge = judge.with_network(lists)
    chosen = [(own, *likeliest(judge, own.features, own.values)) for own in dev if own.features]
    chances, right = [own[2] for own in chosen], [own.are_right[place] for own, place, _ in chosen]
    if len(chosen) >= _LEAST_TO_CALIBRATE and not base:
        judge = judge.calibrated(chances, right)
    given = [
        own
        for own, chance in zip(right, chances, strict=True)
        if judge.confidence(chance) >= judge.threshold
    ]
    answerable = sum(own.example.answer is not None for own in dev)
    figures = {
        "dev_right": sum(given) / max(answerable, 1),
        "dev_precision": sum(given) / max(len(given), 1),
    }
    return judge, {"threshold": judge.threshold, **(figures if dev else {})}


def _verdict(case: Case, judge: Judge) -> bool | None:
    """Whether its answer is right, or None if it declines."""
    if not case.features:
        return None
    place, chance = likeliest(judge, case.features, case.values)
    return case.are_right[place] if judge.confidence(chance) >= judge.threshold else None


def cases_of(
    examples: Sequence[ReportExample],
    asker: Asker,
    finder_of: Callable[[ReportExample], Path],
    removes_figures: bool = False,
) -> Iterator[Case]:
    by_report = defaultdict(list)
    for example in examples:
        by_report[replace(example.question, text="")].append(example)
    for done, (source, asked) in enumerate(by_report.items()):
        show_progress("Judging readings", done, len(by_report))
        try:
            filings = open_reports(source.report, source.decimal, source.encoding).filings
        except InputError:
            continue  # a report that cannot be read teaches nothing about readings
        index = FactIndex(filings, finder_of(asked[0]))
        yield from (case_of(own, index, asker) for own in asked)
        # What the other figures still give is right, and all else is wrong.
        lookups = [own for own in asked if own.cell and isinstance(own.answer, float)][
            _ONE_IN - 1 :: _ONE_IN
        ]
        if removes_figures and lookups:
            index = FactIndex(
                [(name, _without(own, lookups)) for name, own in filings], finder_of(asked[0])
            )
            yield from (case_of(own, index, asker) for own in lookups)


def case_of(example: ReportExample, index: FactIndex, asker: Asker) -> Case:
    candidates = asker.candidates(index, example.question.text)
    asker.consult_finqa(candidates)
    eligible = candidates.eligible
    return Case(
        example,
        [own.features for own in eligible],
        [own.outcome.value for own in eligible],
        [agrees_with(own.outcome.value, example) for own in eligible],
    )


def agrees_with(value: ReportAnswer, example: ReportExample) -> bool:
    """A question that was written for one cell settles no sign, and no digit that it lacks."""
    numbers = find_numbers(example.cell.printed) if example.cell else []
    if numbers and numbers[0].value and isinstance(example.answer, float):
        places = len(numbers[0].bare.partition(".")[2].rstrip("%"))
        step = abs(example.answer / float(numbers[0].bare.rstrip("%"))) / 10**places
        example = replace(example, rounding=min(step / 2, abs(example.answer) / 6))
    elif isinstance(example.answer, float) and _IN_POINTS.search(example.question.text):
        is_of_printed_rates = round(example.answer, 3) == example.answer
        example = replace(example, rounding=max(example.rounding, is_of_printed_rates / 1000))
    factors = (1, -1) if example.kind in _WITHOUT_SIGNS else (1,)
    scales = (1, 1e3, 1e6) if example.kind in _WITHOUT_SCALES else (1,)
    return any(is_right(value, example, sign * scale) for sign in factors for scale in scales)


def _without(filing: Filing, examples: Sequence[ReportExample]) -> Filing:
    """With none of these answers in it, however rounded."""
    sizes = [abs(own.answer) for own in examples if isinstance(own.answer, float)]
    kept = (
        own
        for own in filing.facts
        if all(abs(abs(own.value) - size) > size / 100 for size in sizes)
    )
    return replace(filing, facts=tuple(kept))
