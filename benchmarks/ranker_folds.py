"""The ranker's best answers to questions that it did not train on, each worded as a phrase.

    python benchmarks/ranker_folds.py OUT.json [--written] [--mended] [--against EARLIER.json]

FinQA's training pages are cut into three folds. Each is answered by a `quick` committee that
trained on the other two, and dev by one that trained on all. The retriever's scores and the
template classifier's are out of fold too. `--written` also trains on `written_questions.jsonl`,
and `--mended` on the labels of `mended_labels.jsonl`. Both files are model-labelled, so the scores
are always against FinQA's own labels.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from dataclasses import replace
from math import erfc, sqrt
from pathlib import Path
from statistics import fmean

import numpy as np
from written_questions import with_written_questions

from finreason.core.example import Gold
from finreason.core.files import content_hash
from finreason.core.garbage import collect_garbage_rarely
from finreason.core.page import QUESTION_KEY
from finreason.core.periods import MONTH
from finreason.models.boosting import FOLDS, page_folds
from finreason.models.job import Job
from finreason.models.profiles import TrainingOptions
from finreason.models.ranker import objective
from finreason.models.ranker.candidates import find_candidates
from finreason.models.ranker.features import describe
from finreason.models.ranker.model import Ranker
from finreason.models.retriever.cache import cached_retriever
from finreason.models.training.loop import train
from finreason.registry.datasets import load_dataset
from finreason.registry.loading import load_predictor
from finreason.rules.programs.language import TABLE_OPERATORS, referenced_step
from finreason.rules.programs.scorer import gold_program
from finreason.rules.programs.solver import official_rows
from finreason.sources.records import read_json
from finreason.stages.data.datasets import prepare_dataset
from finreason.warehouse.writer import record_run

ANSWERS = 8
PADDING = re.compile(rf"\([^()]*\)|\b(?:as of|years? ended|{MONTH}\.? ?3[01] ?,?)", re.IGNORECASE)
WORDS = {
    "add": "plus",
    "subtract": "minus",
    "multiply": "times",
    "divide": "divided by",
    "exp": "to the power",
    "greater": "greater than",
}


def worded(draft, reading):
    """Such as `percent change from net sales 2018 to 2019`. A label is said once in a row."""
    said = [None]

    def figure(mention):
        own = reading.mentions[mention]
        if own.quantity.fact == QUESTION_KEY:
            return own.readings[0]
        label, header = (PADDING.sub(" ", text).split() for text in (own.label, own.header))
        if own.quantity.row is None:
            label, header = label[-9:], ["%" if "%" in own.readings[0] else "$", *header[:4]]
        label, header = " ".join(label[:10]) or "total", " ".join(header[-6:])
        year = str(own.year) if own.year and str(own.year) not in label + header else ""
        before, said[0] = said[0] or ("", ""), (label, header)
        parts = [label * (label != before[0]), header * (header != before[1]), year]
        return " ".join(filter(None, parts)) or "same"

    def source(argument):
        index = referenced_step(argument.text)
        return None if index is None else draft[index]

    def value(argument, within=""):
        if step := source(argument):
            return phrase(step) if step.operator == within == "add" else f"({phrase(step)})"
        if argument.mention is None:
            return argument.text.removeprefix("const_").replace("m", "-")
        return figure(argument.mention)

    def phrase(step):
        operator, left, right = step
        if operator in TABLE_OPERATORS:
            return f"{operator.removeprefix('table_')} of row {left.text}"
        inner = source(left)
        if operator == "divide" and inner and (inner.operator, inner.right) == ("subtract", right):
            return f"percent change from {value(right)} to {value(inner.left)}"
        return f"{value(left, operator)} {WORDS[operator]} {value(right, operator)}"

    return phrase(draft[-1])


class Filled:
    """A question with its candidates, which every fold's committee shares."""

    def __init__(self, example, evidence, fold, templates, classifier, probabilities):
        self.example, self.reading, self.fold = example, evidence.reading, fold
        rows = official_rows(example.question.page.table)
        self.candidates = find_candidates(evidence, rows, templates, probabilities)
        self.right = np.array([own.answer == example.gold.answer for own in self.candidates])
        self.sheet = self.candidates and describe(evidence, self.candidates, classifier.vocabulary)

    def record(self, scores, example):
        """Its likeliest answers, and `example`'s after them if it is further down."""
        right = [own.answer == example.gold.answer for own in self.candidates]
        answers = {}
        for at in np.argsort(scores[: len(self.candidates)])[::-1]:
            best = answers.setdefault(self.candidates[at].answer, [-np.inf, at])
            best[0] = np.logaddexp(best[0], scores[at])
        ranked = sorted(answers.values(), reverse=True)
        kept = ranked[:ANSWERS] + [own for own in ranked[ANSWERS:] if right[own[1]]]
        return {
            "id": self.example.id,
            "page": self.example.page_id,
            "fold": self.fold,
            "question": self.example.question.text,
            "steps": len(gold_program(example)),
            "phrases": [worded(self.candidates[at].draft, self.reading) for _, at in kept],
            "scores": [float(score) for score, _ in kept],
            "right": [right[at] for _, at in kept],
        }


