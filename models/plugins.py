"""Model families that installed packages add, through the entry points `finreason.families`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path

from finreason.core.errors import FinreasonError
from finreason.core.example import Example, Question

ENTRY_POINTS = "finreason.families"

Answerer = Callable[[Question], tuple[str, float]]


@dataclass(frozen=True, kw_only=True)
class ModelFamily:
    """A team's own kind of model. Its entry point's name is what `finreason train` takes.

    `train(examples, folder, seed)` writes the model's files; leave it out if there is nothing to
    learn. `load(folder)` gives a function from a question to a program and a confidence.
    Raise `version` when either changes, so that older models and results are not reused.
    """

    load: Callable[[Path], Answerer]
    train: Callable[[Sequence[Example], Path, int], None] | None = None
    version: int = 1


def installed_names() -> set[str]:
    return entry_points(group=ENTRY_POINTS).names


def installed_family(name: str) -> ModelFamily | None:
    for entry_point in entry_points(group=ENTRY_POINTS, name=name):
        try:
            added = entry_point.load()
        except (ImportError, AttributeError) as error:
            raise FinreasonError(
                f"The family {name} cannot be loaded from {entry_point.value}: {error}. "
                "Reinstall its package."
            ) from error
        if not isinstance(added, ModelFamily):
            raise FinreasonError(f"{entry_point.value} must be a finreason.ModelFamily.")
        return added
    return None
