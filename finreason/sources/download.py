"""The one way to get a public data set: from its pinned URL, a mirror or a folder.

Pinned files must match their checksums. A mirror or folder may hold other bytes, plain or
gzipped, so a mirror is read afresh each time: that is how a change is noticed.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from finreason.core.errors import InputError
from finreason.core.files import content_hash, user_path
from finreason.core.settings import home
from finreason.core.text import read_unpacked

MAX_BYTES = 500_000_000


def fetch_files(
    dataset: str, pinned_url: str, checksums: Mapping[str, str], source: str | None = None
) -> dict[str, Path]:
    """A local path for each file name in `checksums`, to be read with `read_unpacked`.

    They come from `source`, a folder or a mirror's URL; without one, from the cache or else
    from under `pinned_url`.
    """
    if source is not None and not source.lower().startswith(("http://", "https://")):
        return {name: _find_file(user_path(source), name) for name in checksums}
    from finreason.sources.transfer import fetch_mirrored, fetch_pinned

    cache = home() / "downloads" / dataset
    if source is None:
        return {
            name: fetch_pinned(f"{pinned_url.rstrip('/')}/{name}", cache / name, sha256)
            for name, sha256 in checksums.items()
        }
    cache /= f"mirror-{content_hash(source)[:12]}"
    return {name: fetch_mirrored(source, cache / name) for name in checksums}


def _find_file(folder: Path, name: str) -> Path:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name a folder or URL that holds {name}.")
    for path in (folder / name, folder / f"{name}.gz"):
        if path.is_file():
            return path
    raise InputError(f"{folder} holds neither {name} nor {name}.gz. Name a folder that does.")


def unpacked_hash(path: Path) -> str:
    """The SHA-256 of a file's content, the same whether or not it is gzipped."""
    return hashlib.sha256(read_unpacked(path, MAX_BYTES)).hexdigest()
