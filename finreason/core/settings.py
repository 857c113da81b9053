"""Where finreason keeps things. Read from the environment on each call, never at import."""

import os
from pathlib import Path

from platformdirs import user_data_path

from finreason.core.files import user_path


def home() -> Path:
    """The folder for data, models and the warehouse; absolute, as workers start elsewhere."""
    chosen = os.environ.get("FINREASON_HOME")
    return (user_path(chosen) if chosen else user_data_path("finreason")).resolve()


def source_setting(dataset: str) -> str | None:
    """The folder or mirror URL set for a public dataset, as in FINREASON_FINQA."""
    return os.environ.get(f"FINREASON_{dataset.upper()}") or None


def models_folder() -> Path:
    """Finished checkpoints, a folder for each model id."""
    return home() / "models"


def training_folder() -> Path:
    """What unfinished training resumes from, a folder for each model id."""
    return home() / "training"
