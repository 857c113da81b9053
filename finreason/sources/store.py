"""The S3 store, through which machines that share no disk exchange files.

S3 shows an object only once all of it has arrived, so an upload that is cut off changes nothing.
The address and credentials are read by botocore, from the usual variables and files.
"""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from finreason.core.errors import FinreasonError, InputError, UnavailableError
from finreason.core.files import atomic_folder, atomic_path, file_hash
from finreason.core.settings import store_setting

INPUTS = "inputs"

_PART_BYTES = 32 * 2**20
# Some stores refuse the checksum headers that botocore sends by default.
_FEW_CHECKSUMS = dict.fromkeys(
    ["request_checksum_calculation", "response_checksum_validation"], "when_required"
)
_URL = re.compile(r"s3://[a-z0-9][a-z0-9._-]+(/[\w.=+-]+)*")


class Store:
    def __init__(self) -> None:
        self.url = store_setting() or ""
        if not _URL.fullmatch(self.url):  # not quoted, as it may hold a password
            raise InputError(
                "Set FINREASON_STORE to s3://bucket/prefix, the same on the server and on each "
                "worker. Credentials go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            )
        try:
            from s3fs import S3FileSystem
        except ImportError:
            raise InputError("FINREASON_STORE needs `pip install 'finreason[s3]'`.") from None
        self._s3: Any = S3FileSystem(
            use_listings_cache=False, skip_instance_cache=True, config_kwargs=_FEW_CHECKSUMS
        )

    def write(self, key: str, data: bytes) -> None:
        with self._reaching(key) as address:
            self._s3.pipe_file(address, data)

    def read(self, key: str) -> bytes | None:
        with self._reaching(key) as address, suppress(FileNotFoundError):
            return bytes(self._s3.cat_file(address))
        return None

    def has(self, key: str) -> bool:
        with self._reaching(key) as address:
            return bool(self._s3.exists(address))

    def delete(self, key: str) -> None:
        """An object, or all those under a prefix."""
        with self._reaching(key) as address:
            for found in self._s3.find(address):
                self._s3.rm_file(found)

    def upload(self, path: Path, key: str) -> None:
        with self._reaching(key) as address:
            self._s3.put_file(str(path), address)

    def download(self, key: str, path: Path) -> None:
        """In parts, each retried by itself: `get_file` starts a large object over when cut off."""
        with (
            self._reaching(key) as address,
            atomic_path(path) as temporary,
            self._s3.open(address, cache_type="none") as remote,
            temporary.open("wb") as local,
        ):
            shutil.copyfileobj(remote, local, _PART_BYTES)

    def publish(self, path: Path, prefix: str = INPUTS) -> str:
        """Upload a file under its hash, unless it is there, and return the hash."""
        digest = file_hash(path)
        if not self.has(f"{prefix}/{digest}"):
            self.upload(path, f"{prefix}/{digest}")
        return digest

    def publish_folder(self, folder: Path, prefix: str = INPUTS) -> dict[str, str]:
        paths = sorted(filter(Path.is_file, folder.rglob("*")))
        return {path.relative_to(folder).as_posix(): self.publish(path, prefix) for path in paths}

    def fetch(self, digest: str, path: Path, prefix: str = INPUTS) -> None:
        if _holds(path, digest):
            return
        self.download(f"{prefix}/{digest}", path)
        if not _holds(path, digest):
            path.unlink()
            self.delete(f"{prefix}/{digest}")  # so that it is sent afresh
            raise FinreasonError(
                f"The copy of {path.name} in {self.url}/{prefix} was damaged. Run it again."
            )

    def fetch_folder(self, files: Mapping[str, str], folder: Path, prefix: str = INPUTS) -> None:
        """Whole or not at all."""
        if any(Path(name).is_absolute() or ".." in Path(name).parts for name in files):
            raise FinreasonError(f"A list of files in {self.url} leads outside its folder.")
        if not all(_holds(folder / name, digest) for name, digest in files.items()):
            with atomic_folder(folder) as staging:
                for name, digest in files.items():
                    self.fetch(digest, staging / name, prefix)

    @contextmanager
    def _reaching(self, key: str) -> Iterator[str]:
        from aiohttp import ClientError as TransferError
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield f"{self.url}/{key}"
        except FinreasonError:
            raise
        except (OSError, BotoCoreError, ClientError, TransferError) as error:
            raise UnavailableError(
                f"The store {self.url} cannot be used: {str(error).rstrip('.')}. Check the bucket, "
                "its permissions, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and, outside AWS, "
                "AWS_ENDPOINT_URL."
            ) from error


def _holds(path: Path, digest: str) -> bool:
    return path.is_file() and file_hash(path) == digest
