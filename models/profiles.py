"""Profiles: functions that return whole recipes. Importing this does not import torch."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from finreason.core.context import Device
from finreason.core.errors import InputError
from finreason.models.config import Config
from finreason.models.families import variant_names
from finreason.models.ranker.config import RankerConfig
from finreason.models.retriever.config import BoostingConfig
from finreason.models.rmmanr.config import (
    MINILM,
    RANDOM_ENCODER,
    ROBERTA_LARGE,
    Additions,
    Recall,
    RmmanrConfig,
)
from finreason.models.training.config import TrainingConfig

ProfileName = Literal["smoke", "quick", "cpu", "gpu", "paper"]

_ENCODER_CHOICES = {"encoder", "encoder_layers", "max_tokens"}
_LEAST_TOKENS = 32
_UNTAUGHT = Additions(neighbours=True, word_dropout=True)
_TAUGHT = _UNTAUGHT.model_copy(update={"ranker_teaches": True})
_EXERCISES = 5


class TrainingOptions(BaseModel):
    """What a user chooses. Anything left at 0 or empty is the profile's own."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    variant: str = Field(
        default="rmmanr",
        description="Which system to train.",
        json_schema_extra=lambda schema: schema.update(enum=[*variant_names("finqa")]),
    )
    profile: ProfileName = Field(
        default="quick", description="How large a model, trained for how long."
    )
    seed: int = Field(
        default=0, ge=0, lt=2**31, description="Seeds the weights and the data's order."
    )
    heads: int = Field(default=4, ge=1, le=16, description="Attention heads in the MA module.")
    recall: Recall = Field(default="both", description="Which symbols the RM module recalls for.")
    selector_threshold: int = Field(
        default=1, ge=1, le=6, description="The Selector keeps RM's program up to this many steps."
    )
    additions: bool = Field(default=True, description="Use the profile's additions to the paper.")
    encoder: str = Field(default="", description="A Hugging Face encoder's name or folder.")
    encoder_layers: int = Field(
        default=0, ge=0, description="How many of the encoder's first layers to keep."
    )
    max_tokens: int = Field(
        default=0, ge=0, description="The encoder's longest input, question and facts together."
    )
    epochs: int = Field(default=0, ge=0, description="Passes over the training set.")
    batch_size: int = Field(default=0, ge=0, description="Questions in a batch.")
    accumulation: int = Field(
        default=1, ge=1, description="Batches whose gradients are added up for each step."
    )
    processes: int = Field(
        default=1, ge=1, le=64, description="Train by DDP in this many processes, one for each GPU."
    )
    learning_rate: float = Field(
        default=0, ge=0, description="The peak rate; the encoder's follows it."
    )
    encoder_learning_rate: float = Field(
        default=0, ge=0, description="The encoder's own peak rate: a large one needs a low rate."
    )
    device: Device = Field(
        default="auto", description="Where to train; auto takes a GPU if there is one."
    )
    start_from: str = Field(
        default="",
        description="A model to fine-tune, or scratch. Empty: the champion, for your own dataset.",
    )
    replay: float = Field(
        default=8,
        ge=0,
        le=100,
        description="In fine-tuning, the base's questions mixed in for each of your own.",
    )
    tag: str = Field(
        default="", max_length=100, description="Your own word, for the `models` view."
    )

    @field_validator("variant")
    @classmethod
    def _answers_questions(cls, variant: str) -> str:
        if variant not in (names := variant_names("finqa")):
            raise ValueError(f"choose from {', '.join(names)}")
        return variant

    @property
    def label(self) -> str:
        """Such as `manr heads=8`: the variant, and whatever sets it apart in an ablation."""
        ablated = {"seed", "learning_rate", "heads", "recall", "selector_threshold", "additions"}
        settings = self.model_dump(include=ablated, exclude_defaults=True)
        return " ".join([self.variant, *(f"{name}={value}" for name, value in settings.items())])

    @property
    def sets_shape(self) -> bool:
        """Whether any choice changes the network itself, which rules out fine-tuning."""
        shape = {"heads", "recall", "selector_threshold", "additions", *_ENCODER_CHOICES}
        return bool(self.model_dump(include=shape, exclude_defaults=True))


class Recipe(Config):
    retriever: BoostingConfig
    rmmanr: RmmanrConfig
    training: TrainingConfig
    ranker: RankerConfig
    ranker_training: TrainingConfig
    max_questions: int | None = None  # to train on, from the start of the split


def smoke() -> Recipe:
    return Recipe(
        retriever=BoostingConfig(trees=10, leaves=7, learning_rate=0.3),
        rmmanr=RmmanrConfig(encoder=RANDOM_ENCODER, width=32, max_facts=3, max_tokens=96),
        training=TrainingConfig(epochs=1, batch_size=32, learning_rate=1e-2),
        ranker=RankerConfig(members=2, width=32),
        ranker_training=TrainingConfig(epochs=4, batch_size=16, learning_rate=5e-3),
        max_questions=600,
    )