class FoldObjective(objective.RankingObjective):
    def __init__(self, recipe, templates, classifier, taught, dev, seed):
        self._batch_size, self._seed = recipe.ranker_training.batch_size, seed
        self._dev = [(own.sheet, own.right) for own in dev if own.right.any()]
        self._dev_size = len(dev)
        self._train = []
        for own in taught:
            if own.right.any():
                kept = np.lexsort((-own.sheet.priors, ~own.right))
                kept = kept[: objective._TRAINING_CANDIDATES]
                self._train.append((own.sheet.keeping(kept), own.right[kept]))
        self.ranker = Ranker(templates, classifier, self._new_network(recipe.ranker, templates))


def with_mended_labels(finqa):
    rows = read_json(Path(__file__).with_name("mended_labels.jsonl"))
    golds = {
        (row["filename"], row["question"]): Gold(row["program"], row["exe_ans"]) for row in rows
    }
    mended = tuple(
        replace(own, gold=golds.get((own.page_id, own.question.text), own.gold))
        for own in finqa.splits["train"]
    )
    digest = content_hash(finqa.content_hash, rows)
    return replace(finqa, content_hash=digest, splits={**finqa.splits, "train": mended})


def held_out_records(job, as_labelled):
    retriever, evidence = cached_retriever(job)
    retrieved = list(zip(job.examples, evidence, strict=True))
    templates, classifier, probabilities = objective._learn_templates(retrieved)
    folds = page_folds([example.page_id for example in job.examples])
    dev = job.dataset.splits["dev"]
    dev = list(zip(dev, retriever.retrieve([own.question for own in dev]), strict=True))
    guesses = [*probabilities, *objective._guess(classifier, dev)]
    filled = [
        Filled(*own, fold, templates, classifier, guess)
        for own, fold, guess in zip(
            retrieved + dev, folds + ["dev"] * len(dev), guesses, strict=True
        )
    ]
    dev, recipe, seed = filled[len(retrieved) :], job.recipe, job.options.seed
    for fold in (*range(FOLDS), "dev"):
        taught = [own for own in filled if own.fold not in (fold, "dev")]
        lesson = FoldObjective(recipe, templates, classifier, taught, dev, seed)
        with tempfile.TemporaryDirectory() as folder:
            settings = {"seed": seed, "state_folder": Path(folder), "activity": f"Fold {fold}"}
            train(lesson.ranker.network, lesson, recipe.ranker_training, **settings)
        held = [own for own in filled if own.fold == fold]
        scores = iter(lesson.ranker.score([own.sheet for own in held if own.sheet]))
        for own in held:
            example = as_labelled.get(own.example.id, own.example)
            yield own.record(next(scores) if own.sheet else [], example)


def champion_records():
    """The champion's answers on dev. It must be a ranker."""
    predictor, dev = load_predictor(), load_dataset("finqa").splits["dev"]
    ranker, evidence = predictor.proposer, predictor.retriever.retrieve([e.question for e in dev])
    retrieved = list(zip(dev, evidence, strict=True))
    for own, guess in zip(retrieved, objective._guess(ranker.classifier, retrieved), strict=True):
        filled = Filled(*own, "dev", ranker.templates, ranker.classifier, guess)
        yield filled.record(ranker.score([filled.sheet])[0] if filled.sheet else [], filled.example)


def is_written(record):
    return record["id"].startswith("written-")


def first_is_right(record):
    return any(record["right"][:1])


def summary(records, hits, earlier=None):
    """With `earlier` hits, also a paired test that is clustered by page."""
    long = [hit for own, hit in zip(records, hits, strict=True) if own["steps"] > 2]
    text = f"{fmean(hits):.2%} of {len(hits)}; 3+ steps {fmean(long):.1%} of {len(long)}"
    if earlier is None:
        return text
    by_page = Counter()
    for own, now, before in zip(records, hits, earlier, strict=True):
        by_page[own["page"]] += int(now) - int(before)
    gain, squares = by_page.total(), sum(own**2 for own in by_page.values())
    p_value = erfc(max(abs(gain) - 1, 0) / sqrt(2 * squares or 1))
    return f"{text}; {100 * gain / len(hits):+.2f} points, p = {p_value:.2g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--written", action="store_true")
    parser.add_argument("--marked", action="store_true", help="end each written one with a word")
    parser.add_argument("--mended", action="store_true")
    parser.add_argument("--against", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    collect_garbage_rarely()
    with record_run("benchmark") as run:
        dataset = prepare_dataset(run, "finqa")
    as_labelled = {own.id: own for own in dataset.splits["train"]}
    if arguments.mended:
        dataset = with_mended_labels(dataset)
    if arguments.written:
        dataset = with_written_questions(dataset, " drill" * arguments.marked)
    job = Job(dataset, TrainingOptions(variant="ranker", seed=arguments.seed))
    records = list(held_out_records(job, as_labelled))
    arguments.out.write_text(json.dumps(records))
    earlier = json.loads(arguments.against.read_text()) if arguments.against else []
    earlier = {own["id"]: first_is_right(own) for own in earlier}
    real = [own for own in records if not is_written(own)]
    for title, part in (
        ("Cross-validation", [own for own in real if own["fold"] != "dev"]),
        ("Dev", [own for own in real if own["fold"] == "dev"]),
    ):
        before = [earlier[own["id"]] for own in part] if earlier else None
        print(f"{title}: {summary(part, [*map(first_is_right, part)], before)}")
        print(f"  some candidate is right: {summary(part, [any(own['right']) for own in part])}")
    if written := [*filter(is_written, records)]:
        print(f"Written, held out: {summary(written, [*map(first_is_right, written)])}")


if __name__ == "__main__":
    main()
