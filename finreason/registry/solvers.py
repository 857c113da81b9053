"""The engines that can execute a program. Nothing heavy is imported until one is opened."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

from finreason.core.errors import FinreasonError
from finreason.rules.arithmetic.calculator import Calculator
from finreason.rules.arithmetic.engine import MetaRuleEngine
from finreason.rules.arithmetic.refeed import RefeedFormatter
from finreason.rules.arithmetic.scripted import engine as scripted_engine
from finreason.rules.arithmetic.scripted import refeed as scripted
from finreason.rules.programs.solver import Engine, FloatEngine

if TYPE_CHECKING:
    from finreason.models.metarule.storage import StoredModel

SolverName = Literal["float", "metarule"]


class Solves(Protocol):
    def solve(self, text: str, places: int | None = ..., trace: list[str] | None = ...) -> str: ...

    def solve_all(
        self, texts: Iterable[str], places: int | None = ...
    ) -> Iterator[str | FinreasonError]: ...


def open_engine(solver: SolverName, trace: list[str] | None = None) -> Engine[Any]:
    """MetaRuleGPT appends its digit-level trace to `trace`, and never falls back to floats."""
    if solver == "float":
        return FloatEngine()
    calculator = open_calculator()
    if isinstance(calculator, Calculator):
        return MetaRuleEngine(calculator, trace)
    assert isinstance(calculator, scripted.RefeedFormatter)
    return scripted_engine.MetaRuleEngine(calculator, trace)


def open_calculator(model: str | None = None, *, fast: bool = False, cache: bool = True) -> Solves:
    """Around the named model or the champion, which must be certified."""
    from finreason.models.checkpoint import read_manifest
    from finreason.registry.models import find_arithmetic_model

    folder = find_arithmetic_model(model, fast)
    return _certified(folder, read_manifest(folder).model_hash, fast, cache)


def calculator_of(model: "StoredModel", fast: bool = False, cache: bool = True) -> Solves:
    """A checkpoint is run with the rule set that its certificate names."""
    if model.is_scripted:
        alignment: Literal["formatter", "network"] = "formatter" if fast else "network"
        return scripted.RefeedFormatter(model.rewrite, alignment, cache=cache)
    return Calculator(RefeedFormatter(model.rewrite, cache=cache))


@lru_cache(maxsize=4)
def _certified(folder: Path, model_hash: str, fast: bool, cache: bool) -> Solves:
    """`model_hash` is here so that retrained weights are loaded afresh."""
    from finreason.models.metarule.storage import load_model

    model = load_model(folder)
    model.require_certified()
    return calculator_of(model, fast, cache)
