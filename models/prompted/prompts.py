"""What a language model is told about a page and its question. Worked examples come from train."""

from collections.abc import Sequence
from random import Random

from finreason.core.errors import InputError
from finreason.core.example import SPLITS, Dataset, Example, Question
from finreason.core.page import Page
from finreason.models.families import SHIPPED
from finreason.models.prompted.chat import Conversation, Message
from finreason.models.prompted.settings import Context, Prompting, Style
from finreason.rules.programs.language import operand_literal, program_text, referenced_step
from finreason.rules.programs.scorer import execute, gold_program, label_fault

RETRIEVED_FACTS = 5

_FORM = "in the report's own scale and to five decimal places, a percentage with %, or yes or no"
_INSTRUCTIONS: dict[Style, str] = {
    "direct": f"Reply with only the answer: a number {_FORM}.",
    "cot": f'Reason step by step, and end with "The answer is X.", where X is a number {_FORM}.',
    "program": (
        "Reply with only a program that computes the answer from the report's numbers, such as "
        "subtract(153.7, 139.9), divide(#0, 139.9). The operators are add, subtract, multiply, "
        "divide, exp and greater, each of two operands, and #0 is the first step's result. "
        "A plain formula will do too. Leave a percentage as a fraction."
    ),
}
_SYMBOLS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "exp": "^", "greater": ">"}


def page_prompts(
    questions: Sequence[Question], shots: Sequence[Example], prompting: Prompting
) -> list[Conversation]:
    every = [*(shot.question for shot in shots), *questions]
    asked = [
        f"{report}\n\nQuestion: {question.text}"
        for question, report in zip(every, _reports(every, prompting.context), strict=True)
    ]
    worked = [
        (own, _solution(shot, prompting.style)) for own, shot in zip(asked, shots, strict=False)
    ]
    instruction = (
        f"Answer the question about the financial report. {_INSTRUCTIONS[prompting.style]}"
    )
    return [conversation(instruction, worked, own) for own in asked[len(shots) :]]


def conversation(instruction: str, worked: Sequence[tuple[str, str]], asked: str) -> Conversation:
    """The instruction opens the first turn, since some models take no system message."""
    turns = [*(text for pair in worked for text in pair), asked]
    turns[0] = f"{instruction}\n\n{turns[0]}"
    return tuple(Message("assistant" if n % 2 else "user", text) for n, text in enumerate(turns))


def choose_shots(dataset: Dataset, count: int) -> list[Example]:
    """The same for every question and model: soundly labelled, and on no page of dev or test."""
    held_out = {own.page_id for split in SPLITS[1:] for own in dataset.splits[split]}
    pool = [own for own in dataset.splits["train"] if own.page_id not in held_out]
    Random(0).shuffle(pool)
    shots: list[Example] = []
    for example in pool:
        if len(shots) < count and example.question.text and not label_fault(example):
            shots.append(example)
    if len(shots) < count:
        raise InputError(
            f"{dataset.name} has {len(shots)} train questions that can serve as examples. "
            "Lower --shots."
        )
    return shots


def _reports(questions: Sequence[Question], context: Context) -> list[str]:
    if context == "page":
        return [_whole(question.page) for question in questions]
    from finreason.models.predictor import RETRIEVER
    from finreason.models.retriever.model import Retriever

    # The shipped retriever, so that a model's id means the same whoever is champion.
    retrieved = Retriever.load(SHIPPED["finqa"] / RETRIEVER).retrieve(questions)
    return [
        "\n".join(own.reading.facts[at].text for at in sorted(own.ranked_facts()[:RETRIEVED_FACTS]))
        for own in retrieved
    ]


def _whole(page: Page) -> str:
    parts = " ".join(page.before), "\n".join(map(" | ".join, page.table)), " ".join(page.after)
    return "\n\n".join(filter(None, parts))


def _solution(example: Example, style: Style) -> str:
    program = gold_program(example)
    if style == "program":
        return program_text(program)
    results = [_shown(execute(program[: n + 1], example)) for n in range(len(program))]
    if style == "direct":
        return results[-1]

    def shown(operand: str) -> str:
        step = referenced_step(operand)
        return operand_literal(operand) if step is None else results[step]

    steps = [
        f"{shown(left)} {_SYMBOLS[operator]} {shown(right)} = {result}."
        if operator in _SYMBOLS
        else f"The {operator.removeprefix('table_')} of {left} is {result}."
        for (operator, left, right), result in zip(program, results, strict=True)
    ]
    return f"{' '.join(steps)} The answer is {results[-1]}."


def _shown(answer: object) -> str:
    return f"{answer:.5f}".rstrip("0").rstrip(".") if isinstance(answer, float) else str(answer)
