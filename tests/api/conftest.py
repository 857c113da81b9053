import shutil

import pytest

from finreason._datasets import prepare_dataset
from finreason.models.checkpoint import MANIFEST, read_manifest
from finreason.models.job import Job
from finreason.models.profiles import TrainingOptions
from finreason.rules.questions import sample_dataset
from finreason.warehouse.sources.finqa import write_examples
from finreason.warehouse.writer import record_run


@pytest.fixture(scope="session")
def _prepared(tmp_path_factory):
    """A FinQA-layout `source`, a `home` in which it is prepared, and a `weak` model."""
    folder = tmp_path_factory.mktemp("prepared")
    (folder / "source").mkdir()
    dataset = sample_dataset(0, {"train": 15, "dev": 30, "test": 1})
    for split, examples in dataset.splits.items():
        write_examples(folder / "source" / f"{split}.json", examples)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FINREASON_HOME", str(folder / "home"))
        with record_run("prepare-data") as run:
            prepare_dataset(run, "finqa", str(folder / "source"))
        job = Job(dataset, TrainingOptions(variant="ranker", profile="smoke"))
        job.run()
        job.folder.rename(folder / "weak")
    return folder


@pytest.fixture
def store_model(_prepared, ranker_folder, home):
    """Prepares a small `finqa`. Call it to store a real model, strong or weak, under any labels."""
    shutil.copytree(_prepared / "home", home)

    def store(model_id, *, strong, **labels):
        folder = home / "models" / model_id
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(ranker_folder if strong else _prepared / "weak", folder)
        labels = {"model_id": model_id, "dataset": "finqa", "profile": "quick"} | labels
        manifest = read_manifest(folder).model_copy(update=labels)
        (folder / MANIFEST).write_text(manifest.model_dump_json())
        return folder

    return store
