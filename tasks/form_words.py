"""What the UI's forms say: their fields' labels, and the names that they make up for runs."""

import re
from collections.abc import Collection
from typing import Any

from coolname.data import config as random_words

from finreason.models.profiles import TrainingOptions

_VALUES = r"cpu|cuda|smoke|scratch|retrieved|gold|sample|point|comma|\d+"
_COMMAND_OR_FLAG = re.compile(
    r"`[^-`][^`]*`"
    r"|`?(?<![\w/-])--(?P<flag>[a-z]+(?:-[a-z]+)*)"
    rf"(?: (?P<value>{_VALUES})\b| [A-Z]{{3,}}\b)?`?"
)
# The form fills Run Name with one of these and an animal; the API, with any adjective and one.
_NAMED_BY_FORM = re.compile(
    "(Awesome|Rustic|Small|Gorgeous|Fantastic|Sleek|Intelligent|Unbranded|Refined|Licensed|Generic"
    r"|Practical|Ergonomic|Handcrafted|Tasty|Handmade|Incredible)-[^a-z].*"
)


def is_random_name(name: str) -> bool:
    adjective, _, noun = name.partition("-")
    lists: dict[str, Any] = random_words
    holders = [
        {kind for kind, own in lists.items() if word in own.get("words", ())}
        for word in (adjective, noun)
    ]
    is_animal = bool(holders[0]) and any(kind.startswith("animal") for kind in holders[1])
    return is_animal or bool(_NAMED_BY_FORM.fullmatch(name))


def in_form_words(message: str, fields: Collection[str]) -> str:
    """Flags become fields. A command in backticks stays, as does a flag that the form lacks."""

    def reworded(found: re.Match[str]) -> str:
        name = (found["flag"] or "").replace("-", "_")
        if name not in fields and name not in TrainingOptions.model_fields:
            return found[0]
        label = name if name in fields else name.replace("_", " ").title()  # as the UI shows each
        return f'"{label}: {found["value"]}"' if found["value"] else f'"{label}"'

    return _COMMAND_OR_FLAG.sub(reworded, message)
