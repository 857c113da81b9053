"""The engines that can execute a program. Nothing heavy is imported until one is opened."""

from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from finreason.rules.arithmetic.engine import MetaRuleEngine
from finreason.rules.arithmetic.refeed import RefeedFormatter
from finreason.rules.arithmetic.sheet import Alignment
from finreason.rules.programs.solver import Engine, FloatEngine

SolverName = Literal["float", "metarule"]


def open_engine(solver: SolverName, trace: list[str] | None = None) -> Engine[Any]:
    """MetaRuleGPT appends its digit-level trace to `trace`, and never falls back to floats."""
    return MetaRuleEngine(open_formatter(), trace) if solver == "metarule" else FloatEngine()


def open_formatter(
    model: str | None = None, alignment: Alignment = "network", *, cache: bool = True
) -> RefeedFormatter:
    """Around the named model or the champion, which must be certified."""
    from finreason.models.checkpoint import read_manifest
    from finreason.registry.models import find_model

    folder = find_model(model, "arithmetic")
    return _certified_formatter(folder, read_manifest(folder).model_hash, alignment, cache)


@lru_cache(maxsize=4)
def _certified_formatter(
    folder: Path, model_hash: str, alignment: Alignment, cache: bool
) -> RefeedFormatter:
    """`model_hash` is here so that retrained weights are loaded afresh."""
    from finreason.models.metarule.storage import load_model

    model = load_model(folder)
    model.require_certified()
    return RefeedFormatter(model.rewrite, alignment, cache=cache)
