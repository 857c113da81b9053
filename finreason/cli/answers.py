"""An answer, as `finreason ask` prints it."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from finreason.cli.console import results
from finreason.cli.report_options import amount

if TYPE_CHECKING:
    from finreason.ask.answer import Answer


def show_answer(answer: "Answer") -> None:
    given, unit = answer.answer, answer.unit or ""
    if given is None:
        results.print(f"No answer. {answer.reason}", soft_wrap=True)
    elif isinstance(given, dict):
        entries = _aligned((amount(own, unit), label) for label, own in given.items())
        results.print("\n".join(entries) or "none", style="bold", soft_wrap=True)
    else:
        results.print(amount(given, unit), style="bold", soft_wrap=True)
    if details := "\n".join(_details(answer)):
        results.print(details, soft_wrap=True)


def _details(answer: "Answer") -> Iterator[str]:
    named = [
        *(("Note", own) for own in answer.notes),
        ("Read as", answer.reading),
        ("Query", answer.query),
        ("Period", answer.period),
        ("Definition", answer.definition),
        ("Formula", answer.formula),
        ("Program", answer.program),
        ("Confidence", answer.confidence is not None and f"{answer.confidence:.0%}"),
    ]
    yield from (f"{name + ':':<12}{text}" for name, text in named if text)
    yield from _aligned(((f"{own.value:.15g}", own.source) for own in answer.operands), "  ")
    if answer.nearest:
        yield "The nearest figures, each with the --query that gets it:"
        for own in answer.nearest:
            where = ", ".join(filter(None, (own.period, own.source)))
            yield f"  {own.query}  {where}"


def _aligned(rows: Iterable[tuple[str, str]], indent: str = "") -> list[str]:
    rows = list(rows)
    width = max((len(figure) for figure, _ in rows), default=0)
    return [f"{indent}{figure:>{width}}  {text}" for figure, text in rows]
