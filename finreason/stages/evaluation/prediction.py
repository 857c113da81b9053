"""Loads a FinQA model, and answers files of questions in the official submission format."""

import json
import logging
from collections import Counter
from pathlib import Path

from finreason.core.errors import InputError
from finreason.core.files import write_text
from finreason.core.outputs import checked_output
from finreason.registry.loading import load_predictor
from finreason.registry.models import find_model
from finreason.registry.solvers import SolverName, open_engine
from finreason.rules.programs.language import ProgramError, program_tokens
from finreason.rules.programs.solver import ProgramSolver, official_rows
from finreason.sources.finqa import read_questions
from finreason.sources.records import name_some

logger = logging.getLogger(__name__)


def predict_file(
    source: Path,
    out: Path,
    model: str | None = None,
    solver: SolverName = "float",
    trace: bool = False,
) -> int:
    """Write a program and its answer for each question, and return how many there were."""
    out = checked_output(out, [source, find_model(model, "finqa")])
    listed = read_questions(source)
    if repeated := [id_ for id_, count in Counter(id_ for id_, _ in listed).items() if count > 1]:
        raise InputError(
            f"{source} repeats ids: {name_some(repeated)}. Give each question its own."
        )
    questions = dict(listed)
    steps: list[str] = []
    engine = open_engine(solver, steps if trace else None)
    predictions = load_predictor(model).predict(list(questions.values()))
    records = []
    for (id_, question), prediction in zip(questions.items(), predictions, strict=True):
        try:
            answer = ProgramSolver(official_rows(question.page.table), engine).solve(
                prediction.program
            )
        except ProgramError as error:
            answer = None
            logger.warning("%s has no answer. %s", id_, error)
        record = {"id": id_, "predicted": program_tokens(prediction.program), "answer": answer}
        records.append(record | {"trace": steps.copy()} if trace else record)
        steps.clear()
    write_text(out, json.dumps(records, indent=1) + "\n")
    return len(records)
