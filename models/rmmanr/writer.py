"""Runs a trained RMMANR over evidence: to write programs, or to judge other systems' programs."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from pydantic import BaseModel
from tokenizers import Tokenizer

from finreason.models.drafts import Draft, Proposal
from finreason.models.retriever.model import Evidence
from finreason.models.rmmanr.batches import collate_inputs, collate_targets
from finreason.models.rmmanr.config import RmmanrConfig
from finreason.models.rmmanr.encoder import load_encoder_shape, save_encoder_shape
from finreason.models.rmmanr.inputs import Input, InputBuilder
from finreason.models.rmmanr.memory import Encoded
from finreason.models.rmmanr.model import Rmmanr
from finreason.models.rmmanr.symbols import to_draft, to_target
from finreason.models.weights import load_weights, save_weights
from finreason.rules.programs.solver import Rows

_SHAPE = "rmmanr.json"
_BATCH_SIZE = 32


class _Shape(BaseModel):
    config: RmmanrConfig
    number_features: int


class ProgramWriter:
    def __init__(self, network: Rmmanr, tokenizer: Tokenizer) -> None:
        self.network, self.tokenizer = network, tokenizer
        # RoBERTa keeps two of its positions for padding.
        positions = getattr(network.encoder.config, "max_position_embeddings", 514) - 2
        self.inputs = InputBuilder(
            tokenizer, network.config, min(network.config.max_tokens, positions)
        )

    def propose(self, evidence: Sequence[Evidence], rows: Sequence[Rows]) -> list[Proposal]:
        return self.write(list(map(self.inputs.build, evidence, rows)))

    @torch.inference_mode()
    def write(self, inputs: Sequence[Input]) -> list[Proposal]:
        proposals: dict[int, Proposal] = {}
        for members, encoded in self.encode(inputs):
            proposals.update(
                zip(members, self.decode([inputs[m] for m in members], encoded), strict=True)
            )
        return [proposals[index] for index in range(len(inputs))]

    def encode(self, inputs: Sequence[Input]) -> Iterator[tuple[list[int], Encoded]]:
        """Batches of like length: which inputs each holds, and their encoding."""
        order = sorted(range(len(inputs)), key=lambda index: len(inputs[index].token_ids))
        for start in range(0, len(order), _BATCH_SIZE):
            members = order[start : start + _BATCH_SIZE]
            batch = collate_inputs([inputs[member] for member in members])
            yield members, self.network.encode(self._on_device(batch))

    def decode(self, inputs: Sequence[Input], encoded: Encoded) -> list[Proposal]:
        symbols, scores = (part.tolist() for part in self.network.write(encoded))
        return [
            Proposal(to_draft(own, source), math.exp(score), source.facts_read, source.facts_cut)
            for source, own, score in zip(inputs, symbols, scores, strict=True)
        ]

    def judge(
        self, inputs: Sequence[Input], encoded: Encoded, drafts: Sequence[Sequence[Draft]]
    ) -> list[list[float]]:
        """The log probability of each input's drafts; minus infinity for one it cannot write."""
        scores = [[-math.inf] * len(own) for own in drafts]
        targets = {
            (member, place): target
            for member, own in enumerate(drafts)
            for place, draft in enumerate(own)
            if (target := to_target(draft, inputs[member])) is not None
        }
        if targets:
            owners = [member for member, _ in targets]
            batch = collate_targets(list(targets.values()), encoded.option_kinds.shape[1])
            repeated = Encoded(*(part[owners] for part in encoded))
            judged = self.network.log_probability(repeated, self._on_device(batch)).tolist()
            for (member, place), score in zip(targets, judged, strict=True):
                scores[member][place] = score
        return scores

    def _on_device(self, batch: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        return {name: value.to(self.network.encoder.device) for name, value in batch.items()}

    def save(self, folder: Path) -> None:
        network = self.network
        save_encoder_shape(network.encoder, self.tokenizer, folder)
        shape = _Shape(config=network.config, number_features=network.number_features)
        (folder / _SHAPE).write_text(shape.model_dump_json(indent=2), encoding="utf-8")
        save_weights(network, folder)

    @classmethod
    def load(cls, folder: Path) -> "ProgramWriter":
        shape = _Shape.model_validate_json((folder / _SHAPE).read_bytes())
        encoder, tokenizer = load_encoder_shape(folder)
        network = Rmmanr(encoder, shape.config, shape.number_features)
        load_weights(network, folder)
        return cls(network.eval(), tokenizer)
