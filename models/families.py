"""The table of model families. Flags, forms, pipelines, loading and the registry follow from it.

Reading it imports no model: a row names its functions, which are imported when they are called.
"""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

from finreason.core.errors import InputError
from finreason.models.plugins import installed_family, installed_names

if TYPE_CHECKING:
    from finreason.core.example import Gold, Question
    from finreason.models.checkpoint import Manifest
    from finreason.models.drafts import RowReader
    from finreason.rules.programs.prediction import Prediction

Kind = Literal["finqa", "arithmetic", "concepts", "filings"]
"""What a model is for. Each kind has one champion."""

SHIPPED: dict[Kind, Path] = {
    "finqa": Path(__file__).parent / "shipped",
    "arithmetic": Path(__file__).parent / "metarule/shipped",
    "concepts": Path(__file__).parent / "concepts/shipped",
    "filings": Path(__file__).parent / "finder/shipped",
}


class QuestionModel(Protocol):
    """What `load` gives for a family of the kind `finqa`."""

    @property
    def manifest(self) -> "Manifest": ...

    def predict(
        self,
        questions: Sequence["Question"],
        rows: "RowReader" = ...,
        gold_facts: Sequence["Gold"] | None = None,
    ) -> list["Prediction"]: ...


@dataclass(frozen=True)
class Family:
    variants: tuple[str, ...]  # what `finreason train` takes, and manifests give as their system
    train: Callable[..., Any]  # for the kind `finqa`: from a Job to its saved checkpoint's manifest
    load: Callable[[Path], Any]
    kind: Kind = "finqa"
    recipe: tuple[str, ...] = ()  # the fields of a profile's Recipe that it uses
    version: int = 1  # raise it when the same recipe and data would give another model
    parts: tuple[str, ...] = ()  # variants that are trained first, and that it joins
    pipelines: tuple[str, ...] = ()  # the profiles whose pipeline trains its first variant
    flags: tuple[str, ...] | None = None  # all that `finreason train` takes for it, if not every
    other_systems: tuple[str, ...] = ()  # that its manifests may give

    @property
    def has_retriever(self) -> bool:
        return "retriever" in self.recipe


def _imported(name: str) -> Callable[..., Any]:
    return lambda *arguments: pkgutil.resolve_name(f"finreason.models.{name}")(*arguments)


_RETRIEVER = ("retriever", "max_questions")
_NETWORK = ("rmmanr", "training")
_RANKER = ("ranker", "ranker_training")

FAMILIES = (
    Family(
        variants=("rmmanr", "rmnr", "manr", "baseline"),
        train=_imported("fitting:fit_network"),
        load=_imported("predictor:Predictor.load"),
        recipe=_RETRIEVER + _NETWORK,
        pipelines=("smoke", "quick", "cpu", "gpu", "paper"),
    ),
    Family(
        variants=("ranker",),
        train=_imported("fitting:fit_ranker"),
        load=_imported("predictor:Predictor.load"),
        recipe=_RETRIEVER + _RANKER,
        pipelines=("quick", "cpu", "gpu"),
    ),
    Family(
        variants=("ensemble",),
        train=_imported("fitting:fit_ensemble"),
        load=_imported("predictor:Predictor.load"),
        recipe=_RETRIEVER + _NETWORK + _RANKER,
        parts=("rmmanr", "ranker"),
        pipelines=("quick", "cpu", "gpu"),
    ),
    Family(
        variants=("metarulegpt", "metarule_heldout", "whole_sum_control"),
        train=_imported("metarule.training:train_network"),
        load=_imported("metarule.storage:load_model"),
        kind="arithmetic",
        flags=("variant", "profile", "seed", "device", "force"),
        other_systems=("metarule_uncertified",),
    ),
    Family(
        variants=("concepts",),
        train=_imported("concepts.training:fit"),
        load=_imported("concepts.model:ConceptModel.load"),
        kind="concepts",
        version=2,
        flags=("source", "promote", "force"),
    ),
    Family(  # with the reader of questions and the judge, which are trained beside it
        variants=("finder",),
        train=_imported("finder.training:fit_finder"),
        load=_imported("finder.model:FinderModel.load"),
        kind="filings",
        flags=("profile", "dataset", "source", "seed", "start_from", "split", "promote", "force"),
    ),
)


def family_of(system: str) -> Family:
    """Ours, or else the one that an installed package adds under this name."""
    if family := _built_in(system):
        return family
    if added := installed_family(system):
        train, load = (
            partial(_imported(f"plugin_models:{own}"), added) for own in ("train", "load")
        )
        return Family((system,), train, load, recipe=("max_questions",), version=added.version)
    raise InputError(
        f"There is no model family for {system!r}. Install the package that adds it, "
        f"or choose from: {', '.join(variant_names())}."
    )


def kind_of_system(system: str) -> Kind:
    """Installed families answer questions, so none has to be present to say so."""
    family = _built_in(system)
    return family.kind if family else "finqa"


def variant_names(kind: Kind | None = None) -> list[str]:
    """All that can be trained, ours first."""

    ours = [name for row in FAMILIES if kind in (None, row.kind) for name in row.variants]
    added = installed_names() if kind in (None, "finqa") else set()
    return ours + sorted(name for name in added if not _built_in(name))


def pipeline_variants(profile: str) -> tuple[str, ...]:
    """The models for questions that the whole pipeline trains, each after its parts."""
    return tuple(family.variants[0] for family in FAMILIES if profile in family.pipelines)


def _built_in(system: str) -> Family | None:
    return next((row for row in FAMILIES if system in row.variants + row.other_systems), None)
