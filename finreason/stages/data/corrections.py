"""Adds one correction of `ask` to a dataset of whole reports, to be trained on."""

import logging
from dataclasses import replace
from pathlib import Path

from finreason.ask.answer import Answer
from finreason.ask.finding.lessons import right_facts
from finreason.ask.marking import is_right
from finreason.ask.reasoner import Reasoner, checked_question
from finreason.core.errors import InputError
from finreason.core.example import SPLITS, Split
from finreason.core.numbers import DecimalMark
from finreason.core.report_example import PrintedCell, ReportAnswer, ReportDataset, ReportExample
from finreason.core.report_facts import Filing
from finreason.registry.filings import ReportFile, report_files
from finreason.sources.questions import QuestionError
from finreason.sources.report_questions import report_example
from finreason.stages.data.own_datasets import new_version
from finreason.stages.data.report_datasets import keep_dataset, keep_report
from finreason.warehouse.writer import record_run

logger = logging.getLogger(__name__)

CORRECTIONS = "corrections"


def add_correction(
    report: Path,
    question: str,
    answer: ReportAnswer | None,
    *,
    query: str | None = None,
    cell: PrintedCell | None = None,
    dataset: str = CORRECTIONS,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
) -> int:
    """How many questions the dataset now holds. It replaces one in the same words on this report.

    `answer` is in full, or None where declining is right. Raises InputError.
    """
    paths = report_files([report])
    if len(paths) > 1:
        raise InputError(f"{report} holds {len(paths)} reports. Name the one that has the answer.")
    checked_question(question)
    file = ReportFile(paths[0], decimal, encoding)
    # Two companies' reports may both be called 10-K.pdf.
    name = f"{file.content_hash[:8]}/{paths[0].name}"
    record = {"report": name, "question": " ".join(question.split()), "answer": answer}
    try:
        row = record | {"query": query, "cell": cell and cell._asdict()}
        example = report_example(row, Path(), decimal_comma=False)
    except QuestionError as error:
        raise InputError(f"The correction was not kept. {error}") from error
    if not right_facts(example, file.filing()) and cell:
        raise InputError(
            f"{paths[0].name} has no figure {cell.printed} in a row like {cell.label!r}. "
            "`finreason read` lists its figures."
        )
    _warn_of_scale(example, file.filing())
    if query:
        result = Reasoner.load().query(paths[0], query, decimal=decimal, encoding=encoding)
        example = _with_cell(example, result, file.filing())
    with (
        record_run("correct") as run,
        new_version(dataset, is_whole_reports=True, may_lose=True) as version,
    ):
        asked = replace(example.question, decimal=decimal, encoding=encoding)
        example = replace(example, question=asked).about(keep_report(dataset, paths[0]))
        earlier = version.earlier if isinstance(version.earlier, ReportDataset) else None
        kept = keep_dataset(dataset, _with(example, earlier))
        run.describe(dataset=dataset, data_hash=kept.content_hash)
    return sum(map(len, kept.splits.values()))


def _warn_of_scale(example: ReportExample, filing: Filing) -> None:
    """People copy a figure as it is printed, without its millions or its percent sign."""
    answer = example.answer
    if not isinstance(answer, float) or right_facts(replace(example, cell=None), filing):
        return
    for scale in (1e3, 1e6, 1e9, 0.01):
        if printed := right_facts(replace(example, answer=answer * scale, cell=None), filing):
            logger.warning(
                "Kept as %.15g, but %r is %.15g in full. If you meant that, correct it again.",
                *(answer, printed[0].label, printed[0].value),
            )
            return


def _with_cell(example: ReportExample, result: Answer, filing: Filing) -> ReportExample:
    """The query must give the answer. If it takes one figure, that is the cell."""
    if not is_right(result.value, example):
        given = result.reason or f"It gives {result.value}."
        raise InputError(f"The query does not give the answer, so nothing was kept. {given}")
    places = [own.fact for own in result.operands]
    if example.cell or len(places) != 1 or places[0] is None:
        return example
    fact = filing.facts[places[0]]
    return replace(example, cell=PrintedCell(fact.label, fact.printed))


def _with(new: ReportExample, earlier: ReportDataset | None) -> dict[Split, list[ReportExample]]:
    """A question that is there already keeps its id and its split."""

    def key(example: ReportExample) -> tuple[Path, str]:
        return example.question.report.parent, example.question.text.casefold()

    splits = {split: list(earlier.splits[split] if earlier else ()) for split in SPLITS}
    for examples in splits.values():
        for place, own in enumerate(examples):
            if key(own) == key(new):
                examples[place] = replace(new, id=own.id, page_id=own.page_id, kind=own.kind)
                return splits
    splits["train"].append(new)
    return splits
