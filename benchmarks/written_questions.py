"""The 1,500 questions of `written_questions.jsonl`, which `ranker_folds.py --written` trains on.

They are on FinQA's training pages, model-written and model-labelled, many of three or more steps.
"""

from dataclasses import replace
from pathlib import Path

from finreason.core.example import Example, Gold, Question
from finreason.core.files import content_hash
from finreason.rules.programs.grounding import PageContents
from finreason.rules.programs.scorer import gold_program, label_fault
from finreason.sources.records import read_json


def with_written_questions(finqa):
    """Each must execute to its answer, from numbers that are on its page."""
    pages = {own.page_id: own.question.page for own in finqa.splits["train"]}
    rows = read_json(Path(__file__).with_suffix(".jsonl"))
    written = [
        Example(
            f"written-{number}",
            row["filename"],
            Question(row["question"], pages[row["filename"]]),
            Gold(row["program"], row["exe_ans"]),
        )
        for number, row in enumerate(rows)
    ]
    sound = [
        own
        for own in written
        if not label_fault(own)
        and not PageContents(own.question.page).lacks(gold_program(own), own.question.text)
    ]
    long = sum(len(gold_program(own)) > 2 for own in sound)
    print(f"{len(sound)} of {len(written)} are sound, {long} with 3 or more steps", flush=True)
    splits = {**finqa.splits, "train": (*finqa.splits["train"], *sound)}
    return replace(finqa, content_hash=content_hash(finqa.content_hash, rows), splits=splits)
