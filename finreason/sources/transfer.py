"""Downloads a file. pooch caches and checks it, and urllib3 retries and obeys Retry-After."""

import logging
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

import pooch
import requests
from requests.adapters import HTTPAdapter, Retry

from finreason.core.context import show_progress
from finreason.core.errors import FinreasonError, InputError, UnavailableError

MAX_BYTES = 500_000_000
ATTEMPTS = 4
FIRST_WAIT_SECONDS = 0.5
FIRST_CONTACT_SECONDS = 5.0

_PASSING_FAULTS = (429, 500, 502, 503, 504)

pooch.get_logger().setLevel(logging.ERROR)


class _NotFoundError(UnavailableError):
    pass


def fetch_pinned(url: str, path: Path, sha256: str) -> Path:
    def download(url: str, destination: str, _: object) -> None:
        if not _answers_promptly(url):
            raise UnavailableError(f"{url} cannot be reached.")
        _download(url, destination, path.name)

    try:
        return Path(pooch.retrieve(url, sha256, path.name, path.parent, downloader=download))
    except ValueError as error:
        raise UnavailableError(f"{url} does not have the pinned checksum.") from error


def fetch_mirrored(mirror: str, path: Path) -> Path:
    def download(url: str, destination: str, _: object) -> None:
        _download(url, destination, path.name)

    try:
        base = urlsplit(mirror)
        for name in (path.name, f"{path.name}.gz"):
            url = base._replace(path=f"{base.path.rstrip('/')}/{name}").geturl()
            path.unlink(missing_ok=True)  # a mirror is read afresh
            with suppress(_NotFoundError):
                return Path(pooch.retrieve(url, None, path.name, path.parent, downloader=download))
    except ValueError as error:
        raise InputError("The mirror's URL is not valid. Correct it.") from error
    raise InputError(f"{_shown(mirror)} holds neither {path.name} nor {path.name}.gz (404).")


def _answers_promptly(url: str) -> bool:
    """Asked from a thread, because no socket timeout covers a name look-up that hangs."""
    answered = threading.Event()

    def ask() -> None:
        # A bad certificate is an answer too, and no reason to carry on with synthetic data.
        with suppress(requests.RequestException):
            with suppress(requests.exceptions.SSLError):
                requests.head(url, timeout=FIRST_CONTACT_SECONDS)
            answered.set()

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(FIRST_CONTACT_SECONDS)
    return answered.is_set()


def _download(url: str, destination: str, name: str) -> None:
    retry = Retry(
        ATTEMPTS - 1,
        other=0,
        status_forcelist=_PASSING_FAULTS,
        backoff_factor=FIRST_WAIT_SECONDS,
        raise_on_status=False,
    )
    with requests.Session() as session, Path(destination).open("wb") as file:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        for _ in range(ATTEMPTS):
            try:
                return _continue(session, url, file, f"Downloading {name}")
            except requests.exceptions.ChunkedEncodingError:
                cause = "the connection was cut again and again"
            except requests.exceptions.SSLError as error:
                raise FinreasonError(
                    f"The certificate of {_shown(url)} cannot be trusted, so nothing was "
                    "downloaded. Behind a proxy that inspects traffic, set REQUESTS_CA_BUNDLE."
                ) from error
            except requests.RequestException as error:
                cause = f"it cannot be reached ({type(error).__name__})"
                break
    raise UnavailableError(f"{_shown(url)} could not be downloaded: {cause}.")


def _continue(session: requests.Session, url: str, file: BinaryIO, activity: str) -> None:
    """Ask for the bytes that the file lacks. A server that cannot resume sends them all."""
    headers = {"Accept-Encoding": "identity"} | (
        {"Range": f"bytes={file.tell()}-"} if file.tell() else {}
    )
    timeout = (FIRST_CONTACT_SECONDS, 30)
    with session.get(url, headers=headers, stream=True, timeout=timeout) as response:
        if not response.ok:
            kind = _NotFoundError if response.status_code == 404 else UnavailableError
            status = f"the server answered {response.status_code} {response.reason}"
            raise kind(f"{_shown(url)} could not be downloaded: {status}.")
        if response.status_code != requests.codes.partial_content:
            file.truncate(file.seek(0))
        total = file.tell() + int(response.headers.get("Content-Length", 0))
        for chunk in response.iter_content(2**16):
            file.write(chunk)
            if file.tell() > MAX_BYTES:
                raise InputError(f"{_shown(url)} is over {MAX_BYTES // 10**6} MB.")
            show_progress(activity, file.tell(), max(total, file.tell()))


def _shown(url: str) -> str:
    """A URL without the password or token that it may carry."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
