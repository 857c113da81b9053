"""The page's JSON API, which docs/workbench.md documents. No request names a path."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import anyio
from anyio.to_thread import run_sync
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from finreason.ask.answer import Answer
from finreason.ask.tables.companies import CompanyFilings, by_company
from finreason.ask.tables.peer_sheets import peer_sheets
from finreason.ask.tables.peers import peers_json
from finreason.ask.tables.statement_sheets import statement_sheets
from finreason.ask.tables.statements import statements_json
from finreason.core.errors import InputError
from finreason.core.report_facts import ReportFact
from finreason.core.spreadsheets import Worksheet, workbook_bytes
from finreason.core.text import MEGABYTE
from finreason.documents.pdf_pages import PageImage, draw_page
from finreason.documents.reading import MAX_BYTES
from finreason.registry.filings import MAX_REPORTS, file_names
from finreason.workbench.actions import FactAddress, Workbench
from finreason.workbench.evidence import fact_evidence, facts_on_page, page_evidence
from finreason.workbench.files import GivenFiles, UploadTooLargeError
from finreason.workbench.isolated import in_own_process

MAX_JSON_BYTES = MEGABYTE
SECONDS_TO_DRAW = 30

_PAGES_AT_ONCE = 4
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_Earlier = Annotated[list[str], Field(max_length=50)]


class FilesBody(BaseModel):
    model_config = ConfigDict(extra="forbid")

    files: Annotated[list[str], Field(min_length=1, max_length=MAX_REPORTS)]


class AskBody(FilesBody):
    question: str
    earlier: _Earlier = []


class QueryBody(FilesBody):
    query: str


class FiguresBody(FilesBody):
    words: str


class FigureName(BaseModel):
    file: str
    fact: int


class PickBody(FilesBody):
    figure: FigureName
    query: str | None = None
    replaces: FigureName | None = None


class CorrectionBody(AskBody):
    query: str | None


class TableBody(FilesBody):
    format: Literal["json", "xlsx"] = "json"


class StatementsBody(TableBody):
    as_reported: bool = False
    quarterly: bool = False


class PeersBody(TableBody):
    measures: Annotated[str | None, Field(max_length=10_000)] = None
    period: Annotated[str | None, Field(max_length=100)] = None


_Body = TypeVar("_Body", bound=FilesBody)


class Api:
    """Whatever takes time runs in a thread or a process, so that no request waits for another."""

    def __init__(self, workbench: Workbench, files: GivenFiles) -> None:
        self._workbench, self._files = workbench, files
        self._drawing = anyio.CapacityLimiter(_PAGES_AT_ONCE)

    def routes(self) -> list[Route]:
        posted = (self.open, self.ask, self.query, self.figures, self.pick, self.corrections)
        return [
            Route("/files", self.list_files),
            Route("/files", self.upload, methods=["POST"]),
            Route("/progress", self.progress),
            Route("/files/{id}/facts/{fact:int}", self.fact),
            Route("/files/{id}/pages/{page:int}", self.page),
            *(
                Route(f"/{own.__name__}", own, methods=["POST"])
                for own in (*posted, self.statements, self.peers)
            ),
        ]

    async def list_files(self, _: Request) -> Response:
        return JSONResponse({"files": [own.described() for own in await self._files.listed()]})

    async def upload(self, request: Request) -> Response:
        if int(request.headers.get("content-length", 0)) > MAX_BYTES:
            raise UploadTooLargeError
        file = await self._files.upload(request.query_params.get("name", ""), request.stream())
        return JSONResponse(file.described(), 201)

    async def progress(self, _: Request) -> Response:
        return JSONResponse(self._files.progress())

    async def open(self, request: Request) -> Response:
        files = await self._files.read((await _parsed(request, FilesBody)).files)
        ids = {own.path: own.id for own in files}
        companies = by_company((own.path, own.cover) for own in files if own.cover)
        described = [
            {"name": own.name, "files": {n: ids[path] for path, n in file_names(own.files).items()}}
            for own in companies
        ]
        content = {"files": [own.described() for own in files], "companies": described}
        return JSONResponse(content, background=BackgroundTask(self._warm_up, companies[:1]))

    async def ask(self, request: Request) -> Response:
        body = await _parsed(request, AskBody)
        paths = await self._files.paths(body.files)
        answer = await run_sync(self._workbench.ask, paths, body.question, body.earlier)
        return _answered(answer)

    async def query(self, request: Request) -> Response:
        body = await _parsed(request, QueryBody)
        paths = await self._files.paths(body.files)
        return _answered(await run_sync(self._workbench.query, paths, body.query))

    async def figures(self, request: Request) -> Response:
        body = await _parsed(request, FiguresBody)
        paths = await self._files.paths(body.files)
        found = await run_sync(self._workbench.figures, paths, body.words)
        return JSONResponse({"figures": list(map(asdict, found))})

    async def pick(self, request: Request) -> Response:
        body = await _parsed(request, PickBody)
        paths, figure = await self._files.paths(body.files), self._address(body.figure)
        replaces = self._address(body.replaces) if body.replaces else None
        answer = await run_sync(self._workbench.pick, paths, figure, body.query, replaces)
        return _answered(answer)

    async def corrections(self, request: Request) -> Response:
        body = await _parsed(request, CorrectionBody)
        given = await self._files.paths(body.files), body.question, body.query, body.earlier
        return JSONResponse({"corrections": await run_sync(self._workbench.correct, *given)}, 201)

    async def statements(self, request: Request) -> Response:
        body = await _parsed(request, StatementsBody)
        paths = await self._files.paths(body.files)

        def respond() -> Response:
            found = self._workbench.statements(paths, body.as_reported, body.quarterly)
            if body.format == "xlsx":
                return _workbook(statement_sheets(*found))
            return JSONResponse(statements_json(*found))

        return await run_sync(respond)

    async def peers(self, request: Request) -> Response:
        body = await _parsed(request, PeersBody)
        paths = await self._files.paths(body.files)

        def respond() -> Response:
            table = self._workbench.peers(paths, body.measures, body.period)
            is_json = body.format == "json"
            return JSONResponse(peers_json(table)) if is_json else _workbook(peer_sheets(table))

        return await run_sync(respond)

    async def fact(self, request: Request) -> Response:
        _, filing, tables = await self._files.contents(request.path_params["id"])
        found = await run_sync(fact_evidence, filing, tables, request.path_params["fact"])
        return JSONResponse(found)

    async def page(self, request: Request) -> Response:
        path, filing, _ = await self._files.contents(request.path_params["id"])
        number = request.path_params["page"]
        image = await self._draw(path, number, facts_on_page(filing, number))
        return JSONResponse(page_evidence(number, image, filing))

    async def _warm_up(self, companies: Sequence[CompanyFilings]) -> None:
        """While the first question is typed: an index, and a process that is ready to draw."""
        async with anyio.create_task_group() as tasks:
            for company in companies:
                tasks.start_soon(run_sync, self._workbench.warm_up, [*company.files])
                for path in [p for p, own in company.files.items() if own.format == "pdf"][:1]:
                    with suppress(InputError):
                        await self._draw(path, 1, {})

    async def _draw(self, path: Path, number: int, facts: dict[int, ReportFact]) -> PageImage:
        return await in_own_process(
            "Drawing the page", SECONDS_TO_DRAW, self._drawing, draw_page, path, number, facts
        )

    def _address(self, name: FigureName) -> FactAddress:
        return FactAddress(self._files.get(name.file).path, name.fact)


async def _parsed(request: Request, model: type[_Body]) -> _Body:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_JSON_BYTES:
            raise HTTPException(413, f"A request may have {MAX_JSON_BYTES // MEGABYTE} MB of JSON.")
    try:
        return model.model_validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{'.'.join(map(str, first['loc'])) or 'The body'}: {first['msg']}."
        ) from None


def _answered(answer: Answer) -> Response:
    """With a list's order, which JavaScript does not keep for labels that are numbers."""
    labels = list(answer.answer) if isinstance(answer.answer, dict) else None
    return JSONResponse(asdict(answer) | {"labels": labels})


def _workbook(sheets: list[Worksheet]) -> Response:
    return Response(workbook_bytes(sheets), media_type=_WORKBOOK)
