"""Answers a file of questions, and keeps the answers in the warehouse."""

import json
from dataclasses import asdict
from pathlib import Path

from finreason.ask.answer import Answer
from finreason.ask.reasoner import Reasoner
from finreason.core.context import show_progress
from finreason.core.errors import InputError
from finreason.registry.models import models_behind_ask
from finreason.sources.records import read_records, report_name, report_path
from finreason.warehouse.writer import Run


def answer_questions(run: Run, questions_file: Path, model: str | None = None) -> list[Answer]:
    """Add a row to `answers` for each question. An unreadable report becomes its `reason`."""
    questions = read_questions(questions_file)
    reasoner = Reasoner.load(model)
    run.describe(model_id=reasoner.model_id, config={"questions": str(questions_file)})
    answers = {}
    by_report = sorted(set(questions))  # so that each report is read once
    for done, (report, question) in enumerate(by_report, 1):
        try:
            answer = reasoner.ask(report_path(questions_file.parent, report), question)
        except InputError as error:
            answer = Answer(reason=str(error))
        answers[report, question] = answer
        show_progress("Answering", done, len(by_report))
    shared = {"model_id": reasoner.model_id, "models": models_behind_ask(finqa=reasoner.model_id)}
    run.add("answers", (shared | _row(*asked, answers[asked]) for asked in questions))
    return [answers[asked] for asked in questions]


def read_questions(path: Path) -> list[tuple[str, str]]:
    questions = []
    for number, record in enumerate(read_records(path, ["question"]), 1):
        fields = record if isinstance(record, dict) else {}
        report, question = report_name(fields), fields.get("question")
        if not (report and isinstance(question, str) and question):
            raise InputError(f"{path}: record {number} needs both a `report` and a `question`.")
        questions.append((report, question))
    if not questions:
        raise InputError(f"{path} holds no questions.")
    return questions


def _row(report: str, question: str, answer: Answer) -> dict[str, object]:
    fields = asdict(answer)
    del fields["nearest"]
    return fields | {
        "report": report,
        "question": question,
        "answer": _text(answer.answer),
        "value": _text(answer.value),
        "notes": "\n".join(answer.notes) or None,
        "operands": json.dumps(fields["operands"], ensure_ascii=False),
    }


def _text(given: float | str | dict[str, float] | None) -> str | None:
    if isinstance(given, dict):
        return json.dumps(given, ensure_ascii=False)
    return None if given is None else str(given)
