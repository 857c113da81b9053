"""Answers numerical questions about financial reports with small, auditable programs.

The names in `__all__` are the whole public Python interface; every submodule is private.
They load on first use, because torch and Prefect take seconds to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from finreason.core.errors import FinreasonError, InputError
from finreason.core.version import __version__ as __version__

if TYPE_CHECKING:
    from finreason.ask.calculator import calculate
    from finreason.ask.reasoner import Reasoner
    from finreason.models.plugins import ModelFamily
    from finreason.warehouse.dataframes import query

__all__ = ["FinreasonError", "InputError", "ModelFamily", "Reasoner", "calculate", "query"]

_LAZY_EXPORTS = {
    "ModelFamily": "models.plugins",
    "Reasoner": "ask.reasoner",
    "calculate": "ask.calculator",
    "query": "warehouse.dataframes",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY_EXPORTS[name]}"), name)
