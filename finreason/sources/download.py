"""The one way to get a public data set: from its pinned URL, a mirror or a folder.

Pinned files must match their checksums. A mirror or folder may hold other bytes, plain or
gzipped, so a mirror is read afresh each time: that is how a change is noticed.
"""

import gzip
import hashlib
import io
import threading
import zlib
from collections.abc import Mapping
from pathlib import Path

import httpx
import tenacity

from finreason.core import text
from finreason.core.context import report_progress
from finreason.core.errors import InputError, UnavailableError
from finreason.core.files import atomic_path, content_hash, file_hash, user_path
from finreason.core.settings import home

MAX_BYTES = 500_000_000
ATTEMPTS = 4
FIRST_WAIT_SECONDS = 0.5
FIRST_CONTACT_SECONDS = 5.0

_TIMEOUT = httpx.Timeout(30, connect=FIRST_CONTACT_SECONDS)


class _TransientError(Exception):
    """Another attempt may succeed."""


def fetch_files(
    dataset: str, pinned_url: str, checksums: Mapping[str, str], source: str | None = None
) -> dict[str, Path]:
    """A local path for each file name in `checksums`, to be read with `read_unpacked`.

    They come from `source`, a folder or a mirror's URL; without one, from the cache or else
    from under `pinned_url`.
    """
    cache = home() / "downloads" / dataset
    if source is None:
        return {
            name: _fetch_pinned(f"{pinned_url.rstrip('/')}/{name}", cache / name, sha256)
            for name, sha256 in checksums.items()
        }
    if source.lower().startswith(("http://", "https://")):
        cache /= f"mirror-{content_hash(source)[:12]}"
        return {name: _fetch_mirrored(source, cache / name) for name in checksums}
    return {name: _find_file(user_path(source), name) for name in checksums}


def _find_file(folder: Path, name: str) -> Path:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name a folder or URL that holds {name}.")
    for path in (folder / name, folder / f"{name}.gz"):
        if path.is_file():
            return path
    raise InputError(f"{folder} holds neither {name} nor {name}.gz.")


def read_unpacked(path: Path) -> bytes:
    """A file's bytes, unpacked if it is gzipped."""
    content = text.read_bytes(path, MAX_BYTES)
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path} is damaged ({error}). Copy or download it again.") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} holds over {MAX_BYTES // 10**6} MB, which is the limit.")
    return content


def unpacked_hash(path: Path) -> str:
    """The SHA-256 of a file's content, the same whether or not it is gzipped."""
    return hashlib.sha256(read_unpacked(path)).hexdigest()


def _fetch_pinned(url: str, path: Path, sha256: str) -> Path:
    if path.is_file() and file_hash(path) == sha256:
        return path
    if not _answers_promptly(url):
        raise UnavailableError(f"{url} cannot be reached.")
    if not _download(httpx.URL(url), path, sha256):
        raise UnavailableError(f"{url} was not found (404).")
    return path


def _fetch_mirrored(mirror: str, path: Path) -> Path:
    try:
        base = httpx.URL(mirror)
    except httpx.InvalidURL as error:
        raise InputError(f"The mirror's URL is not valid: {error}.") from error
    for name in (path.name, f"{path.name}.gz"):
        if _download(base.copy_with(path=f"{base.path.rstrip('/')}/{name}"), path, None):
            return path
    raise InputError(f"{_shown(base)} holds neither {path.name} nor {path.name}.gz (404).")


def _answers_promptly(url: str) -> bool:
    """Asked from a thread, because no socket timeout covers a name look-up that hangs."""
    answered = threading.Event()

    def ask() -> None:
        try:
            httpx.head(url, timeout=FIRST_CONTACT_SECONDS)
        except httpx.HTTPError:
            return
        answered.set()

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(FIRST_CONTACT_SECONDS)
    return answered.is_set()


def _download(url: httpx.URL, path: Path, sha256: str | None) -> bool:
    """Save `url` as `path`, whole or not at all. False if the server has no such file."""
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((httpx.TransportError, _TransientError)),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=tenacity.wait_exponential(multiplier=FIRST_WAIT_SECONDS),
        reraise=True,
    )
    try:
        return retrying(_attempt, url, path, sha256)
    except (httpx.HTTPError, _TransientError) as error:
        cause = str(error).rstrip(".") or type(error).__name__
        raise UnavailableError(f"{_shown(url)} could not be downloaded: {cause}.") from error


def _attempt(url: httpx.URL, path: Path, sha256: str | None) -> bool:
    with httpx.stream("GET", url, timeout=_TIMEOUT, follow_redirects=True) as response:
        status = f"the server answered {response.status_code} {response.reason_phrase}"
        if response.status_code == httpx.codes.NOT_FOUND:
            return False
        if response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise _TransientError(status)
        if not response.is_success:
            raise UnavailableError(f"{_shown(url)} could not be downloaded: {status}.")
        with atomic_path(path) as temporary:
            _save(response, temporary, f"Downloading {path.name}")
            if sha256 and (found := file_hash(temporary)) != sha256:
                raise _TransientError(f"its SHA-256 checksum is {found}, not the pinned {sha256}")
    return True


def _save(response: httpx.Response, path: Path, activity: str) -> None:
    total = int(response.headers.get("Content-Length", 0))
    with path.open("wb") as file:
        for chunk in response.iter_bytes():
            file.write(chunk)
            if file.tell() > MAX_BYTES:
                raise InputError(f"{_shown(response.url)} is over {MAX_BYTES // 10**6} MB.")
            done = response.num_bytes_downloaded
            report_progress(activity, done, max(total, done))


def _shown(url: httpx.URL) -> str:
    """A URL without the password or token that it may carry."""
    return str(url.copy_with(userinfo=b"", query=None))