def quick() -> Recipe:
    return Recipe(
        retriever=BoostingConfig(trees=150),
        rmmanr=_minilm(width=128, additions=_UNTAUGHT, fact_threshold=0.15, max_tokens=128),
        training=_network_training(epochs=3, batch_size=32),
        ranker=RankerConfig(members=3),
        ranker_training=_ranker_training(epochs=8),
    )


def cpu() -> Recipe:
    return Recipe(
        retriever=BoostingConfig(trees=400, learning_rate=0.05),
        rmmanr=_minilm(width=192, additions=_TAUGHT, exercises=_EXERCISES, max_tokens=160),
        training=_network_training(epochs=10, batch_size=48),
        ranker=RankerConfig(members=9, width=256, doubt=0.4),
        ranker_training=_ranker_training(epochs=7).model_copy(update={"muon": True}),
    )


def gpu() -> Recipe:
    network = RmmanrConfig(
        encoder=ROBERTA_LARGE,
        width=512,
        additions=_TAUGHT,
        exercises=_EXERCISES,
        min_facts=3,
        fact_threshold=0.01,
        max_tokens=384,
    )
    training = TrainingConfig(
        epochs=20, batch_size=16, learning_rate=5e-4, encoder_learning_rate=1.5e-5, muon=True
    )
    return cpu().model_copy(update={"rmmanr": network, "training": training})


def paper() -> Recipe:
    network = RmmanrConfig(
        encoder=ROBERTA_LARGE,
        width=1024,
        gru_layers=4,
        additions=Additions.none(),
        min_facts=3,
        max_facts=3,
        max_tokens=512,
    )
    training = TrainingConfig(
        epochs=100,
        batch_size=3,
        learning_rate=1e-5,
        weight_decay=1e-5,
        decoupled_decay=False,
        warmup=0,
        decay_from=1,
        halve_every=25,
        bf16=False,
    )
    return cpu().model_copy(update={"rmmanr": network, "training": training})


def _minilm(**settings: Any) -> RmmanrConfig:
    return RmmanrConfig(
        encoder=MINILM,
        encoder_layers=0,  # on a CPU, the time of one layer is better spent on more steps
        freeze_word_embeddings=True,
        encoder_dropout=0.0,  # on a CPU, dropout is over a quarter of the encoder's time
        **settings,
    )


def _network_training(epochs: int, batch_size: int) -> TrainingConfig:
    return TrainingConfig(
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=3e-3,
        encoder_learning_rate=4e-4,
        weight_decay=0.1,
        muon=True,
    )


def _ranker_training(epochs: int) -> TrainingConfig:
    return TrainingConfig(
        epochs=epochs,
        batch_size=32,
        learning_rate=2e-3,
        weight_decay=0.1,
        warmup=0.1,
        decay_from=0.1,
        bf16=False,
    )


_PROFILES: dict[ProfileName, Callable[[], Recipe]] = {
    "smoke": smoke,
    "quick": quick,
    "cpu": cpu,
    "gpu": gpu,
    "paper": paper,
}


def resolve_recipe(options: TrainingOptions) -> Recipe:
    """The profile's recipe with the user's choices applied."""
    recipe = _PROFILES[options.profile]()
    changes = {
        "rmmanr": recipe.rmmanr.model_copy(update=_network_changes(recipe.rmmanr, options)),
        "training": with_encoder_rate(_with_choices(recipe.training, options), options),
        "ranker_training": _with_choices(recipe.ranker_training, options),
    }
    return recipe.model_copy(update=changes)


def _network_changes(own: RmmanrConfig, options: TrainingOptions) -> dict[str, Any]:
    if options.recall == "none" and options.variant == "rmnr":
        raise InputError("rmnr without recall is the baseline. Train `baseline` instead.")
    if 0 < options.max_tokens < _LEAST_TOKENS:
        raise InputError(f"--max-tokens leaves no room for facts. Give at least {_LEAST_TOKENS}.")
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
    if options.encoder and own.encoder_layers == 0:  # whoever names an encoder wants it to read
        changes["encoder_layers"] = 1
    changes |= options.model_dump(include=_ENCODER_CHOICES, exclude_defaults=True)
    if not options.additions:
        changes["additions"] = Additions.none()
    return changes


def _with_choices(training: TrainingConfig, options: TrainingOptions) -> TrainingConfig:
    changes: dict[str, Any] = {
        "epochs": options.epochs or training.epochs,
        "batch_size": options.batch_size or training.batch_size,
        "accumulation": options.accumulation,
        "processes": options.processes,
    }
    training = training.model_copy(update=changes)
    return training.at_rate(options.learning_rate) if options.learning_rate else training


def with_encoder_rate(training: TrainingConfig, options: TrainingOptions) -> TrainingConfig:
    rate = options.encoder_learning_rate or training.encoder_learning_rate
    return training.model_copy(update={"encoder_learning_rate": rate})
