"""Puts a dataset's questions or the arithmetic test sets to a prompted language model."""

import json
import logging
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from finreason.core.errors import FinreasonError, InputError
from finreason.core.example import Dataset, Question, Split
from finreason.core.files import content_hash
from finreason.core.report_example import ReportDataset, ReportQuestion
from finreason.models.prompted.arithmetic import problem_prompts, read_result
from finreason.models.prompted.asking import ask_all, open_model
from finreason.models.prompted.chat import ChatModel, Conversation, Reply, as_json
from finreason.models.prompted.prompts import choose_shots, page_prompts
from finreason.models.prompted.settings import Prompting, Service
from finreason.registry.solvers import SolverName, open_calculator, open_engine
from finreason.rules.arithmetic.problems import first_of_each
from finreason.rules.programs.scorer import Attempt, outcome
from finreason.sources.replies import read_reply
from finreason.stages.evaluation.harness import System, evaluate
from finreason.stages.evaluation.models import describe_questions, question_sets
from finreason.stages.evaluation.question_sets import PageQuestions, ReportQuestions
from finreason.stages.scoring.arithmetic import Problems, all_cases
from finreason.warehouse.writer import Run

if TYPE_CHECKING:
    from finreason.ask.answer import Answer

logger = logging.getLogger(__name__)

Given = TypeVar("Given")

_ADVICE = {
    "cut_off": "were cut off, and count as wrong. Raise --max-tokens.",
    "too_long": "did not fit, and count as wrong. Try --context retrieved, or fewer --shots.",
}


def evaluate_prompted(
    run: Run,
    prompting: Prompting,
    service: Service,
    dataset: Dataset | ReportDataset,
    splits: Sequence[Split] = ("dev",),
    *,
    solver: SolverName = "float",
    limit: int | None = None,
) -> str:
    """The id that the answers are stored under. A failed request fails the run, after the rest."""
    sets = question_sets(dataset, splits, "retrieved", solver, limit)
    is_whole = isinstance(dataset, ReportDataset)
    if is_whole and prompting != Prompting(prompting.model, max_tokens=prompting.max_tokens):
        raise InputError(
            f"{dataset.name} is a dataset of whole reports, on which the model is prompted as in "
            "`ask`. Leave out --prompt, --shots, --samples and --context."
        )
    settings = asdict(prompting) | asdict(service)
    describe_questions(run, dataset, splits=list(splits), solver=solver, limit=limit, **settings)
    model_id = prompting.model_id("facts" if is_whole else prompting.context)
    model = open_model(prompting, service.concurrency)
    items: Any
    for items in sets:
        ids = [example.id for example in items.examples]
        exchange = _Exchange(
            run, model, model_id, prompting, service, dataset.name, items.split, ids
        )
        answer = partial(_about_reports if is_whole else _about_pages, exchange, items)
        evaluate(run, System(model_id, prompting.model, answer), items)
    return model_id


def evaluate_prompted_arithmetic(
    run: Run, prompting: Prompting, service: Service, limit: int | None = None
) -> str:
    """As `evaluate_prompted`, on the first `limit` problems of each test set."""
    every, model_id = all_cases(), prompting.model_id("arithmetic")
    cases = first_of_each(every, limit)
    part = {"limit": limit} if len(cases) < len(every) else {}
    input_hash = content_hash(model_id, cases)
    run.describe(config=asdict(prompting) | asdict(service) | part, input_hash=input_hash)
    model, ids = open_model(prompting, service.concurrency), [case.problem for case in cases]
    exchange = _Exchange(run, model, model_id, prompting, service, "arithmetic", "test", ids)

    def answer(problems: Sequence[str]) -> list[str | None]:
        calculate = open_calculator(None).solve if prompting.style == "program" else None
        prompts = problem_prompts(problems, {case.problem for case in every}, prompting)
        results = (
            [read_result(problem, text, calculate) for text in _texts(samples)]
            for problem, samples in zip(problems, exchange.replies(prompts), strict=True)
        )
        return [_vote(own, own)[0] for own in results]

    evaluate(run, System(model_id, prompting.model, answer), Problems(cases, input_hash))
    return model_id


