"""A checkpoint: a folder of safetensors, JSON and text, with a manifest that hashes every file.

Nothing in it is pickled, and it is enough by itself to predict.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from finreason.core.errors import CheckpointError
from finreason.core.files import atomic_folder, content_hash, file_hash, write_text
from finreason.core.settings import models_folder
from finreason.models.added_settings import whole_recipe
from finreason.models.training.config import CurvePoint

FORMAT_VERSION = 2
MANIFEST = "manifest.json"


class _Stamp(BaseModel):
    format_version: int = 1


class Manifest(_Stamp):
    format_version: int = FORMAT_VERSION
    model_id: str
    system: str
    profile: str
    dataset: str
    data_hash: str
    seed: int
    config: dict[str, Any] = {}  # its whole recipe
    encoder_revision: str | None = None  # the hub's commit of a pretrained encoder
    metrics: dict[str, float] = {}  # such as `parameters` and `training_seconds`
    curve: list[CurvePoint] = []
    base_model: str | None = None  # that it was fine-tuned from
    trained_pages: list[str] = []  # short hashes of their text and of their ids, the base's too
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    files: dict[str, str] = {}  # each file's SHA-256, filled in on saving

    @property
    def model_hash(self) -> str:
        return content_hash(self.files)


@contextmanager
def saving_checkpoint(folder: Path, manifest: Manifest) -> Iterator[Path]:
    """Yield a folder to fill, which becomes `folder` whole or not at all. Sets `manifest.files`."""
    with atomic_folder(folder) as staging:
        yield staging
        paths = sorted(path for path in staging.rglob("*") if path.is_file())
        for path in paths:  # as the umask has it; safetensors lets only the owner read
            path.chmod(staging.stat().st_mode & 0o666)
        manifest.files = {path.relative_to(staging).as_posix(): file_hash(path) for path in paths}
        write_text(staging / MANIFEST, manifest.model_dump_json(indent=2) + "\n")


def read_manifest(folder: Path) -> Manifest:
    """The manifest alone, without checking the files against it."""
    try:
        text = (folder / MANIFEST).read_bytes()
        version = _Stamp.model_validate_json(text).format_version
        if version > FORMAT_VERSION:
            raise CheckpointError(
                f"The checkpoint in {folder} has format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade finreason."
            )
        manifest = Manifest.model_validate_json(text)
    except (OSError, ValidationError) as error:
        raise _damaged(folder, f"{MANIFEST} is missing or unreadable") from error
    return manifest if version == FORMAT_VERSION else _migrated(folder, text)


def _migrated(folder: Path, text: bytes) -> Manifest:
    """Its id and its files stay. It is rewritten once in the home, and left alone elsewhere."""
    stored = json.loads(text)
    stored |= {"format_version": FORMAT_VERSION, "config": whole_recipe(stored.get("config", {}))}
    if folder.parent == models_folder():
        with suppress(OSError):  # a home that we may only read
            write_text(folder / MANIFEST, json.dumps(stored, indent=2) + "\n")
    return Manifest.model_validate(stored)


def saved_at(folder: Path) -> float:
    """When the checkpoint was made, as a timestamp; 0 if there is no readable one."""
    try:
        return read_manifest(folder).created_at.timestamp()
    except CheckpointError:
        return 0


def open_checkpoint(folder: Path) -> Manifest:
    """The manifest, once every file is known to be as it was saved."""
    manifest = read_manifest(folder)
    for name, expected in manifest.files.items():
        if not (folder / name).is_file() or file_hash(folder / name) != expected:
            raise _damaged(folder, f"{name} is missing or has changed")
    return manifest


def _damaged(folder: Path, cause: str) -> CheckpointError:
    return CheckpointError(
        f"The checkpoint in {folder} is damaged: {cause}. "
        "Restore it, or train it again with --force."
    )
