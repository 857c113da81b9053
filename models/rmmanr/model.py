"""RMMANR: one encoder, the RM module, the MA module and the Selector.

Unlike the paper: the modules share the encoder, which it leaves open; the encoder's output is
projected to the decoders' width and normalised; and the retriever's features may be added to it.
"""

from typing import cast

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from finreason.models.retriever.query import CUES
from finreason.models.rmmanr.batches import in_few_shapes
from finreason.models.rmmanr.config import RmmanrConfig
from finreason.models.rmmanr.decoder import MultiHeadModule, RecallModule
from finreason.models.rmmanr.inputs import ROW, SCORE_FEATURES, TOKEN_FEATURES
from finreason.models.rmmanr.memory import Encoded
from finreason.models.rmmanr.neighbours import Neighbours
from finreason.models.rmmanr.parts import Selector
from finreason.models.tensors import Standardiser

Batch = dict[str, Tensor]

_BLANKED_WORDS = 0.3


class InputFeatures(nn.Module):
    """Our addition to the input: what the retriever knows, added before and after the encoder."""

    def __init__(self, number_features: int, hidden: int, width: int, neighbours: bool) -> None:
        super().__init__()
        self.token = nn.Linear(TOKEN_FEATURES, width)
        self.cues = nn.Linear(len(CUES), width)
        self.number = nn.Sequential(
            nn.Linear(number_features, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.overview = nn.Linear(width, width)
        self.to_encoder = nn.Linear(width, hidden)
        nn.init.zeros_(self.to_encoder.weight)  # the pretrained encoder starts undisturbed
        nn.init.zeros_(self.to_encoder.bias)
        self.neighbours = Neighbours(number_features, width) if neighbours else None

    def forward(self, batch: Batch, numbers: Tensor) -> tuple[Tensor, Tensor]:
        tokens = torch.arange(batch["token_ids"].shape[1], device=batch["token_ids"].device)
        stands_at = (tokens[:, None] == batch["number_tokens"][:, None]).float()  # (B, T, N)
        features = self.token(batch["token_features"])
        embedded = self.number(numbers)
        scores, probabilities = batch["number_features"][..., -SCORE_FEATURES:].unbind(-1)
        if self.neighbours:
            is_number = batch["number_tokens"] >= 0
            embedded = embedded + self.neighbours(numbers, batch["relations"], scores, is_number)
        # The operators read the question alone, so its tokens are told of the likely operands.
        likely = probabilities[:, None] @ embedded / 4
        in_question = (tokens < batch["question_length"][:, None])[..., None]
        overview = self.cues(batch["cues"])[:, None] + self.overview(likely)
        features = features + stands_at @ embedded + in_question * overview
        return self.to_encoder(features) * 0.1, features


class Rmmanr(nn.Module):
    in_few_shapes = staticmethod(in_few_shapes)

    def __init__(
        self, encoder: PreTrainedModel, config: RmmanrConfig, number_features: int
    ) -> None:
        super().__init__()
        self.encoder, self.config, self.number_features = encoder, config, number_features
        embedded = cast(nn.Embedding, encoder.get_input_embeddings()).embedding_dim
        additions = config.additions
        shape = number_features, embedded, config.width, additions.neighbours
        self.features = InputFeatures(*shape) if additions.input_features else None
        self.word_dropout = nn.Dropout(_BLANKED_WORDS) if additions.word_dropout else None
        self.numbers = Standardiser(number_features, config.feature_dropout)
        self.project = nn.Linear(encoder.config.hidden_size, config.width)
        self.norm = nn.LayerNorm(config.width)
        self.dropout = nn.Dropout(config.dropout)
        self.option_kinds = nn.Embedding(ROW + 1, config.width)
        self.decoders = nn.ModuleDict()
        if config.recall is not None:
            self.decoders["recall"] = RecallModule(config, number_features)
        if config.heads:
            self.decoders["multi_head"] = MultiHeadModule(config, number_features)
        self.selector = Selector(config.selector_threshold)

    def encode(self, batch: Batch) -> Encoded:
        ids = batch["token_ids"]
        words = self.encoder.get_input_embeddings()(ids.clamp(min=0))
        if self.word_dropout:
            words = words * (self.word_dropout(torch.ones_like(words[..., :1])) > 0)
        features = self.numbers(batch["number_features"])
        before, after = self.features(batch, features) if self.features else (0, 0)
        hidden = self.encoder(inputs_embeds=words + before, attention_mask=ids >= 0)[0]
        h = self.dropout(self.norm(self.project(hidden) + after))
        each = torch.arange(len(ids), device=ids.device)[:, None]
        numbers, kinds = batch["option_numbers"].clamp(min=0), batch["option_kinds"]
        positions = batch["number_tokens"][each, numbers].clamp(min=0)
        return Encoded(
            h,
            ids >= 0,
            torch.arange(ids.shape[1], device=ids.device) < batch["question_length"][:, None],
            h[each, positions] + self.option_kinds(kinds.clamp(min=0)),
            features[each, numbers],
            kinds,
            numbers,
            batch["option_is_zero"],
            batch["relations"].transpose(1, 2)[each, numbers].transpose(1, 2),
        )

    def forward(self, **batch: Tensor) -> Tensor:
        """The loss. Each target has a weight, and an owner among the questions."""
        encoded, owners = self.encode(batch), batch["owners"]
        questions = len(encoded.h)
        if len(owners) > questions:
            encoded = Encoded(*(part.index_select(0, owners) for part in encoded))
        return -(self.log_probability(encoded, batch) * batch["weights"]).sum() / questions

    def log_probability(self, encoded: Encoded, targets: Batch) -> Tensor:
        """(B,): of the given programs, averaged over the modules."""
        modules = self.decoders.values()
        scored = [module(encoded, targets["symbols"], targets["equals"]) for module in modules]
        return torch.stack(scored).mean(0)