@dataclass(frozen=True)
class _Exchange:
    """Asks, and stores every prompt and reply under its question's id, which no model sees."""

    run: Run
    model: ChatModel
    model_id: str
    prompting: Prompting
    service: Service
    dataset: str
    split: Split
    ids: Sequence[str]

    def replies(self, prompts: Sequence[Conversation | None]) -> list[list[Reply]]:
        """A question with no prompt is not asked, and has no samples."""
        asked = iter(ask_all(self.model, self.prompting, [own for own in prompts if own]))
        replies = [next(asked) if prompt else [] for prompt in prompts]
        rows = (
            self._row(id_, prompt or (), sample, reply)
            for id_, prompt, samples in zip(self.ids, prompts, replies, strict=True)
            for sample, reply in enumerate(samples)
        )
        self.run.add("replies", rows, even_on_failure=True)
        _check([reply for samples in replies for reply in samples])
        return replies

    def _row(self, id_: str, prompt: Conversation, sample: int, reply: Reply) -> dict[str, object]:
        return {
            "model_id": self.model_id,
            "dataset": self.dataset,
            "split": self.split,
            "example_id": id_,
            "sample": sample,
            "prompt": json.dumps(as_json(prompt), ensure_ascii=False),
            "reply": reply.text,
            "outcome": reply.status,
            "prompt_tokens": reply.prompt_tokens,
            "reply_tokens": reply.reply_tokens,
            "latency": reply.seconds,
            "cost": self.service.cost(reply.prompt_tokens, reply.reply_tokens),
            "is_cached": reply.is_cached,
        }


def _check(replies: Sequence[Reply]) -> None:
    if failures := Counter(reply.text for reply in replies if reply.status == "failed"):
        raise FinreasonError(
            f"The run is incomplete, and is not ranked: {failures.total():,} of {len(replies):,} "
            f"requests have no reply. {failures.most_common(1)[0][0]} "
            "Run it again, without --force, to ask only those."
        )
    if len(models := {reply.served_by for reply in replies if reply.served_by}) > 1:
        logger.warning("The server named several models: %s.", ", ".join(sorted(models)))
    for status, count in Counter(reply.status for reply in replies).items():
        if status in _ADVICE:
            logger.warning("%d of %d requests %s", count, len(replies), _ADVICE[status])


def _texts(samples: Sequence[Reply]) -> list[str]:
    return [reply.text if reply.status == "replied" else "" for reply in samples]


def _vote(given: Sequence[Given], results: Sequence[Hashable | None]) -> tuple[Given, float]:
    """The first sample with the commonest result, and the share of all samples that agree."""
    votes = Counter(result for result in results if result is not None)
    winner, count = votes.most_common(1)[0] if votes else (None, 0)
    return given[results.index(winner)], count / len(results)


def _about_pages(
    exchange: _Exchange, items: PageQuestions, questions: Sequence[Question]
) -> list[Attempt]:
    prompting, engine = exchange.prompting, open_engine(items.solver)
    prompts = page_prompts(questions, choose_shots(items.dataset, prompting.shots), prompting)
    chosen = []
    for question, samples in zip(questions, exchange.replies(prompts), strict=True):
        attempts = [read_reply(text, prompting.style == "program") for text in _texts(samples)]
        attempt, share = _vote(attempts, [outcome(own, question.page, engine) for own in attempts])
        chosen.append(replace(attempt, confidence=share) if share and samples[1:] else attempt)
    return chosen


def _about_reports(
    exchange: _Exchange, items: ReportQuestions, questions: Sequence[ReportQuestion]
) -> list["Answer | InputError"]:
    from finreason.ask.executing.executor import Executor
    from finreason.ask.open_reports import open_reports
    from finreason.ask.prompted import Briefing, brief
    from finreason.ask.reasoner import checked_question
    from finreason.rules.queries.measures import standard_measures

    briefings: dict[ReportQuestion, Briefing | InputError] = {}
    for each in sorted(questions, key=lambda each: each.report):  # so each is read once
        try:
            reports = open_reports(each.report, each.decimal, each.encoding)
            executor = Executor(reports.index, standard_measures())
            briefings[each] = brief(executor, checked_question(each.text))
        except InputError as error:
            briefings[each] = error
    in_order, engine = [briefings[each] for each in questions], open_engine(items.solver)
    replies = exchange.replies(
        [own.prompt if isinstance(own, Briefing) else None for own in in_order]
    )
    answers: list[Answer | InputError] = []
    for own, samples in zip(in_order, replies, strict=True):
        if isinstance(own, InputError):
            answers.append(own)
            continue
        answer, has_replied = own.answer(samples[0], engine), samples[0].status == "replied"
        # Silence is wrong even where declining is right.
        answers.append(answer if has_replied else InputError(answer.reason))
    return answers
