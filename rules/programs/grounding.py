"""Ties a program that a person wrote to a page: which page it is about, and in whose spelling."""

import re
from collections.abc import Iterable

from finreason.core.example import Question
from finreason.core.numbers import literal_value
from finreason.core.page import QUESTION_KEY, Page, Quantity, text_fact
from finreason.rules.programs.language import (
    CONSTANTS,
    TABLE_OPERATORS,
    Program,
    Step,
    operand_literal,
    referenced_step,
)

_CONSTANT_OF = {float(operand_literal(name)): name for name in CONSTANTS}
_PLACES = 12  # 5.7% is not exactly 0.057 in floats
_WORD = re.compile(r"\w+")


def question_quantities(question: Question) -> list[Quantity]:
    """Every number that a program may use, the question's own first."""
    facts = (text_fact(QUESTION_KEY, question.text), *question.page.facts)
    return [quantity for fact in facts for quantity in fact.quantities]


def read_operands(program: Program) -> set[str]:
    """The numbers and row names that must be read off a page: not constants, nor `#n`."""
    names = {step.left for step in program if step.operator in TABLE_OPERATORS}
    numbers = (
        name for step in program if step.operator not in TABLE_OPERATORS for name in step[1:]
    )
    return names | {n for n in numbers if referenced_step(n) is None and n not in CONSTANTS}


class PageContents:
    """What a page offers a program, gathered once for all the questions about it."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._sizes = _sizes(quantity for fact in page.facts for quantity in fact.quantities)
        if any("%" in cell for cell in _headings(page)):
            self._sizes |= {round(size / 100, _PLACES) for size in self._sizes}
        self._labels = {row[0] for row in page.table if row}
        self._words = {word for fact in page.facts for word in _WORD.findall(fact.text.lower())}

    def lacks(self, program: Program, text: str) -> set[str]:
        """What the program reads that is neither on the page nor in the question's text."""
        asked = _sizes(text_fact(QUESTION_KEY, text).quantities)
        sizes = {name: _value(name.lstrip("-")) for name in read_operands(program) - self._labels}
        return {
            name for name, size in sizes.items() if size not in self._sizes and size not in asked
        }

    def fit(self, program: Program, text: str) -> tuple[int, int]:
        """Higher for a page with more of the operands, then with more of the question's words."""
        shared_words = self._words.intersection(_WORD.findall(text.lower()))
        return -len(self.lacks(program, text)), len(shared_words)


def respell(program: Program, question: Question) -> Program:
    """The same program as a model would write it: the page's digits, and `const_100` for 100."""
    quantities = question_quantities(question)
    printed = {_value(q.number.literal): q.number for q in reversed(quantities)}
    in_cells = {q.number.literal for q in quantities if q.is_cell and not q.is_date}

    # Where a heading holds the `%`, its cells are bare, and a program of such cells alone can be.
    bare = {name: _value(name.removesuffix("%")) for name in read_operands(program)}
    percents = {name for name in bare if name.endswith("%") and _value(name) not in printed}
    is_linear = all(
        step.operator in ("add", "subtract") or step.right not in percents for step in program
    )
    can_be_bare = (
        is_linear
        and all(bare[name] in printed for name in percents)
        and bare.keys() - percents <= {*map(str, range(10))}
    )

    def spelling(operand: str) -> str:
        value = bare[operand] if can_be_bare and operand in percents else _value(operand)
        if value in _CONSTANT_OF and operand.lstrip("-").isdigit() and operand not in in_cells:
            return _CONSTANT_OF[value]
        return printed[value].literal if value is not None and value in printed else operand

    return tuple(
        step
        if step.operator in TABLE_OPERATORS
        else Step(step.operator, spelling(step.left), spelling(step.right))
        for step in program
    )


def _headings(page: Page) -> list[str]:
    return [*(page.table[0] if page.table else ()), *(row[0] for row in page.table if row)]


def _sizes(quantities: Iterable[Quantity]) -> set[float]:
    """A loss may be written without its sign, and 8% as 8 or as 0.08."""
    numbers = [quantity.number for quantity in quantities]
    return {float(n.bare) for n in numbers} | {round(abs(n.value), _PLACES) for n in numbers}


def _value(operand: str) -> float | None:
    try:
        return round(literal_value(operand), _PLACES)
    except ValueError:
        return None
