"""RMMANR's settings. Importing this does not import torch."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from finreason.models.config import Config

Recall = Literal["both", "operators", "operands", "none"]

RANDOM_ENCODER = "random"
"""In place of an encoder's name: a tiny untrained one, which downloads nothing."""

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ROBERTA_LARGE = "FacebookAI/roberta-large"

# The profiles' encoders are pinned, so that a change on the hub cannot change a result.
_REVISIONS = {
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    ROBERTA_LARGE: "722cf37b1afa9454edce342e7895e588b6ff1d59",
}


def revision_of(encoder: str) -> str:
    return _REVISIONS.get(encoder, "main")


class Additions(Config):
    """What we add to the paper. docs/models.md lists the choices that no switch turns off."""

    input_features: bool = True  # number placeholders, and the retriever's features on each token
    pointer_relations: bool = True  # an operand's own features and its relation to those chosen
    residual_recall: bool = True  # recall is added to g, where the paper replaces g
    canonical_programs: bool = True  # sums and products are taught in one order
    beam_search: bool = True  # a module writes several programs, and their answers are pooled
    # These are off unless a profile asks for them.
    neighbours: bool = False  # each number is told how it stands to the other likely operands
    word_dropout: bool = False  # training blanks some of the words
    ranker_teaches: bool = False  # a ranker's probabilities are learned beside the gold program

    @classmethod
    def none(cls) -> "Additions":
        return cls(**dict.fromkeys(cls.model_fields, False))


class RmmanrConfig(Config):
    encoder: str
    encoder_layers: NonNegativeInt | None = None  # the first few; 0: embeddings alone; None: all
    freeze_word_embeddings: bool = False
    encoder_dropout: float = Field(default=0.1, ge=0, lt=1)
    width: PositiveInt
    gru_layers: PositiveInt = 1
    dropout: float = Field(default=0.1, ge=0, lt=1)
    feature_dropout: float = Field(default=0.15, ge=0, lt=1)
    recall: Recall | None = "both"  # of the RM module; None leaves that module out
    heads: NonNegativeInt = 4  # of the MA module; 0 leaves that module out
    selector_threshold: PositiveInt = 1  # RM's program is kept when it has at most this many steps
    additions: Additions = Additions()
    exercises: NonNegativeInt = 0  # new questions that a teacher sets, for each real one
    min_facts: PositiveInt = 2
    max_facts: PositiveInt = 6
    fact_threshold: float = 0.05  # facts past `min_facts` must be at least this likely
    max_tokens: PositiveInt = 192
