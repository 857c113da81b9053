"""`finreason calc`, and the two commands that let an outside system sit the arithmetic tests."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from finreason.core.errors import InputError
from finreason.core.spreadsheets import write_csv
from finreason.core.text import decode, read_text
from finreason.rules.arithmetic.syntax import MAX_PLACES, ProblemError, parse_problem

app = typer.Typer()

_MAX_FILE_BYTES = 20_000_000


# Unknown options are let through, so that an expression can start with a minus sign.
@app.command(context_settings={"ignore_unknown_options": True})
def calc(
    expression: Annotated[
        str | None, typer.Argument(help='Such as "78+263", "1/3 < 0.34" or "(1,2,3)x(4,5,6)".')
    ] = None,
    file: Annotated[
        Path | None, typer.Option(help="One expression a line; - is standard input.")
    ] = None,
    places: Annotated[
        int | None,
        typer.Option(
            min=0, max=MAX_PLACES, help="Round to this many. Default: exact; 5 after a division."
        ),
    ] = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show each rewrite and its rule.")] = False,
    cache: Annotated[bool, typer.Option(help="Remember the network's outputs.")] = True,
    model: Annotated[
        str | None, typer.Option(help="A certified model's id or folder. Default: the champion.")
    ] = None,
) -> None:
    """Do arithmetic with MetaRuleGPT, and print the bare result."""
    from finreason.registry.solvers import open_calculator

    problems = _checked_problems(expression, file)
    calculator = open_calculator(model, cache=cache)
    if trace:
        for where, text in problems.items():
            lines: list[str] = []
            with _located(where):
                result = calculator.solve(text, places, lines)
            typer.echo("\n".join([*lines, result]))
        return
    for where, outcome in zip(
        problems, calculator.solve_all(problems.values(), places), strict=True
    ):
        with _located(where):
            if not isinstance(outcome, str):
                raise outcome
        typer.echo(outcome)


@app.command()
def problems(
    per_set: Annotated[
        int | None, typer.Option(min=1, help="Only the first so many of each test set.")
    ] = None,
) -> None:
    """Print the arithmetic test sets as CSV, with an empty column for another system's answers."""
    from finreason.rules.arithmetic.problems import first_of_each
    from finreason.stages.scoring.arithmetic import all_cases

    cases = first_of_each(all_cases(), per_set)
    rows = ((case.test_set, case.problem, "") for case in cases)
    write_csv(sys.stdout, [("test_set", "problem", "answer"), *rows])


@app.command()
def score_arithmetic(
    answers: Annotated[
        Path, typer.Argument(help="What `finreason problems` printed, filled in: CSV or JSON.")
    ],
    name: Annotated[
        str | None, typer.Option(help="Also store them in the warehouse, as this system.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score another system's answers to the arithmetic test sets. A blank answer is wrong."""
    from finreason.cli.tables import show_table
    from finreason.stages.scoring.arithmetic import score_answers
    from finreason.stages.scoring.predictions import check_name
    from finreason.warehouse.writer import record_run

    if name is not None:
        check_name(name)
    with nullcontext() if name is None else record_run("score") as run:
        scores = score_answers(run, answers, name)
    if as_json:
        typer.echo(json.dumps(scores))
    else:
        show_table("", list(scores[0]), [list(score.values()) for score in scores])


def _checked_problems(expression: str | None, file: Path | None) -> dict[str, str]:
    """Each well-formed problem, keyed by how a message about it starts."""
    if expression is not None and file is None:
        found = {"": expression}
    elif file is not None and expression is None:
        found = _read_lines(file)
    else:
        raise InputError('Give either an expression in quotes, as in "78+263", or --file.')
    for where, text in found.items():
        with _located(where):
            parse_problem(text)
    return found


def _read_lines(file: Path) -> dict[str, str]:
    is_piped = str(file) == "-"
    text = decode(sys.stdin.buffer.read()) if is_piped else read_text(file, _MAX_FILE_BYTES)
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    # A spreadsheet quotes a cell that holds commas, and `problems` one that starts with a sign.
    found = {f"Line {number}: ": line.strip("\"'") for number, line in lines if line}
    if not found:
        raise InputError(f"{'Standard input' if is_piped else file} holds no expressions.")
    return found


@contextmanager
def _located(where: str) -> Iterator[None]:
    try:
        yield
    except ProblemError as error:
        raise ProblemError(f"{where}{error}") from error
