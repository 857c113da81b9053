"""Teaches RMMANR the training set's programs.

Unlike the paper: sums and products may be taught in one order, and the best epoch on dev is kept.
"""

import logging
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from finreason.core.errors import InputError
from finreason.core.example import Dataset, Example
from finreason.models.drafts import canonical, gold_draft, mentions_in, program_of
from finreason.models.retriever.evidence import Evidence, RetrievedExamples
from finreason.models.retriever.features import number_feature_count
from finreason.models.rmmanr.batches import collate_inputs, collate_targets, length_buckets
from finreason.models.rmmanr.config import RmmanrConfig
from finreason.models.rmmanr.encoder import new_encoder, prepare_for_training
from finreason.models.rmmanr.inputs import SCORE_FEATURES, Input
from finreason.models.rmmanr.model import Rmmanr
from finreason.models.rmmanr.symbols import Target, to_target
from finreason.models.rmmanr.writer import ProgramWriter
from finreason.rules.programs.scorer import is_correct
from finreason.rules.programs.solver import official_rows

logger = logging.getLogger(__name__)


def starting_writer(
    config: RmmanrConfig, dataset: Dataset, seed: int, base: Path | None
) -> ProgramWriter:
    """A new network on a pretrained encoder, or the network in `base` to fine-tune."""
    torch.manual_seed(seed)
    if base:
        writer = ProgramWriter.load(base)
    else:
        pages = [example.question.page for example in dataset.splits["train"][:500]]
        encoder, tokenizer = new_encoder(config, (f.text for page in pages for f in page.facts))
        network = Rmmanr(encoder, config, number_feature_count() + SCORE_FEATURES)
        writer = ProgramWriter(network, tokenizer)
    prepare_for_training(writer.network.encoder, writer.network.config)
    return writer


class ProgramObjective:
    def __init__(
        self,
        writer: ProgramWriter,
        train: RetrievedExamples,
        dev: RetrievedExamples,
        batch_size: int,
        seed: int,
    ) -> None:
        self._writer, self._batch_size, self._seed = writer, batch_size, seed
        pairs = [self._input_and_target(example, evidence) for example, evidence in train]
        self.pairs = [(source, target) for source, target in pairs if target is not None]
        if not self.pairs:
            raise InputError(
                "No training program can be learned: their numbers are not on their pages."
            )
        logger.info(
            "Training on %d of %d questions; the other programs are too long or use a number that "
            "is not in the input. %d inputs were truncated.",
            len(self.pairs),
            len(pairs),
            sum(bool(source.facts_cut) for source, _ in pairs),
        )
        if not writer.network.numbers.is_fitted:  # fine-tuning keeps the base's scale
            writer.network.numbers.fit([source.number_features for source, _ in self.pairs])
        self._dev = [example for example, _ in dev]
        self._dev_inputs = [
            writer.inputs.build(evidence, official_rows(example.question.page.table))
            for example, evidence in dev
        ]

    def _input_and_target(
        self, example: Example, evidence: Evidence
    ) -> tuple[Input, Target | None]:
        draft = gold_draft(evidence.reading, example.gold)
        if self._writer.network.config.additions.canonical_programs:
            draft = canonical(draft)
        required = set(evidence.reading.places["fact"][mentions_in(draft)].tolist())
        source = self._writer.inputs.build(
            evidence, official_rows(example.question.page.table), required
        )
        return source, to_target(draft, source)

    def plan_epoch(self, model: Rmmanr, epoch: int) -> list[list[int]]:
        lengths = [len(source.token_ids) for source, _ in self.pairs]
        return length_buckets(lengths, self._batch_size, np.random.default_rng([self._seed, epoch]))

    def collate(self, indices: list[int]) -> dict[str, Tensor]:
        inputs, targets = zip(*(self.pairs[index] for index in indices), strict=True)
        batch = collate_inputs(inputs)
        return batch | collate_targets(targets, batch["option_kinds"].shape[1])

    def evaluate(self, model: Rmmanr) -> float:
        programs = [program_of(proposal.draft) for proposal in self._writer.write(self._dev_inputs)]
        return fmean(map(is_correct, programs, self._dev))
