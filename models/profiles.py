"""Profiles: functions that return whole recipes. Importing this does not import torch."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import Field

from finreason.core.errors import InputError
from finreason.models.config import Config
from finreason.models.rmmanr.config import RANDOM_ENCODER, Additions, Recall, RmmanrConfig
from finreason.models.training.config import Device, TrainingConfig

ProfileName = Literal["smoke", "quick", "cpu", "gpu", "paper"]
Variant = Literal["rmmanr", "rmnr", "manr", "baseline", "ranker", "ensemble"]

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_ROBERTA_LARGE = "FacebookAI/roberta-large"


class TrainingOptions(Config):
    """What a user chooses. Anything left at 0 or empty is the profile's own."""

    variant: Variant = Field("rmmanr", description="Which system to train.")
    profile: ProfileName = Field("quick", description="How large a model, trained for how long.")
    seed: int = Field(0, ge=0, lt=2**31, description="Seeds the weights and the data's order.")
    heads: int = Field(4, ge=1, le=16, description="Attention heads in the MA module.")
    recall: Recall = Field("both", description="Which symbols the RM module recalls for.")
    selector_threshold: int = Field(
        1, ge=1, le=6, description="The Selector keeps RM's program up to this many steps."
    )
    additions: bool = Field(True, description="Use the profile's additions to the paper.")
    encoder: str = Field("", description="A Hugging Face encoder's name or folder.")
    epochs: int = Field(0, ge=0, description="Passes over the training set.")
    batch_size: int = Field(0, ge=0, description="Questions in a batch.")
    learning_rate: float = Field(0, ge=0, description="The peak rate; the encoder's follows it.")
    device: Device = Field("auto", description="Where to train; auto takes a GPU if there is one.")
    start_from: str = Field(
        "",
        description="A model to fine-tune, or scratch. Empty: the champion, for your own dataset.",
    )


class BoostingConfig(Config):
    trees: int
    leaves: int = 31
    learning_rate: float = 0.1


class Recipe(Config):
    retriever: BoostingConfig
    ranker: BoostingConfig
    rmmanr: RmmanrConfig
    training: TrainingConfig


def smoke() -> Recipe:
    return Recipe(
        retriever=BoostingConfig(trees=10, leaves=7, learning_rate=0.3),
        ranker=BoostingConfig(trees=10, leaves=7, learning_rate=0.3),
        rmmanr=RmmanrConfig(encoder=RANDOM_ENCODER, width=32, max_facts=3, max_tokens=96),
        training=TrainingConfig(epochs=1, batch_size=32, learning_rate=1e-2),
    )


def quick() -> Recipe:
    return Recipe(
        retriever=BoostingConfig(trees=150),
        ranker=BoostingConfig(trees=300),
        rmmanr=RmmanrConfig(
            encoder=_MINILM,
            encoder_layers=2,
            freeze_word_embeddings=True,
            encoder_dropout=0.0,
            width=128,
        ),
        training=TrainingConfig(
            epochs=4, batch_size=16, learning_rate=2e-3, encoder_learning_rate=2e-4
        ),
    )


def cpu() -> Recipe:
    return quick()


def gpu() -> Recipe:
    return Recipe(
        retriever=cpu().retriever,
        ranker=cpu().ranker,
        rmmanr=RmmanrConfig(
            encoder=_ROBERTA_LARGE, width=512, min_facts=3, fact_threshold=0.01, max_tokens=384
        ),
        training=TrainingConfig(
            epochs=20, batch_size=16, learning_rate=5e-4, encoder_learning_rate=1.5e-5
        ),
    )


def paper() -> Recipe:
    return Recipe(
        retriever=cpu().retriever,
        ranker=cpu().ranker,
        rmmanr=RmmanrConfig(
            encoder=_ROBERTA_LARGE,
            width=1024,
            gru_layers=4,
            additions=Additions.none(),
            min_facts=3,
            max_facts=3,
            max_tokens=512,
        ),
        training=TrainingConfig(
            epochs=100,
            batch_size=3,
            learning_rate=1e-5,
            weight_decay=1e-5,
            warmup=0,
            decay_from=1,
            halve_every=25,
            bf16=False,
        ),
    )


_PROFILES: dict[ProfileName, Callable[[], Recipe]] = {
    "smoke": smoke,
    "quick": quick,
    "cpu": cpu,
    "gpu": gpu,
    "paper": paper,
}


def pipeline_variants(profile: ProfileName) -> tuple[Variant, ...]:
    """What the whole pipeline trains, in order."""
    return ("rmmanr",) if profile in ("smoke", "paper") else ("rmmanr", "ranker", "ensemble")


def resolve_recipe(options: TrainingOptions) -> Recipe:
    """The profile's recipe with the user's choices applied."""
    recipe = _PROFILES[options.profile]()
    changes = {
        "rmmanr": recipe.rmmanr.model_copy(update=_network_changes(options)),
        "training": recipe.training.model_copy(update=_training_changes(options, recipe.training)),
    }
    return recipe.model_copy(update=changes)


def _network_changes(options: TrainingOptions) -> dict[str, Any]:
    if options.recall == "none" and options.variant == "rmnr":
        raise InputError("rmnr without recall is the baseline. Train `baseline` instead.")
    both = {
        "recall": options.recall,
        "heads": options.heads,
        "selector_threshold": options.selector_threshold,
    }
    modules: dict[str, dict[str, Any]] = {
        "baseline": {"recall": "none", "heads": 0},
        "rmnr": {"recall": options.recall, "heads": 0},
        "manr": {"recall": None, "heads": options.heads},
    }
    changes = modules.get(options.variant, both)
    if options.encoder:
        changes["encoder"] = options.encoder
    if not options.additions:
        changes["additions"] = Additions.none()
    return changes


def _training_changes(options: TrainingOptions, training: TrainingConfig) -> dict[str, Any]:
    changes: dict[str, Any] = {
        "device": options.device,
        "epochs": options.epochs or training.epochs,
        "batch_size": options.batch_size or training.batch_size,
    }
    if options.learning_rate:
        changes["learning_rate"] = options.learning_rate
        if training.encoder_learning_rate:
            ratio = training.encoder_learning_rate / training.learning_rate
            changes["encoder_learning_rate"] = options.learning_rate * ratio
    return changes
