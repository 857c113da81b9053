"""RMMANR's speed beside its encoder's, and the retriever's: python benchmarks/models.py FINQA"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import torch

from finreason.core.context import run_context
from finreason.core.example import Dataset
from finreason.core.garbage import collect_garbage_rarely
from finreason.models.profiles import quick
from finreason.models.retriever.training import train_retriever
from finreason.models.rmmanr.batches import collate_inputs
from finreason.models.rmmanr.encoder import new_encoder, prepare_for_training
from finreason.models.rmmanr.objective import ProgramObjective, starting_writer
from finreason.models.training.loop import train
from finreason.rules.programs.solver import official_rows
from finreason.sources.finqa import read_examples

TRAINING_QUESTIONS, EPOCHS, BATCHES, PADDED_BATCHES = 320, 5, 12, 4


def ratio(work, reference, items):
    """They take turns, so that a change in the machine's speed falls on both."""
    totals = [0, 0]
    for turn, item in enumerate([items[0], *items]):
        for which, function in enumerate((work, reference)):
            started = time.perf_counter()
            function(item)
            totals[which] += (time.perf_counter() - started) * (turn > 0)
    return totals[0] / totals[1]


def padded_to_512(batch):
    extra, pad = 512 - batch["token_ids"].shape[1], torch.nn.functional.pad
    return batch | {
        "token_ids": pad(batch["token_ids"], (0, extra), value=-1),
        "token_features": pad(batch["token_features"], (0, 0, 0, extra)),
    }


def bare(encoder, batch):
    return encoder(batch["token_ids"].clamp(min=0), batch["token_ids"] >= 0)[0]


def time_retrieval(retriever, examples):
    started = time.perf_counter()
    evidence = retriever.retrieve([example.question for example in examples])
    rate = len(examples) / (time.perf_counter() - started)
    print(f"Retrieval, from unread pages: {rate:.0f} questions a second")
    return evidence


def train_and_watch_memory(network, objective):
    sizes = {}

    def watch(activity, done, total):
        epoch = min(done * EPOCHS // total, EPOCHS - 1)
        sizes[epoch] = max(sizes.get(epoch, 0), psutil.Process().memory_info().rss)

    config = quick().training.model_copy(update={"epochs": EPOCHS})
    with TemporaryDirectory() as folder, run_context(progress=watch, device="cpu"):
        train(network, objective, config, seed=0, state_folder=Path(folder), activity="")
    peaks = ", ".join(f"{size / 1e9:.2f}" for size in sizes.values())
    print(f"Peak memory in each epoch: {peaks} GB")


def time_training(network, encoder, objective):
    def step(batch):
        network(**batch).backward()

    network.train()
    encoder.train()
    batches = list(map(objective.collate, objective.plan_epoch(network, 0)))
    slower = ratio(step, lambda batch: bare(encoder, batch).sum().backward(), batches[:BATCHES])
    print(f"A training step: {slower:.2f} times the bare encoder's")
    by_length = sorted(batches, key=lambda batch: batch["token_ids"].shape[1])
    spread = by_length[len(batches) // (2 * PADDED_BATCHES) :: len(batches) // PADDED_BATCHES]
    faster = ratio(lambda batch: step(padded_to_512(batch)), step, spread)
    print(f"Training: {faster:.1f} times faster than padded to 512")


@torch.inference_mode()
def time_prediction(writer, encoder, evidence):
    def inputs_of(chunk):
        return [
            writer.inputs.build(own, official_rows(own.reading.question.page.table))
            for own in chunk
        ]

    writer.network.eval()
    encoder.eval()
    by_length = sorted(evidence[: 32 * BATCHES], key=lambda own: len(inputs_of([own])[0].token_ids))
    chunks = [by_length[start : start + 32] for start in range(0, len(by_length), 32)]
    slower = ratio(
        lambda item: writer.write(inputs_of(item[0])),
        lambda item: bare(encoder, item[1]),
        [(chunk, collate_inputs(inputs_of(chunk))) for chunk in chunks],
    )
    print(f"Prediction: {slower:.2f} times the bare encoder's forward pass")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("finqa", type=Path, help="a folder holding FinQA's train and dev files")
    folder = parser.parse_args().finqa
    collect_garbage_rarely()
    training_set, dev = (
        read_examples(next(folder.glob(f"{name}.json*"))) for name in ("train", "dev")
    )
    training_set = tuple(training_set[:TRAINING_QUESTIONS])
    retriever, evidence = train_retriever(training_set, quick().retriever)
    dev_evidence = time_retrieval(retriever, dev)

    config = quick().rmmanr.model_copy(update={"encoder_layers": 6})
    writer = starting_writer(config, Dataset("finqa", "", {"train": training_set}), 0, None)
    retrieved = list(zip(training_set, evidence, strict=True))
    objective = ProgramObjective(
        writer, retrieved, list(zip(dev, dev_evidence[:32], strict=False)), 16, 0
    )
    encoder = new_encoder(config, [])[0]
    prepare_for_training(encoder, config)
    train_and_watch_memory(writer.network, objective)
    time_training(writer.network, encoder, objective)
    time_prediction(writer, encoder, dev_evidence)


if __name__ == "__main__":
    main()
