"""Terms that a question defines for itself, and then uses: `DIO is ... CCC = DIO + DSO - DPO`."""

from finreason.ask.reading.drafts import Draft, Weights
from finreason.ask.reading.layout import Layout
from finreason.ask.reading.terms import Terms


def with_definitions(layout: Layout, operands: list[int], terms: Terms, weights: Weights) -> tuple[list[int], dict[int, Draft]]:
    return operands, {}
