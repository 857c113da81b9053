"""What a model says about one question."""

from dataclasses import dataclass

from finreason.core.page import Quantity
from finreason.rules.programs.language import Program


@dataclass(frozen=True)
class PageOperand:
    """An operand that was read off the page or the question: one number, or a row's numbers."""

    text: str  # as the program writes it
    quantities: tuple[Quantity, ...]


@dataclass(frozen=True)
class Prediction:
    program: Program
    confidence: float  # the probability that the answer is right, calibrated on dev
    operands: tuple[PageOperand, ...] = ()  # in the program's order, without constants and `#n`
    ranked_facts: tuple[str, ...] = ()  # the retriever's best fact keys, best first
    evidence: tuple[str, ...] = ()  # keys of the facts that the model read
    truncated: tuple[str, ...] = ()  # keys of the facts chosen for it that did not fit whole
