"""What each seeded family learns under the smoke profile, for comparing two checkouts.

    diff <(PYTHONPATH=OLD python benchmarks/seeded_models.py) <(python benchmarks/seeded_models.py)

A change that is meant to leave training as it is must leave this output as it is.
"""

import os
import tempfile
from pathlib import Path

from finreason.core.files import content_hash
from finreason.models.checkpoint import Manifest
from finreason.models.families import family_of
from finreason.models.job import Job
from finreason.models.metarule.config import metarule_recipe
from finreason.models.metarule.storage import rewriter, weights_hash
from finreason.models.profiles import TrainingOptions
from finreason.rules.arithmetic.records import rule_records
from finreason.rules.questions.sample import sample_dataset

VARIANTS = ("rmmanr", "rmnr", "manr", "baseline", "ranker", "ensemble")


def show(manifest: Manifest, weights: str, predictions: object) -> None:
    losses = [point.loss for point in manifest.curve]
    print(manifest.model_id, "losses", losses, "weights", weights[:12], end=" ")
    print("predictions", content_hash(predictions)[:12])


def main(scratch: Path) -> None:
    dataset = sample_dataset(0, {"train": 200, "dev": 40, "test": 1})
    questions = [example.question for example in dataset.splits["dev"]]
    for variant in VARIANTS:
        job = Job(dataset, TrainingOptions(variant=variant, profile="smoke", epochs=2))
        manifest = job.run()
        predicted = family_of(variant).load(job.folder).predict(questions)
        answers = [(str(own.program), own.confidence) for own in predicted]
        weights = [own for name, own in manifest.files.items() if name.endswith(".safetensors")]
        show(manifest, content_hash(weights), answers)

    recipe, rules = metarule_recipe("smoke").model_dump(mode="json"), rule_records()
    names = dict.fromkeys(("model_id", "system", "dataset", "data_hash"), "metarulegpt")
    manifest = Manifest(**names, profile="smoke", seed=0, config=recipe)
    network = family_of("metarulegpt").train(manifest, rules, scratch / "state").network
    rewritten = rewriter(network)([record.window for record in rules[::50]])
    show(manifest, weights_hash(network), rewritten)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FINREASON_HOME"] = folder
        main(Path(folder))
