"""Paths as users type them, content hashes, and writes that a crash cannot leave half done."""

import errno
import hashlib
import json
import os
import re
import shutil
import socket
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from finreason.core.errors import DiskFullError, FinreasonError

# Older names have no machine or process. DuckDB adds the `.wal`.
_TEMPORARY = re.compile(
    r"\..+\.(?:(?P<machine>[0-9a-f]{8})-(?P<pid>\d{1,9})-)?[0-9a-f]{8}\.(tmp|tmp\.wal|old)"
)
_SECONDS_UNTIL_ABANDONED = 24 * 3600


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

    Version 1 adds nothing to the hash, so what was made before versions is still reused.
    """
    return content_hash(*values) if version == 1 else content_hash({"version": version}, *values)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write, which becomes `path` only if the block succeeds."""
    temporary = temporary_beside(path)
    with naming_full_disk(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    """Yield a folder to fill, which takes the place of `folder` only if the block succeeds."""
    staging = temporary_beside(folder)
    replaced = staging.with_suffix(".old")
    with naming_full_disk(folder.parent):
        staging.mkdir(parents=True)
        try:
            yield staging
            if folder.exists():
                folder.rename(replaced)
            staging.rename(folder)
            shutil.rmtree(replaced, ignore_errors=True)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


@contextmanager
def naming_full_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except FinreasonError:
        raise
    except Exception as error:
        # By its words, since safetensors and DuckDB raise errors of their own.
        if not any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)):
            raise
        raise DiskFullError(
            f"The disk that holds {folder} is full. Make room, as with `finreason models prune`, "
            "or use a folder on a larger disk, and run it again."
        ) from error


def temporary_beside(path: Path) -> Path:
    """Its name says which process is writing it, for `sweep_temporaries`."""
    return path.with_name(f".{path.name}.{_machine()}-{os.getpid()}-{uuid.uuid4().hex[:8]}.tmp")


def sweep_temporaries(folder: Path, depth: int) -> None:
    """Delete what killed processes were writing. Another machine's is given a day to finish."""
    for level in range(depth):
        with suppress(OSError):  # another process is sweeping too, or the files are not ours
            for path in folder.glob("[!.]*/" * level + ".*"):
                if _is_abandoned(path):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def _is_abandoned(path: Path) -> bool:
    import psutil

    if not (name := _TEMPORARY.fullmatch(path.name)):
        return False
    if name["machine"] == _machine():
        return not psutil.pid_exists(int(name["pid"]))
    return time.time() - path.stat().st_mtime > _SECONDS_UNTIL_ABANDONED


@cache
def _machine() -> str:
    """Containers may share a host name, and still not see each other's processes."""
    namespace = Path("/proc/self/ns/pid")
    return content_hash(socket.gethostname(), namespace.exists() and namespace.stat().st_ino)[:8]
