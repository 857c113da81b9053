"""Runs a trained RMMANR over evidence: to write programs, or to judge other systems' programs."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, cast

import torch
from pydantic import BaseModel
from tokenizers import Tokenizer
from torch import nn

from finreason.core.example import Answer
from finreason.models.added_settings import whole_section
from finreason.models.drafts import Draft, Proposal, answer_of
from finreason.models.retriever.evidence import Evidence
from finreason.models.rmmanr.batches import collate_inputs, collate_targets
from finreason.models.rmmanr.config import RmmanrConfig
from finreason.models.rmmanr.decoder import Decoder
from finreason.models.rmmanr.encoder import load_encoder_shape, save_encoder_shape
from finreason.models.rmmanr.inputs import Input, InputBuilder
from finreason.models.rmmanr.memory import Encoded
from finreason.models.rmmanr.model import Rmmanr
from finreason.models.rmmanr.search import Written, search
from finreason.models.rmmanr.symbols import to_draft, to_target
from finreason.models.weights import load_weights, save_weights
from finreason.rules.programs.solver import Rows

_SHAPE = "rmmanr.json"
_BATCH_SIZE = 32
_BEAM_WIDTH = 5


class _Shape(BaseModel):
    config: Annotated[RmmanrConfig, whole_section("rmmanr")]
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
        """For each question, the program of the module that the Selector picks."""
        first, *second = self.network.decoders.values()
        proposals = self._module_proposals(first, inputs, encoded)
        keeps = self.network.selector.keeps_recall
        passed_on = [place for place, own in enumerate(proposals) if not keeps(len(own.draft))]
        if second and passed_on:
            rest = [inputs[place] for place in passed_on], encoded.of(passed_on)
            for place, own in zip(passed_on, self._module_proposals(second[0], *rest), strict=True):
                proposals[place] = own
        return proposals

    def _module_proposals(
        self, module: nn.Module, inputs: Sequence[Input], encoded: Encoded
    ) -> list[Proposal]:
        width = _BEAM_WIDTH if self.network.config.additions.beam_search else 1
        return list(map(best_proposal, search(cast(Decoder, module), encoded, width), inputs))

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
            repeated = encoded.of(owners)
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


def best_proposal(beam: Sequence[Written], source: Input) -> Proposal:
    """The likeliest program for the likeliest answer. One that cannot run is a last resort."""
    drafts = [to_draft(written.symbols, source) for written in beam]
    answers = [answer_of(draft, source.rows) for draft in drafts]
    belief: dict[Answer | None, float] = defaultdict(float)
    for answer, written in zip(answers, beam, strict=True):
        belief[answer] += 0 if answer is None else math.exp(written.log_probability)
    best = max(belief, key=belief.__getitem__)
    return Proposal(drafts[answers.index(best)], belief[best], source.facts_read, source.facts_cut)
