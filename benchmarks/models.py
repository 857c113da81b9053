"""RMMANR's speed beside its encoder's, and the retriever's: python benchmarks/models.py FINQA"""

import argparse
import time
from pathlib import Path

import torch

from finreason.core.example import Dataset
from finreason.models.profiles import quick
from finreason.models.retriever.model import train_retriever
from finreason.models.rmmanr.course import ProgramCourse, starting_writer
from finreason.models.rmmanr.encoder import new_encoder, prepare_for_training
from finreason.warehouse.sources.finqa import read_examples

TRAINING_QUESTIONS, BATCHES, PADDED_BATCHES = 640, 12, 2


def seconds(work, items):
    work(items[0])
    started = time.perf_counter()
    for item in items:
        work(item)
    return (time.perf_counter() - started) / len(items)


def padded_to_512(batch):
    extra, pad = 512 - batch["token_ids"].shape[1], torch.nn.functional.pad
    return batch | {
        "token_ids": pad(batch["token_ids"], (0, extra), value=-1),
        "token_features": pad(batch["token_features"], (0, 0, 0, extra)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("finqa", type=Path, help="a folder holding FinQA's train and dev files")
    folder = parser.parse_args().finqa
    train, dev = (read_examples(next(folder.glob(f"{name}.json*"))) for name in ("train", "dev"))
    train, recipe = tuple(train[:TRAINING_QUESTIONS]), quick()
    retriever, evidence = train_retriever(train, recipe.retriever)
    started = time.perf_counter()
    retriever.retrieve([example.question for example in dev])
    rate = len(dev) / (time.perf_counter() - started)
    print(f"Retrieval: {rate:.0f} questions a second (target: 200)")

    config = recipe.rmmanr.model_copy(update={"encoder_layers": 6})
    writer = starting_writer(config, Dataset("finqa", "", {"train": train}), 0, None)
    course = ProgramCourse(writer, list(zip(train, evidence, strict=True)), [], 16, 0)
    network, encoder = writer.network, new_encoder(config, [])[0]
    prepare_for_training(encoder, config)
    batches = list(map(course.collate, course.plan_epoch(network, 0)[:BATCHES]))

    def bare(batch):
        return encoder(batch["token_ids"].clamp(min=0), batch["token_ids"] >= 0)[0]

    def step(batch):
        network(**batch).backward()

    network.train()
    encoder.train()
    own = seconds(step, batches)
    ratio = own / seconds(lambda batch: bare(batch).sum().backward(), batches)
    print(f"A training step: {ratio:.2f} times the bare encoder's (target: at most 1.35)")
    ratio = seconds(step, list(map(padded_to_512, batches[:PADDED_BATCHES]))) / own
    print(f"Training: {ratio:.1f} times faster than padded to 512 (target: at least 4)")
    network.eval()
    encoder.eval()
    with torch.inference_mode():
        ratio = seconds(lambda b: network.write(network.encode(b)), batches) / seconds(
            bare, batches
        )
    print(f"Prediction: {ratio:.2f} times the bare encoder's forward pass (target: at most 1.5)")


if __name__ == "__main__":
    main()
