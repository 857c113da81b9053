"""Trains one system on one dataset, from the retriever to a calibrated checkpoint."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from filelock import FileLock

from finreason.core.context import is_forced, run_context
from finreason.core.errors import InputError
from finreason.core.example import Dataset, Example
from finreason.core.files import content_hash, file_hash, versioned
from finreason.core.settings import models_folder, training_folder
from finreason.models.added_settings import recipe_identity
from finreason.models.checkpoint import Manifest, open_checkpoint, saved_at
from finreason.models.families import Family, family_of
from finreason.models.profiles import (
    Recipe,
    TrainingOptions,
    resolve_recipe,
    with_encoder_rate,
)
from finreason.models.training.config import TrainingConfig

_TUNING_RATE = 0.25
_RETRIEVER_VERSION = 1
_ID_VERSION = 1  # raising it would have every stored model trained again


@dataclass(frozen=True)
class Job:
    dataset: Dataset
    options: TrainingOptions
    base: Path | None = None  # the checkpoint that is fine-tuned
    base_data: Dataset | None = None  # those of its datasets that are at hand
    base_pages: frozenset[str] = frozenset()
    encoder_copy: Path | None = None  # of an encoder's folder that is on another machine
    trainer: Callable[["Job"], Manifest] | None = None  # in place of the family's own

    @cached_property
    def family(self) -> Family:
        return family_of(self.options.variant)

    @cached_property
    def recipe(self) -> Recipe:
        recipe = resolve_recipe(self.options)
        if self._base is None:
            return recipe
        if self.options.sets_shape:
            raise InputError(
                "A fine-tuned model keeps its base's encoder, layers, input length, heads, recall, "
                "Selector and additions. Leave those options out, or use --start-from scratch."
            )
        base = Recipe.model_validate(recipe.model_dump() | _recipe_of(self._base))
        # The profile says how long; the rates are a fraction of those that suited the base.
        chosen = self.options.learning_rate
        schedules = {
            name: _tuning(getattr(recipe, name), getattr(base, name), chosen)
            for name in ("training", "ranker_training")
        }
        schedules["training"] = with_encoder_rate(schedules["training"], self.options)
        return base.model_copy(update=schedules | {"max_questions": recipe.max_questions})

    @property
    def examples(self) -> tuple[Example, ...]:
        """What it is trained on."""
        return (*self._own_examples, *self._replayed)

    @property
    def _own_examples(self) -> tuple[Example, ...]:
        return self.dataset.splits["train"][: self.recipe.max_questions]

    @cached_property
    def _replayed(self) -> list[Example]:
        """Some of the base's training questions, so that fine-tuning forgets less."""
        pool = self.base_data.splits["train"] if self.base_data else ()
        count = min(len(pool), round(self.options.replay * len(self._own_examples)))
        return Random(self.options.seed).sample(pool, count)

    @cached_property
    def _base(self) -> Manifest | None:
        if self.base is None:
            return None
        base, variant = open_checkpoint(self.base), self.options.variant
        if variant not in tunable_variants(base):
            raise InputError(
                f"{base.model_id} cannot be fine-tuned as {variant}. Train `{base.system}` from it."
            )
        return base

    @property
    def parts(self) -> list["Job"]:
        """The jobs whose models an ensemble joins."""
        return [
            replace(self, options=self.options.model_copy(update={"variant": variant}))
            for variant in self.family.parts
        ]

    @cached_property
    def config(self) -> dict[str, Any]:
        """The parts of the recipe that this system uses."""
        return self.recipe.model_dump(mode="json", include=set(self.family.recipe))

    @property
    def encoder(self) -> str:
        """Where this machine finds it."""
        return str(self.encoder_copy or self.recipe.rmmanr.encoder)

    @property
    def encoder_files(self) -> list[Path]:
        """None, unless the encoder is a folder."""
        folder = Path(self.encoder)
        is_local = "rmmanr" in self.config and (folder / "config.json").is_file()
        return sorted(filter(Path.is_file, folder.iterdir())) if is_local else []

    @cached_property
    def model_id(self) -> str:
        """A hash of all that the model depends on, so that none is trained twice."""
        options = self.options
        base_hash = self._base and self._base.model_hash
        encoder = [*map(file_hash, self.encoder_files)]
        inputs = recipe_identity(self.config), options.seed, base_hash, encoder
        replayed = [example.id for example in self._replayed]
        digest = self._hash(self.family.version, *inputs, *[replayed] * bool(replayed))
        return f"{options.variant}-{options.profile}-{digest}"

    @property
    def folder(self) -> Path:
        return models_folder() / self.model_id

    @property
    def state_folder(self) -> Path:
        return training_folder() / self.model_id

    @property
    def retriever_folder(self) -> Path:
        retriever = self.recipe.retriever.model_dump(mode="json")
        digest = self._hash(_RETRIEVER_VERSION, retriever, self.recipe.max_questions)
        return training_folder() / f"retriever-{digest}"

    def forget_retriever(self) -> None:
        training_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(self.retriever_folder.with_suffix(".lock")):
            shutil.rmtree(self.retriever_folder, ignore_errors=True)

    def _hash(self, version: int, *values: object) -> str:
        data = self.dataset.name, self.dataset.content_hash
        return versioned(version, _ID_VERSION, *data, values)[:10]

    def new_manifest(self) -> Manifest:
        named = self.dataset.first_to_train_on(self.recipe.max_questions)
        pages = [page_keys(name, example) for name, example in named]
        pages += [page_keys("", example) for example in self._replayed]
        return Manifest(
            model_id=self.model_id,
            system=self.options.variant,
            profile=self.options.profile,
            dataset=self.dataset.name,
            data_hash=self.dataset.content_hash,
            seed=self.options.seed,
            config=self.config | {"options": self.options.model_dump(mode="json")},
            base_model=self._base.model_id if self._base else None,
            trained_pages=sorted(self.base_pages.union(*pages)),
        )

    def run(self) -> Manifest:
        """Train, resume, or reuse the finished model.

        Forced, it trains again, with whatever it was made from unless that has been redone since:
        so a forced pipeline redoes each shared part once.
        """
        force, saved = is_forced(), saved_at(self.folder)
        for part in self.parts:
            with run_context(force=force and saved_at(part.folder) < saved):
                part.run()
        training_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(self.state_folder.with_suffix(".lock")):
            newest_part = max((saved_at(part.folder) for part in self.parts), default=0)
            if not force and saved_at(self.folder) > newest_part:
                return open_checkpoint(self.folder)
            if force and 0 < saved_at(self.retriever_folder) < saved:
                self.forget_retriever()
            manifest: Manifest = (self.trainer or self.family.train)(self)
            shutil.rmtree(self.state_folder, ignore_errors=True)
            return manifest


def page_keys(dataset: str, example: Example) -> tuple[str, str]:
    """A page is known by its text, and after a correction by its id."""
    page = example.question.page
    text = content_hash(page.before, page.table, page.after)
    return text[:10], content_hash(dataset, example.page_id)[:10]


def tunable_variants(base: Manifest) -> tuple[str, ...]:
    """The systems that can start from this model, each after its parts."""
    if "retriever" not in base.config:  # an installed family's training takes no base
        return ()
    return (*family_of(base.system).parts, base.system)


def _recipe_of(manifest: Manifest) -> dict[str, Any]:
    return {name: value for name, value in manifest.config.items() if name in Recipe.model_fields}


def _tuning(own: TrainingConfig, base: TrainingConfig, chosen_rate: float) -> TrainingConfig:
    rate = chosen_rate or base.learning_rate * _TUNING_RATE
    scaled = base.at_rate(rate)
    rates = {"learning_rate": rate, "encoder_learning_rate": scaled.encoder_learning_rate}
    return own.model_copy(update=rates | {"muon": base.muon})
