"""The engines that can execute a program. Nothing heavy is imported until one is opened."""

from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from finreason.rules.arithmetic.calculator import Calculator
from finreason.rules.arithmetic.engine import MetaRuleEngine
from finreason.rules.arithmetic.refeed import RefeedFormatter
from finreason.rules.programs.solver import Engine, FloatEngine

SolverName = Literal["float", "metarule"]


def open_engine(solver: SolverName, trace: list[str] | None = None) -> Engine[Any]:
    """MetaRuleGPT appends its digit-level trace to `trace`, and never falls back to floats."""
    return FloatEngine() if solver == "float" else MetaRuleEngine(open_calculator(), trace)


def open_calculator(model: str | None = None, *, cache: bool = True) -> Calculator:
    """Around the named model or the champion, which must be certified."""
    from finreason.models.checkpoint import read_manifest
    from finreason.registry.models import find_arithmetic_model

    folder = find_arithmetic_model(model)
    return _certified(folder, read_manifest(folder).model_hash, cache)


@lru_cache(maxsize=4)
def _certified(folder: Path, model_hash: str, cache: bool) -> Calculator:
    """`model_hash` is here so that retrained weights are loaded afresh."""
    from finreason.models.metarule.storage import load_model

    model = load_model(folder)
    model.require_certified()
    return Calculator(RefeedFormatter(model.rewrite, cache=cache))
