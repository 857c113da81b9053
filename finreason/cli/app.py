"""The `finreason` command. Commands import the heavy libraries only once they run."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from finreason.cli import (
    arithmetic,
    ask,
    correct,
    datasets,
    doctor,
    evaluate,
    fetch,
    operations,
    pipeline,
    policy,
    predict,
    read,
    score,
    statements,
    train,
    warehouse,
    workbench,
)
from finreason.cli.console import notices
from finreason.core.errors import FinreasonError
from finreason.core.files import naming_full_disk
from finreason.core.garbage import collect_garbage_rarely
from finreason.core.settings import home
from finreason.core.version import __version__

app = typer.Typer(
    help="Answer numerical questions about financial reports with small, auditable programs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (
    pipeline,
    train,
    evaluate,
    read,
    ask,
    correct,
    statements,
    fetch,
    workbench,
    arithmetic,
    predict,
    score,
    datasets,
    policy,
    warehouse,
    operations,
    doctor,
):
    app.add_typer(commands.app)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"finreason {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the release."
        ),
    ] = False,
) -> None:
    pass


class _Notices(logging.Handler):
    """Through the console that draws the progress bars, so that a notice does not tear them."""

    def emit(self, record: logging.LogRecord) -> None:
        notices.print(self.format(record))


@contextmanager
def _naming_full_home() -> Iterator[None]:
    """For the writes that libraries make, such as those of locks and logs."""
    try:
        yield
    except OSError as error:
        path = error.filename
        with naming_full_disk(Path(path).parent if isinstance(path, str | Path) else home()):
            raise


def main() -> None:
    collect_garbage_rarely()
    # Notices from the layers below arrive through `logging`.
    logger = logging.getLogger("finreason")
    logger.addHandler(_Notices())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        with _naming_full_home():
            app()
    except FinreasonError as error:
        notices.print(f"Error: {error}")
        sys.exit(error.exit_status)
    except OSError as error:
        notices.print(f"Error: {error}")
        sys.exit(1)
