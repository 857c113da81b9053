"""Where finreason keeps things. Read from the environment on each call, never at import."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from platformdirs import user_data_path

from finreason.core.errors import InputError
from finreason.core.files import sweep_temporaries, user_path

_other_home: ContextVar[Path | None] = ContextVar("other_home", default=None)


def home() -> Path:
    """The folder for data, models and the warehouse; absolute, as workers start elsewhere."""
    if other := _other_home.get():
        return other
    chosen = os.environ.get("FINREASON_HOME", "")
    if "://" in chosen:
        raise InputError(
            "FINREASON_HOME must be a folder on this machine, not a URL. For workers that share "
            "no disk, give each its own folder, and set FINREASON_STORE=s3://bucket/prefix on all."
        )
    return (user_path(chosen) if chosen else user_data_path("finreason")).resolve()


@contextmanager
def using_home(folder: Path) -> Iterator[None]:
    """Keep what a block makes out of the user's home."""
    token = _other_home.set(folder)
    try:
        yield
    finally:
        _other_home.reset(token)


def source_setting(dataset: str) -> str | None:
    """The folder or mirror URL set for a public dataset, as in FINREASON_FINQA."""
    return os.environ.get(f"FINREASON_{dataset.upper()}") or None


def models_folder() -> Path:
    """Finished checkpoints, a folder for each model id."""
    return home() / "models"


def formulas_file() -> Path:
    return home() / "formulas.toml"


def training_folder() -> Path:
    """What unfinished training resumes from, a folder for each model id."""
    return home() / "training"


def sweep_home() -> None:
    sweep_temporaries(home(), depth=1)
    for name in ("warehouse", "models", "training", "datasets", "arithmetic", "fetched", "cache"):
        sweep_temporaries(home() / name, depth=3)


def store_setting() -> str | None:
    """Where machines that share no disk exchange inputs, training states and checkpoints."""
    return os.environ.get("FINREASON_STORE", "").strip().rstrip("/") or None


def wants_cuda_graphs() -> bool:
    return os.environ.get("FINREASON_CUDA_GRAPHS") == "1"
