"""Paths as users type them, content hashes, and writes that a crash cannot leave half done."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """`~` is the home folder. A name such as Excel's `~$report.xlsx` is left as it is."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        return Path(path)


def absolute_source(source: str) -> str:
    """Flows do not run in the folder that the command was typed in."""
    is_folder = source and "://" not in source
    return str(user_path(source).resolve()) if is_folder else source


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def content_hash(*values: object) -> str:
    """The SHA-256 of JSON-like values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def versioned(version: int, *values: object) -> str:
    """A stage's reuse key. Raise the version whenever the same inputs give a new output.

    Version 1 adds nothing to the hash, so what the first release made is still reused.
    """
    return content_hash(*values) if version == 1 else content_hash({"version": version}, *values)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write, which becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
