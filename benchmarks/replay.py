"""What fine-tuning gains and forgets: python benchmarks/replay.py TATQA_DEV.json FINQA BASE

A model that knows FinQA alone is fine-tuned on 300 of TAT-QA's arithmetic questions, with and
without FinQA's training questions mixed in. It is scored on the questions about TAT-QA's other
tables, and on FinQA's dev split.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from statistics import fmean

from tatqa_reports import load_contexts, save_markdown

from finreason.models.checkpoint import read_manifest
from finreason.models.profiles import TrainingOptions
from finreason.registry.models import find_model
from finreason.stages.data.datasets import prepare_dataset
from finreason.stages.data.own_datasets import add_dataset
from finreason.stages.evaluation.models import evaluate_model
from finreason.stages.training.questions import train_model
from finreason.warehouse.writer import record_run

TRAINING_QUESTIONS = 300


def write_questions(contexts, folder):
    rows = []
    for number, context in enumerate(contexts):
        save_markdown(context, folder / f"{number}.md")
        place = {"report": f"{number}.md"}
        place["split"] = "train" if len(rows) < TRAINING_QUESTIONS else "dev"
        if number >= len(contexts) - 3:  # no split may be empty
            place["split"] = "test"
        rows += [
            place | {"id": own["uid"], "question": own["question"], "formula": own["derivation"]}
            for own in context["questions"]
            if own["answer_type"] == "arithmetic"
        ]
    (folder / "questions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder / "questions.jsonl"


def stage(action, *arguments):
    with record_run("benchmark") as run:
        return action(run, *arguments)


def main(arguments, folder):
    own = stage(add_dataset, "tables", write_questions(load_contexts(arguments.tatqa), folder))
    datasets = own, stage(prepare_dataset, "finqa", arguments.finqa)
    print({split: len(examples) for split, examples in own.splits.items()}, flush=True)
    base = arguments.base
    system = read_manifest(find_model(base, "finqa")).system
    for dataset in datasets:
        accuracy = stage(evaluate_model, base, dataset)["dev"]
        print(f"{base}: {accuracy:.1%} on {dataset.name} dev", flush=True)
    for replay in arguments.replay:
        accuracies = {dataset.name: [] for dataset in datasets}
        for seed in arguments.seeds:
            options = TrainingOptions(variant=system, replay=replay, seed=seed, start_from=base)
            model = stage(train_model, own, options)
            for dataset in datasets:
                accuracies[dataset.name].append(stage(evaluate_model, model, dataset)["dev"])
        for name, found in accuracies.items():
            each = ", ".join(f"{accuracy:.1%}" for accuracy in found)
            print(f"--replay {replay:g}: {fmean(found):.1%} on {name} dev ({each})", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tatqa", help="TAT-QA's dev.json")
    parser.add_argument("finqa", help="a folder with FinQA")
    parser.add_argument("base", help="the folder of a checkpoint that was trained on FinQA alone")
    parser.add_argument("--replay", type=float, nargs="+", default=[0, 2, 8])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--home", help="keep the models and results there")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ["FINREASON_HOME"] = given.home or name
        main(given, Path(name))
