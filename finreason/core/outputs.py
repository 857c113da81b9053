"""Where a command may write. Every output path passes here before the work starts."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from finreason.core.errors import InputError
from finreason.core.files import user_path
from finreason.core.settings import home

_STORED = ("warehouse", "models", "training", "datasets", "filings")


def checked_output(out: Path, inputs: Iterable[Path] = (), suffixes: Sequence[str] = ()) -> Path:
    """The path to write, once it is known to be no input, by any name, and no stored data.

    An input that is a folder stands for every file that is in it already.
    """
    path = user_path(out).resolve()
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"--out {out} must end in {' or '.join(suffixes)}.")
    for name in _STORED:
        if path.is_relative_to((home() / name).resolve()):
            raise InputError(f"--out {out} is inside the {name} folder. Choose another place.")
    if not path.exists():
        return path
    if not path.is_file():
        raise InputError(f"--out {out} is a folder or a device. Name a new file.")
    for source in map(user_path, inputs):
        if any(_is_same(source, place) for place in (path, *path.parents)):
            raise InputError(f"--out {out} would write over the input {source}. Name a new file.")
    return path


def _is_same(source: Path, place: Path) -> bool:
    """By the file itself: links, and disks that ignore case, give one file many names."""
    try:
        return source.samefile(place)
    except (OSError, ValueError):  # an input that cannot be read is reported where it is read
        return False
