"""Messages name the command line's flags. Someone who filled in a form needs its fields."""

import re
from collections.abc import Collection

from finreason.models.profiles import TrainingOptions

_VALUES = r"cpu|cuda|smoke|scratch|retrieved|gold|sample|point|comma|\d+"
_COMMAND_OR_FLAG = re.compile(
    r"`[^-`][^`]*`"
    r"|`?(?<![\w/-])--(?P<flag>[a-z]+(?:-[a-z]+)*)"
    rf"(?: (?P<value>{_VALUES})\b| [A-Z]{{3,}}\b)?`?"
)


def in_form_words(message: str, fields: Collection[str]) -> str:
    """A whole command in backticks stays as it is, as does a flag that the form lacks."""

    def reworded(found: re.Match[str]) -> str:
        name = (found["flag"] or "").replace("-", "_")
        if name not in fields and name not in TrainingOptions.model_fields:
            return found[0]
        label = name if name in fields else name.replace("_", " ").title()  # as the UI shows each
        return f'"{label}: {found["value"]}"' if found["value"] else f'"{label}"'

    return _COMMAND_OR_FLAG.sub(reworded, message)
