"""Training labels, worked out from the gold program: most training rows name no gold facts."""

import numpy as np
from numpy.typing import NDArray

from finreason.core.example import Gold
from finreason.core.numbers import literal_value
from finreason.models.retriever.features import PageReading
from finreason.rules.programs.language import (
    CONSTANTS,
    TABLE_OPERATORS,
    operand_literal,
    parse_program,
    referenced_step,
)

Flags = NDArray[np.bool_]

_DISTINCTIVE_DIGITS = 3


def locate_operands(reading: PageReading, gold: Gold) -> dict[str, int]:
    """The mention that each of the gold program's numbers and row names most likely means."""
    places, table = reading.places, reading.question.page.table
    matches: dict[str, Flags] = {}
    for step in parse_program(gold.program):
        if step.operator in TABLE_OPERATORS:
            rows = [row for row, cells in enumerate(table) if cells and cells[0] == step.left]
            matches[step.left] = np.isin(places["row"], rows[-1:])
            continue
        for operand in (step.left, step.right):
            if operand not in CONSTANTS and referenced_step(operand) is None:
                matches[operand] = mentions_of(reading, operand)
    named = np.array([fact.key in gold.fact_keys for fact in reading.facts])
    fit = 3 * named[places["fact"]] + reading.feature("both_specific")
    fit += reading.feature("fact_specific") + 0.5 * reading.feature("year_asked")
    for match in matches.values():  # operands tend to share a fact or a column
        columns = places["column"][match]
        fit += np.isin(places["fact"], places["fact"][match])
        fit += 0.7 * np.isin(places["column"], columns[columns > 0])
    return {
        operand: int(np.argmax(np.where(match, fit, -np.inf)))
        for operand, match in matches.items()
        if match.any()
    }


def label(reading: PageReading, gold: Gold) -> tuple[Flags, Flags]:
    """Which mentions are operands, and which facts are evidence."""
    places = reading.places
    operands = np.zeros(len(places), bool)
    facts = np.array([fact.key in gold.fact_keys for fact in reading.facts])
    rows = {step.left for step in parse_program(gold.program) if step.operator in TABLE_OPERATORS}
    for operand, mention in locate_operands(reading, gold).items():
        operands[mention] = facts[places["fact"][mention]] = True
        if operand in rows:
            operands |= places["row"] == places["row"][mention]
        # A long number that stands twice is the same figure; a short one is a coincidence.
        elif len(operand.replace(".", "").strip("-0%")) >= _DISTINCTIVE_DIGITS:
            operands |= mentions_of(reading, operand)
    return operands, facts


def mentions_of(reading: PageReading, operand: str) -> Flags:
    value = literal_value(operand_literal(operand))
    found = [any(literal_value(own) == value for own in m.readings) for m in reading.mentions]
    return np.array(found, bool)
