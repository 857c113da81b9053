"""`finreason mcp`, as a process of its own, through the SDK's client."""

import os
import shutil
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from finreason.core.errors import InputError
from finreason.workbench.tools import NamedFolders

TARN = Path(__file__).parents[1] / "ask/tables/tarn"


@pytest.fixture
def folder(tmp_path):
    """With a report outside it, a link to that, and a hidden one."""
    folder = tmp_path / "reports"
    (folder / "tarn").mkdir(parents=True)
    shutil.copy(TARN / "10-k-2023.md", folder / "tarn")
    shutil.copy(TARN / "10-k-2024.md", tmp_path / "outside.md")
    (folder / "tarn/link.md").symlink_to(tmp_path / "outside.md")
    (folder / ".drafts").mkdir()
    shutil.copy(TARN / "10-k-2024.md", folder / ".drafts")
    return folder


def test_an_assistant_gets_cited_and_executed_figures(folder):
    arguments = ["-m", "finreason", "mcp", str(folder)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def converse():
        async with Client(server) as client:

            async def call(tool, reports=("tarn",), **given):
                result = await client.call_tool(tool, {"reports": [*reports], **given})
                return result.content[0].text if result.is_error else result.structured_content

            tools = {own.name: own for own in (await client.list_tools()).tools}
            assert "growth(figure, period, period)" in tools["run_query"].description
            assert all(own.annotations.read_only_hint for own in tools.values())
            listed = await client.call_tool("list_reports", {})
            assert listed.structured_content == {"reports": [str(folder / "tarn/10-k-2023.md")]}

            [found, *_] = (await call("find_figures", words="interest expense"))["figures"]
            share = await call("run_query", query=f"abs({found['query']}) / revenue")
            assert share["value"] == pytest.approx(21 / 2000)
            assert "Consolidated Statements of Income" in share["operands"][1]["source"]
            assert (await call("ask", question="What was net income in 2023?"))["value"] == 300e6
            assert "reason" in await call("ask", question="What was net income in 2024?")
            [income] = (await call("get_statements", statement="income"))["statements"]
            assert income["lines"][0]["values"][-1] == 2000e6

            assert "closing bracket" in await call("run_query", query="growth(revenue")
            assert "may be read" in await call("run_query", ["../outside.md"], query="revenue")

    anyio.run(converse)


def test_nothing_outside_the_named_folders_is_read(folder, home):
    folders = NamedFolders([folder])
    assert folders.files(["tarn"]) == [folder / "tarn/10-k-2023.md"]
    outside = [str(folder.parent / "outside.md"), "..", "tarn/link.md", ".drafts/10-k-2024.md"]
    shutil.copytree(TARN, home / "filings/TARNB")
    for name in (*outside, "TARNB", "a\0b", "missing.md"):
        with pytest.raises(InputError, match="in the folders that may be read"):
            folders.files([name])
    assert len(NamedFolders([Path("TARNB")]).files(["tarnb"])) == 4
    with pytest.raises(InputError, match="is not a folder"):
        NamedFolders([folder / "tarn/10-k-2023.md"])
