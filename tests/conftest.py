import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test gets an empty home, and none of the developer's own sources."""
    monkeypatch.setenv("FINREASON_HOME", str(tmp_path / "home"))
    for name in ("FINREASON_FINQA", "FINREASON_GSM8K"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets, which are never part of the repository."""
    folder = os.environ.get("FINREASON_TEST_DATA")
    if not folder:
        pytest.skip("FINREASON_TEST_DATA does not name a folder of public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def ranker_folder(tmp_path_factory):
    """A real checkpoint that trains in seconds, and answers the plainest questions."""
    from finreason.models.job import Job
    from finreason.models.profiles import TrainingOptions
    from finreason.rules.questions import sample_dataset

    dataset = sample_dataset(0, {"train": 200, "dev": 30, "test": 1})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FINREASON_HOME", str(tmp_path_factory.mktemp("ranker")))
        job = Job(dataset, TrainingOptions(variant="ranker", profile="smoke"))
        job.run()
        return job.folder
