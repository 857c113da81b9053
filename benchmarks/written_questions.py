"""What new questions on FinQA's training pages gain: python benchmarks/written_questions.py

`written_questions.jsonl` has 1,500, model-written and model-labelled, many of three or more steps.
A system is trained with and without them, and scored on FinQA's dev split. `ranker_folds.py`
cross-validates the ranker with them.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from finreason.core.example import Example, Gold, Question
from finreason.core.files import content_hash
from finreason.core.garbage import collect_garbage_rarely
from finreason.models.job import Job
from finreason.models.profiles import TrainingOptions
from finreason.registry.loading import load_checkpoint
from finreason.rules.programs.grounding import PageContents
from finreason.rules.programs.scorer import gold_program, is_correct, label_fault
from finreason.sources.records import read_json
from finreason.stages.data.datasets import prepare_dataset
from finreason.warehouse.writer import record_run


def with_written_questions(finqa, mark=""):
    """Each must execute to its answer, from numbers that are on its page. `mark` ends each."""
    pages = {own.page_id: own.question.page for own in finqa.splits["train"]}
    rows = read_json(Path(__file__).with_suffix(".jsonl"))
    written = [
        Example(
            f"written-{number}",
            row["filename"],
            Question(row["question"] + mark, pages[row["filename"]]),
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
    digest = content_hash(finqa.content_hash, rows, *filter(None, [mark]))
    return replace(finqa, content_hash=digest, splits=splits)


def score(dataset, options):
    job, dev = Job(dataset, options), dataset.splits["dev"]
    job.run()
    predictions = load_checkpoint(job.folder).predict([own.question for own in dev])
    right = [is_correct(p.program, own) for p, own in zip(predictions, dev, strict=True)]
    long = [hit for hit, own in zip(right, dev, strict=True) if len(gold_program(own)) > 2]
    return f"{fmean(right):.1%}; with 3 or more steps, {fmean(long):.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variant", default="rmmanr")
    parser.add_argument("--profile", default="quick")
    parser.add_argument("--seed", type=int, default=0)
    options = TrainingOptions(**vars(parser.parse_args()))
    collect_garbage_rarely()
    with record_run("benchmark") as run:
        finqa = prepare_dataset(run, "finqa")
    for title, dataset in (("FinQA", finqa), ("With them", with_written_questions(finqa))):
        print(f"{title}: {score(dataset, options)}", flush=True)


if __name__ == "__main__":
    main()
