"""Downloads a file. pooch caches, checks and repeats it, and urllib3 obeys Retry-After."""

import logging
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import pooch
import requests
from requests.adapters import HTTPAdapter, Retry

from finreason.core.context import show_progress
from finreason.core.errors import FinreasonError, InputError, UnavailableError

MAX_BYTES = 500_000_000
RETRIES = 3
CONNECT_SECONDS, READ_SECONDS = 5.0, 30.0

_WHEN_BUSY = Retry(
    RETRIES,
    connect=0,
    read=0,
    other=0,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=0.5,
    raise_on_status=False,
)

pooch.get_logger().setLevel(logging.ERROR)


class _NotFoundError(UnavailableError):
    pass


def fetch_pinned(url: str, path: Path, sha256: str | None) -> Path:
    cache = pooch.Pooch(path.parent, "", {path.name: sha256}, {path.name: url}, RETRIES)
    try:
        return Path(cache.fetch(path.name, downloader=partial(_download, path.name)))
    except requests.RequestException as error:
        raise _unavailable(url, "the connection was cut again and again") from error
    except ValueError as error:
        raise UnavailableError(f"{url} does not have the pinned checksum.") from error


def fetch_mirrored(mirror: str, path: Path) -> Path:
    try:
        base = urlsplit(mirror)
    except ValueError as error:
        raise InputError("The mirror's URL is not valid. Correct it.") from error
    for name in (path.name, f"{path.name}.gz"):
        url = base._replace(path=f"{base.path.rstrip('/')}/{name}").geturl()
        path.unlink(missing_ok=True)  # a mirror is read afresh
        with suppress(_NotFoundError):
            return fetch_pinned(url, path, None)
    raise InputError(f"{_shown(mirror)} holds neither {path.name} nor {path.name}.gz (404).")


def _download(name: str, url: str, destination: str, _: object) -> None:
    with requests.Session() as session, _get(session, url) as response:
        if not response.ok:
            kind = _NotFoundError if response.status_code == 404 else UnavailableError
            status = f"the server answered {response.status_code} {response.reason}"
            raise _unavailable(url, status, kind)
        total = int(response.headers.get("Content-Length", 0))
        with Path(destination).open("wb") as file:
            for chunk in response.iter_content(2**16):
                file.write(chunk)
                if file.tell() > MAX_BYTES:
                    raise InputError(f"{_shown(url)} is over {MAX_BYTES // 10**6} MB.")
                show_progress(f"Downloading {name}", file.tell(), max(total, file.tell()))


def _get(session: requests.Session, url: str) -> requests.Response:
    session.mount("http://", HTTPAdapter(max_retries=_WHEN_BUSY))
    session.mount("https://", HTTPAdapter(max_retries=_WHEN_BUSY))
    session.headers["Accept-Encoding"] = "identity"
    try:
        return session.get(url, stream=True, timeout=(CONNECT_SECONDS, READ_SECONDS))
    except requests.exceptions.SSLError as error:
        # Not an UnavailableError: a bad certificate is no reason to carry on with synthetic data.
        raise FinreasonError(
            f"The certificate of {_shown(url)} cannot be trusted, so nothing was "
            "downloaded. Behind a proxy that inspects traffic, set REQUESTS_CA_BUNDLE."
        ) from error
    except requests.RequestException as error:
        raise _unavailable(url, f"it cannot be reached ({type(error).__name__})") from error


def _unavailable(url: str, cause: str, kind: type[Exception] = UnavailableError) -> Exception:
    return kind(f"{_shown(url)} could not be downloaded: {cause}.")


def _shown(url: str) -> str:
    """A URL without the password or token that it may carry."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
