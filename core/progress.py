"""How long work reports its progress without knowing who shows it."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with what is being done, the units done so far, and the units in all."""


def no_progress(activity: str, done: int, total: int) -> None:
    """Show nothing."""
