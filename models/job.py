"""Trains one system on one dataset, from the retriever to a calibrated checkpoint."""

import shutil
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from finreason.core.errors import InputError
from finreason.core.example import Dataset
from finreason.core.files import content_hash, file_hash
from finreason.core.progress import Progress, no_progress
from finreason.core.settings import models_folder, training_folder
from finreason.models.checkpoint import FORMAT_VERSION, Manifest, open_checkpoint
from finreason.models.profiles import Recipe, TrainingOptions, resolve_recipe

_ENSEMBLE_PARTS = ("rmmanr", "ranker")


@dataclass(frozen=True)
class Job:
    dataset: Dataset
    options: TrainingOptions
    base: Path | None = None  # the checkpoint that is fine-tuned

    @cached_property
    def recipe(self) -> Recipe:
        recipe = resolve_recipe(self.options)
        if self._base is None:
            return recipe
        # The base's shape stays; only the way it is trained is this profile's.
        kept = {
            key: self._base.config[key]
            for key in ("retriever", "rmmanr", "ranker")
            if key in self._base.config
        }
        return Recipe.model_validate(dict(recipe) | kept)

    @cached_property
    def _base(self) -> Manifest | None:
        if self.base is None:
            return None
        base, variant = open_checkpoint(self.base), self.options.variant
        if variant not in (base.system, *(_ENSEMBLE_PARTS if base.system == "ensemble" else ())):
            raise InputError(
                f"{base.model_id} cannot be fine-tuned as {variant}. Train `{base.system}` from it."
            )
        return base

    @property
    def parts(self) -> list["Job"]:
        """The jobs whose models an ensemble joins."""
        variants = _ENSEMBLE_PARTS if self.options.variant == "ensemble" else ()
        return [
            replace(self, options=self.options.model_copy(update={"variant": v})) for v in variants
        ]

    @cached_property
    def config(self) -> dict[str, Any]:
        """The parts of the recipe that this system uses."""
        of_ranker, of_network = {"ranker", "ranker_training"}, {"rmmanr", "training"}
        unused = {"ranker": of_network, "ensemble": set()}.get(self.options.variant, of_ranker)
        return self.recipe.model_dump(mode="json", exclude=unused)

    @cached_property
    def model_id(self) -> str:
        """A hash of all that the model depends on, so that none is trained twice."""
        options = self.options
        base_hash = self._base and self._base.model_hash
        encoder = Path(self.recipe.rmmanr.encoder)
        is_local = "rmmanr" in self.config and (encoder / "config.json").is_file()
        encoder_files = sorted(filter(Path.is_file, encoder.iterdir())) if is_local else []
        digest = self._hash(self.config, options.seed, base_hash, [*map(file_hash, encoder_files)])
        return f"{options.variant}-{options.profile}-{digest}"

    @property
    def folder(self) -> Path:
        return models_folder() / self.model_id

    @property
    def state_folder(self) -> Path:
        return training_folder() / self.model_id

    @property
    def retriever_folder(self) -> Path:
        return training_folder() / f"retriever-{self._hash(self.config['retriever'])}"

    def _hash(self, *values: object) -> str:
        return content_hash(FORMAT_VERSION, self.dataset.name, self.dataset.content_hash, values)[
            :10
        ]

    def run(self, force: bool = False, progress: Progress = no_progress) -> Manifest:
        """Train, resume, or reuse the finished model. `force` trains it again from nothing."""
        for part in self.parts:
            part.run(progress=progress)
        training_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(self.state_folder.with_suffix(".lock")):
            if force:
                shutil.rmtree(self.state_folder, ignore_errors=True)
                shutil.rmtree(self.retriever_folder, ignore_errors=True)
            elif self.folder.exists():
                return open_checkpoint(self.folder)
            from finreason.models.fitting import fit  # a finished model needs no heavy import

            manifest = fit(self, progress)
            shutil.rmtree(self.state_folder, ignore_errors=True)
            return manifest
