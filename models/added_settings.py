"""Settings that are younger than some stored models, each with the value that those models had.

A new setting gets a row here, and raises the checkpoint format. Its default is then free to change.
"""

from copy import deepcopy
from typing import Any

from pydantic import BeforeValidator

_ADDED: dict[str, object] = {
    "ranker.doubt": 0.0,
    "ranker_training.muon": False,
    "rmmanr.additions.neighbours": False,
    "rmmanr.additions.ranker_teaches": False,
    "rmmanr.additions.word_dropout": False,
    "rmmanr.exercises": 0,
    "training.muon": False,
}


def whole_recipe(stored: dict[str, Any]) -> dict[str, Any]:
    """A recipe from an earlier format, with the settings that it left unsaid."""
    recipe = deepcopy(stored)
    for section, name, value in _places(recipe):
        section.setdefault(name, value)
    return recipe


def whole_section(name: str) -> BeforeValidator:
    """For the copy of one section that a network keeps beside its weights, which never changes."""
    return BeforeValidator(
        lambda given: whole_recipe({name: given})[name] if isinstance(given, dict) else given
    )


def recipe_identity(recipe: dict[str, Any]) -> dict[str, Any]:
    """What is hashed. A new setting that changes nothing gives no new id, and no new training."""
    identity = deepcopy(recipe)
    for section, name, value in _places(identity):
        if section.get(name) == value:
            del section[name]
    return identity


def _places(recipe: dict[str, Any]) -> list[tuple[dict[str, Any], str, object]]:
    """A model's recipe has only the sections that its family uses."""
    places = []
    for path, value in _ADDED.items():
        *parents, name = path.split(".")
        section: Any = recipe
        for parent in parents:
            section = section and section.get(parent)
        if section:
            places.append((section, name, value))
    return places
