"""Replies as language models write them: with reasoning first, code fences, Markdown or LaTeX.

Only FinQA's programs and plain formulas are read, for our own solver. Code is never run.
"""

import json
import re
from contextlib import suppress

from finreason.core.example import Answer
from finreason.core.numbers import Number, find_numbers, looks_like_year
from finreason.rules.programs.formula import parse_formula
from finreason.rules.programs.language import OPERATORS, Program, ProgramError, parse_program
from finreason.rules.programs.scorer import Attempt
from finreason.sources.answers import read_answer

MAX_CHARACTERS = 20_000  # of a longer reply, the end is read

_FENCE = re.compile(r"```(?:[\w+-]*+[ \t]*+\n)?(.*?)(?:```|\Z)", re.S)
_NEXT_TURN = re.compile(
    r"\n[ \t#*]*+(?:(?:next |new )?question|q|problem|user|human)(?: ?\d+)?\**+:", re.I
)
_HAS_ANSWER = re.compile(r"\d|\b(?:yes|no)\b", re.I)
_PLAIN = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]*+)\}", r"\1"),
        (r"\{,\}", ","),
        (r"\\[dt]?frac\{([-\d.,]++)\}\{([-\d.,]++)\}", r"\1 / \2"),
        (r"\\[dt]?frac\{([^{}]*+)\}\{([-\d.,]++)\}", r"(\1) / \2"),
        (r"\^\{([-+]?[\d.]++)\}", r"^\1"),
        (r"\\boxed\{([^{}]*+)\}", r"Answer: \1"),
        (r"\\(?:times|cdot)", "*"),
        (r"\\approx|≈", "="),
        (r"\\(?:left|right)|\\[][(),;!]|\$\$|\\(?=[%$])|(?<!`)`(?!`)", ""),
        (r"(?<![\w)])\*\*(?=\S)([^*\n]++)\*\*", r"\1"),  # bold, and not a power
        (r"(?<=\d) ?(?:per ?cent|pct|pc)\b", "%"),
        (r"(?im)^[# \t]*+((?:(?:final|the) )?(?:answer|program|formula))[ \t]*+$", r"\1:"),
        (r"(?m)^#### (?=[-$\d.,%]++$)", "Answer: "),
        (r"<answer>([^<]*+)</answer>", r"Answer: \1"),
    )
]
_STATED = re.compile(
    r"\banswer\b(?:[^\n:=.]{0,60}?\b(?:is|would be|will be)\b\s*+:?|\s*+[:=])\s*+(?=(.*))", re.I
)
_LABELLED = re.compile(
    r"\b(?:program|formula|expression)(?: is\b\s*+:?|\s*+[:=])\s*+(?=(.*))", re.I
)
_STEP = re.compile(rf"\b(?:{'|'.join(OPERATORS)})\(", re.I)
_BETWEEN_STEPS = re.compile(
    r"(?:[ \t]*+(?:=|->)[ \t]*+[-#\d.%]++)?[\s,;]*+"
    r"(?:(?:[-*]|\d+[.)]|step \d+:)\s++)?(?:#\d+\s*+[=:]\s*+)?",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|\n")
_VERDICT = re.compile(r"\W*+(yes|no|true|false)\s*+(?:[.,;:!(-]|$)", re.I)
_DECLINES = re.compile(
    r"\b(?:can ?not|can['\u2019]t|unable to|sorry|not (?:possible|enough|provided|given|available)"
    r"|(?:does|do) not (?:provide|contain|say|have|know)|insufficient)\b",
    re.I,
)


def read_reply(reply: str, prefers_program: bool = True) -> Attempt:
    """Where a reply both writes a program and states an answer, `prefers_program` chooses."""
    text = plain_text(reply)
    if (answer := read_answer(text)) is not None:
        return Attempt(answer=answer)
    stated = stated_part(text)
    written = _last_program(text) or _marked_formula(text)
    if written and (prefers_program or not stated):
        return Attempt(written)
    if stated and (attempt := _conclusion(stated, prefers_program, is_stated=True)):
        return attempt
    if written:
        return Attempt(written)
    fenced = _FENCE.findall(text)
    if fenced and (answer := read_answer(fenced[-1].strip())) is not None:
        return Attempt(answer=answer)
    prose = _FENCE.sub("\n", text).strip()
    if verdict := _VERDICT.match(prose):
        return Attempt(answer=read_answer(verdict[1]))
    last = _SENTENCE_END.split(prose)[-1]
    if _DECLINES.search(last) or _STEP.search(last):
        return Attempt()
    return _conclusion(last, prefers_program, is_stated=False) or Attempt()


def plain_text(reply: str) -> str:
    """Without a reasoning model's thoughts, and without markup but for code fences."""
    text = reply.rpartition("</think>")[2].partition("<think>")[0][-MAX_CHARACTERS:].strip()
    text = _from_json(text) or text
    # A model may run on and make up the next question, or begin by repeating ours.
    text = next(filter(_HAS_ANSWER.search, _NEXT_TURN.split(text)), text)
    for markup, plain in _PLAIN:
        text = markup.sub(plain, text)
    return text.strip()


def stated_part(text: str) -> str | None:
    """The rest of the sentence after the last `The answer is` or `Answer:`."""
    found = _STATED.findall(text)
    return _SENTENCE_END.split(found[-1])[0] if found else None


def written_formula(text: str) -> str:
    """Where a reply that should be one formula has it: fenced, labelled, or on the last line."""
    marked = _FENCE.findall(text) or _LABELLED.findall(text) or _STATED.findall(text) or [text]
    return str(marked[-1]).strip().rpartition("\n")[2].strip().removesuffix(".")


def _from_json(text: str) -> str | None:
    with suppress(ValueError, RecursionError):
        fields = json.loads((_FENCE.findall(text) or [text])[-1])
        if isinstance(fields, dict):
            names = ("program", "formula", "answer")
            return "\n".join(f"{own}: {fields[own]}" for own in names if own in fields)
    return None


def _last_program(text: str) -> Program:
    """The last run of steps, which may stand on lines of their own."""
    steps: list[str] = []
    end = 0
    while start := _STEP.search(text, end):
        if not _BETWEEN_STEPS.fullmatch(text, end, start.start()):
            steps = []
        if not (end := _closing(text, start.end())):
            return ()
        steps.append(text[start.start() : end])
    try:
        return parse_program(", ".join(steps).replace("$", ""))
    except ProgramError:
        return ()


def _closing(text: str, start: int) -> int:
    """The place after the bracket that closes the one before `start`; 0 if none does."""
    depth = 1
    for bracket in re.compile(r"[()]").finditer(text, start):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return bracket.end()
    return 0


def _marked_formula(text: str) -> Program:
    marked = [own.strip() for own in _FENCE.findall(text)[-1:] + _LABELLED.findall(text)[-1:]]
    return next(filter(None, (_formula(own) for own in marked if "\n" not in own)), ())


def _formula(text: str) -> Program:
    """The first formula in a chain such as `growth = (5 - 4) / 4 = 0.25`."""
    for side in re.split("[=:]", text.strip().removesuffix("."))[:10]:
        with suppress(ProgramError):
            return parse_formula(side)
    return ()


def _conclusion(sentence: str, prefers_program: bool, is_stated: bool) -> Attempt | None:
    result = sentence.rpartition("=")[2].strip()
    if is_stated and (answer := read_answer(result)) is not None and result == sentence.strip():
        return Attempt(answer=answer)
    if formula := _formula(sentence if prefers_program else result):
        return Attempt(formula)
    answer = _answer_in(result, is_first=is_stated or "=" in sentence)
    return None if answer is None else Attempt(answer=answer)


def _answer_in(text: str, is_first: bool) -> Answer | None:
    if (answer := read_answer(text)) is not None:
        return answer
    if verdict := _VERDICT.match(text):
        return read_answer(verdict[1])
    numbers = [own for own in find_numbers(text) if not _is_year(text, own)]
    if not numbers or _DECLINES.search(text):
        return None
    return read_answer(numbers[0 if is_first else -1].literal)


def _is_year(text: str, number: Number) -> bool:
    is_money = text[: number.start].rstrip().endswith("$")
    return looks_like_year(text[number.start : number.end]) and not is_money
