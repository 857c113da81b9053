"""The only files that the page can reach, each by an id: given, uploaded, fetched or stored."""

import hashlib
import json
import re
from collections.abc import AsyncIterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import anyio
from anyio.to_thread import run_sync

from finreason.core.errors import FinreasonError, InputError
from finreason.core.files import atomic_path, content_hash
from finreason.core.printed_table import PrintedTable
from finreason.core.report_facts import Filing
from finreason.core.settings import home
from finreason.core.text import MEGABYTE
from finreason.documents.reading import MAX_BYTES
from finreason.registry.filings import ReportFile, report_files
from finreason.registry.tickers import fetched_tickers, ticker_folder
from finreason.workbench.actions import ReadingOptions
from finreason.workbench.isolated import in_own_process, read_into_cache

GIVEN, UPLOADED, STORED = "Given", "Uploaded", "Stored"
SECONDS_TO_READ = 600

_READERS, _READERS_FOR_A_REQUEST = 6, 2
_FILES_KEPT_OPEN = 8
_NOT_IN_A_NAME = re.compile(r'[\0-\x1f\x7f-\x9f\ud800-\udfff<>:"|?*]')
_LONGEST_NAME = 150  # bytes


class UnknownFileError(InputError):
    """No such file was given to the page, or it has changed since."""


class UploadTooLargeError(InputError):
    def __init__(self) -> None:
        super().__init__(f"It is over the limit of {MAX_BYTES // MEGABYTE} MB. Split it.")


@dataclass(eq=False)
class GivenFile:
    id: str  # of this path with this content, so an old answer never opens a new file's cell
    path: Path
    group: str  # or the ticker that it was fetched for
    state: str = "unread"  # then reading, and read or failed
    cover: Filing | None = None  # without its facts
    messages: list[str] = field(default_factory=list)  # its warnings, or why it failed
    is_new: bool = False  # just uploaded, so not worth keeping if it cannot be read
    lock: anyio.Lock = field(default_factory=anyio.Lock)

    def described(self) -> dict[str, Any]:
        cover = self.cover or Filing("", ())
        about = {"id": self.id, "name": self.path.name, "group": self.group, "state": self.state}
        return about | {
            "company": cover.company,
            "form": cover.form,
            "period_end": cover.period_end and cover.period_end.isoformat(),
            "messages": self.messages,
        }


class GivenFiles:
    def __init__(self, given: Sequence[Path], options: ReadingOptions, scratch: Path) -> None:
        self._given, self._options, self._scratch = given, options, scratch
        self._files: dict[str, GivenFile] = {}
        self._readers = anyio.CapacityLimiter(_READERS)

    async def listed(self) -> list[GivenFile]:
        found: dict[Path, GivenFile] = {}
        for path, group in await run_sync(lambda: list(self._paths())):
            with suppress(OSError):
                found.setdefault(path, self._add(path, group))
        return list(found.values())

    def get(self, id_: str) -> GivenFile:
        with suppress(KeyError, OSError):
            if _id_of((file := self._files[id_]).path) == id_:
                return file
        raise UnknownFileError("That file is not known, or has changed. Reload the page.")

    async def upload(self, name: str, chunks: AsyncIterable[bytes]) -> GivenFile:
        content = bytearray()
        async for chunk in chunks:
            content += chunk
            if len(content) > MAX_BYTES:
                raise UploadTooLargeError
        path, is_new = await run_sync(_keep, name, content)
        file = self._add(path, UPLOADED)
        file.is_new |= is_new
        return file

    async def read(self, ids: Sequence[str]) -> list[GivenFile]:
        """Once each is read or has failed. A long list leaves room for another request's files."""
        files = [self.get(own) for own in dict.fromkeys(ids)]
        waiting = iter(files)

        async def read_some() -> None:
            for file in waiting:
                async with file.lock:
                    if file.state != "read" and file.path.exists():
                        await self._read(file)

        async with anyio.create_task_group() as tasks:
            for _ in range(_READERS_FOR_A_REQUEST):
                tasks.start_soon(read_some)
        return files

    async def paths(self, ids: Sequence[str]) -> list[Path]:
        """Of files that have been read. Raises InputError for one that cannot be."""
        files = await self.read(ids)
        for file in files:
            if file.state == "failed":
                raise InputError(f"{file.path.name}: {file.messages[0]}")
        return [own.path for own in files]

    async def contents(self, id_: str) -> tuple[Path, Filing, dict[int, PrintedTable]]:
        [path] = await self.paths([id_])
        return path, *await run_sync(_contents, id_, path, self._options)

    def progress(self) -> dict[str, dict[str, Any]]:
        """Of each file that is being read."""
        found = {}
        for file in (own for own in self._files.values() if own.state == "reading"):
            found[file.id] = {"activity": "Reading", "done": 0, "total": 0}
            with suppress(OSError, ValueError):  # not begun, or being written
                found[file.id] = json.loads((self._scratch / file.id).read_bytes())
        return found

    async def _read(self, file: GivenFile) -> None:
        file.state, warnings = "reading", []
        try:
            if not await run_sync(lambda: ReportFile(file.path, *self._options).is_cached()):
                given = file.path, *self._options, self._scratch / file.id
                warnings = await in_own_process(
                    "Reading it", SECONDS_TO_READ, self._readers, read_into_cache, *given
                )
            filing, _ = await run_sync(_contents, file.id, file.path, self._options)
        except FinreasonError as error:
            reason = str(error).removeprefix(f"{file.path}: ")
            file.state, file.messages = "failed", [reason.replace(str(file.path), "The file")]
            if file.is_new:
                file.path.unlink(missing_ok=True)
        else:
            file.state, file.cover = "read", replace(filing, facts=())
            file.messages = [*warnings, *filing.warnings]

    def _add(self, path: Path, group: str) -> GivenFile:
        id_ = _id_of(path)
        return self._files.setdefault(id_, GivenFile(id_, path, group))

    def _paths(self) -> Iterator[tuple[Path, str]]:
        from finreason.warehouse.reader import fetch

        yield from ((path.resolve(), GIVEN) for path in self._given)
        yield from ((path, UPLOADED) for path in sorted(_uploads().glob("*/[!.]*")))
        for ticker in fetched_tickers():
            yield from ((path, ticker) for path in report_files([ticker_folder(ticker)]))
        for row in fetch("select distinct file from report_facts order by file"):
            yield Path(row["file"]), STORED


def _id_of(path: Path) -> str:
    status = path.stat()
    return content_hash(str(path), status.st_size, status.st_mtime_ns)[:16]


@lru_cache(maxsize=_FILES_KEPT_OPEN)
def _contents(
    _id: str, path: Path, options: ReadingOptions
) -> tuple[Filing, dict[int, PrintedTable]]:
    file = ReportFile(path, *options)
    return file.filing(), file.tables()


def _uploads() -> Path:
    return home() / "filings" / "uploaded"


def _keep(name: str, content: bytearray) -> tuple[Path, bool]:
    """In a folder named by its content, so that no upload replaces another. And if it is new."""
    last = _NOT_IN_A_NAME.sub("_", re.split(r"[/\\]", name)[-1])
    name = last.encode()[-_LONGEST_NAME:].decode(errors="ignore").strip(". ") or "report"
    path = _uploads() / hashlib.sha256(content).hexdigest()[:16] / name
    if is_new := not path.exists():
        with atomic_path(path) as temporary:
            temporary.write_bytes(content)
    return path, is_new
