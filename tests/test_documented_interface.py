"""Whatever the manual tells a user to type or import exists. The names come from its own text."""

import importlib.util
import pkgutil
import re
from pathlib import Path

import pytest
import typer
import yaml

import finreason
from finreason.cli.app import app
from finreason.warehouse.views import definitions

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
}
FLAG = r"(?<![\w-])--[a-z][a-z-]*"


def code_in(text):
    """Each line of a block, and each span between backticks."""
    for number, piece in enumerate(text.replace("\\\n", " ").split("```")):
        yield from piece.splitlines() if number % 2 else re.findall(r"`([^`]+)`", piece)


def found(pattern):
    """Each match in the manual's code, with its page."""
    matches = [
        (page, own)
        for page in PAGES
        for code in code_in(PAGES[page])
        for own in re.findall(pattern, code)
    ]
    assert matches, f"The manual no longer has anything like {pattern}"
    return matches


def options_by_command(command, name="finreason"):
    names = {flag for own in command.params for flag in (*own.opts, *own.secondary_opts)}
    options = {name: names | {"--help"}}
    for word, child in getattr(command, "commands", {}).items():
        options |= options_by_command(child, f"{name} {word}")
    return options


OPTIONS = options_by_command(typer.main.get_command(app))


def documented_commands():
    for page, line in found(r"(?:^|\$ |\| |=\S+ |bin/)(finreason (?!is )(?:[a-z]|--).*)"):
        typed = re.split(r" # | \| | > ", re.sub(r"\"[^\"]*\"|'[^']*'", "TEXT", line))[0]
        command = "finreason"
        for word in typed.split()[1:]:
            is_group = any(name.startswith(f"{command} ") for name in OPTIONS)
            if not is_group or not re.fullmatch("[a-z][a-z-]*", word):
                break
            command += f" {word}"
        yield page, command, re.findall(FLAG, typed)


def test_each_command_line_names_a_command_and_its_own_options():
    unknown = [
        f"{page}: {command} {flag}"
        for page, command, flags in documented_commands()
        for flag in ("--help", *flags)
        if flag not in OPTIONS.get(command, ())
    ]
    assert unknown == []


def test_each_command_is_in_the_manual():
    documented = {command for _, command, _ in documented_commands()}
    leaves = {name for name in OPTIONS if not any(own.startswith(f"{name} ") for own in OPTIONS)}
    assert leaves - documented == set()


def test_each_option_that_is_named_alone_belongs_to_a_command_or_a_benchmark():
    scripts = " ".join(path.read_text("utf-8") for path in ROOT.glob("benchmarks/*.py"))
    known = set(re.findall(FLAG, scripts)).union(*OPTIONS.values())
    assert [(page, flag) for page, flag in found(f"^{FLAG}") if flag not in known] == []


@pytest.mark.parametrize(
    ("pattern", "owner"),
    [
        (r"(?<![\w/.])finreason\.([A-Z]\w+|__\w+|\w+(?=\())", "finreason"),
        (r"\b(?:[Rr]easoner|Reasoner\.load\(\))\.(\w+)\(", "finreason:Reasoner"),
    ],
)
def test_each_python_name_exists(pattern, owner):
    owner = pkgutil.resolve_name(owner)
    assert [(page, name) for page, name in found(pattern) if not hasattr(owner, name)] == []


def test_each_public_python_name_is_in_the_manual():
    manual = " ".join(PAGES.values())
    assert [name for name in finreason.__all__ if name not in manual] == []


def test_each_module_and_script_to_run_exists():
    for page, module in found(r"python -m (finreason[\w.]*)"):
        assert importlib.util.find_spec(module), page
    for page, script in found(r"python ((?:benchmarks|tests)/[\w/]+\.py)"):
        assert (ROOT / script).is_file(), page


def names_in_table(page, header, column=0):
    rows = re.search(rf"^\| {header} \|.*?\n\n", PAGES[page], re.MULTILINE | re.DOTALL)[0]
    cells = " ".join(row.split("|")[column + 1] for row in rows.strip().splitlines())
    return set(re.findall(r"`([\w-]+)", cells))


def test_the_table_of_deployments_names_real_ones():
    deployed = yaml.safe_load((ROOT / "prefect.yaml").read_text("utf-8"))["deployments"]
    assert (
        {"pipeline"}
        <= names_in_table("operations.md", "Deployment")
        <= {own["name"] for own in deployed}
    )


def test_the_table_of_views_names_real_ones():
    """The dictionary, which has its own test, gives every view's columns."""
    assert (
        {"leaderboard"}
        <= names_in_table("warehouse.md", "Question", column=1)
        <= set(definitions())
    )
