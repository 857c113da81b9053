"""The tools of `finreason mcp`. They read only inside the folders that it was started with."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from finreason.ask.answer import Answer
from finreason.ask.tables.statements import statements_json
from finreason.core.errors import FinreasonError, InputError
from finreason.core.files import user_path
from finreason.core.version import __version__
from finreason.registry.filings import MAX_REPORTS, is_report, report_files
from finreason.registry.tickers import path_or_ticker
from finreason.rules.finance.concepts import concepts
from finreason.rules.queries.functions import BASES, FUNCTIONS, usage
from finreason.workbench.actions import Workbench

Reports = Annotated[
    list[str],
    Field(min_length=1, description="One company's files or folders, as list_reports names them."),
]

_INSTRUCTIONS = """\
Figures from companies' financial reports, each with its source. Do not calculate with them \
yourself: have `ask` or `run_query` do it, and quote the result with its formula and sources. \
A result with a `reason` is a decline: say so, or choose among its `nearest` figures."""
_QUERY = """\
Execute a query exactly, and cite each figure. `answer` is in `unit`, `value` is in full, and \
12.5% is 0.125. Examples: at(growth(revenue), 2024); percent(capex / revenue); \
of(operating_income, "Europe"); by(gross_margin, years(3)); \
which(top(by(revenue, parts("segment")))).
A figure is a concept, a measure, any line's name in double quotation marks, or the `query` that \
find_figures gave. With no period it is the latest. Operators: + - * / ^ > >= < <=
Functions: {functions}.
A period is 2024, "Q3 FY24" or "latest quarter". A basis is one of: {bases}.
Concepts: {concepts}.
Measures: {measures}."""


class NamedFolders:
    """A link is followed first, so none leads out of them."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = [path_or_ticker(user_path(own)).resolve() for own in folders]
        for given, folder in zip(folders, self._folders, strict=True):
            if not folder.is_dir():
                raise InputError(f"{given} is not a folder. Name the folders that may be read.")

    def reports(self) -> list[str]:
        found = (path for folder in self._folders for path in folder.rglob("*"))
        readable = (str(path) for path in found if self._holds(path) and is_report(path))
        return sorted(islice(readable, MAX_REPORTS))

    def files(self, names: Sequence[str]) -> list[Path]:
        """A name may be relative to a folder, or be that of one of the folders, as a ticker is."""
        paths: list[Path] = []
        for name in names:
            places = [own for own in self._folders if own.name.lower() == name.lower()]
            places += [own / name for own in self._folders]
            path = next((own for own in places if self._holds(own)), None)
            if not path or not (path.is_dir() or is_report(path)):
                raise InputError(f"No report {name[:200]!r} is in the folders that may be read.")
            paths += filter(self._holds, report_files([path]))
        return report_files(paths)

    def _holds(self, path: Path) -> bool:
        """Nor anything hidden, such as an editor's or a tool's settings."""
        try:
            real = path.resolve(strict=True)
        except (OSError, ValueError, RuntimeError):
            return False
        inside = (real.relative_to(own) for own in self._folders if real.is_relative_to(own))
        return any(not any(part.startswith(".") for part in own.parts) for own in inside)


def make_server(workbench: Workbench, folders: NamedFolders) -> MCPServer:
    server = MCPServer(
        "finreason", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    language = _QUERY.format(
        functions="; ".join(map(usage, FUNCTIONS)),
        bases=", ".join(BASES),
        concepts=", ".join(concepts()),
        measures=", ".join(own.name for own in workbench.measures.values() if own.names),
    )

    @contextmanager
    def opened(reports: Sequence[str]) -> Iterator[list[Path]]:
        try:
            yield folders.files(reports)
        except FinreasonError as error:  # the SDK hides the text of any other exception
            raise ToolError(str(error)) from error

    @server.tool(annotations=reads)
    def list_reports() -> dict[str, Any]:
        """The reports that can be read. A folder stands for the reports directly in it."""
        return {"reports": folders.reports()}

    @server.tool(annotations=reads)
    def find_figures(reports: Reports, words: str) -> dict[str, Any]:
        """The printed figures that some words may name, each with a `query` that gets just it."""
        with opened(reports) as paths:
            return {"figures": list(map(asdict, workbench.figures(paths, words)))}

    @server.tool(annotations=reads, description=language)
    def run_query(reports: Reports, query: str) -> dict[str, Any]:
        with opened(reports) as paths:
            return _said(workbench.query(paths, query))

    @server.tool(annotations=reads)
    def ask(reports: Reports, question: str) -> dict[str, Any]:
        """Answer a numerical question in plain words. Check `reading`: it is what was answered."""
        with opened(reports) as paths:
            return _said(workbench.ask(paths, question))

    @server.tool(annotations=reads)
    def get_statements(
        reports: Reports,
        statement: Literal["income", "balance", "cash flow"] | None = None,
        quarterly: bool = False,
        as_reported: bool = False,
    ) -> dict[str, Any]:
        """A company's statements over all the years of its reports, as last restated."""
        with opened(reports) as paths:
            found = statements_json(*workbench.statements(paths, as_reported, quarterly))
        wanted = (own for own in found["statements"] if statement in (None, own["statement"]))
        return found | {"statements": list(map(_in_brief, wanted))}

    return server


def _said(answer: Answer) -> dict[str, Any]:
    return {name: own for name, own in asdict(answer).items() if own not in (None, ())}


def _in_brief(statement: dict[str, Any]) -> dict[str, Any]:
    """A source for every cell would fill an assistant's context, so each line has its latest."""
    lines = [
        {name: line[name] for name in ("label", "section", "concept", "unit")}
        | {"values": [own["value"] for own in line["cells"]]}
        | {"source": next((own["source"] for own in line["cells"][::-1] if own["source"]), None)}
        for line in statement["lines"]
    ]
    return statement | {"unit": "each line's, with values in full", "lines": lines}
