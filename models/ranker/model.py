"""The program ranker: fills templates, executes the results, and has the committee choose.

It is our own, and in neither paper.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import torch
from pydantic import BaseModel
from safetensors.numpy import load_file, save_file

from finreason.core.example import Answer
from finreason.models.added_settings import whole_section
from finreason.models.drafts import Draft, Proposal, mentions_in
from finreason.models.ranker.candidates import find_candidates
from finreason.models.ranker.classifier import TemplateClassifier, clues
from finreason.models.ranker.config import RankerConfig
from finreason.models.ranker.features import Sheet, describe
from finreason.models.ranker.network import Batch, Committee
from finreason.models.ranker.templates import Template, template_of
from finreason.models.retriever.evidence import Evidence
from finreason.models.tensors import padded
from finreason.models.weights import load_weights, save_weights
from finreason.rules.programs.solver import Rows

_SHAPE, _CLASSIFIER = "ranker.json", "templates.safetensors"
_BATCH_SIZE = 64


class Ranked(NamedTuple):
    draft: Draft
    answer: Answer
    log_probability: float


class _Shape(BaseModel):
    config: Annotated[RankerConfig, whole_section("ranker")]
    features: tuple[int, int]
    templates: list[Draft]
    clues: list[str]


@dataclass(frozen=True)
class Ranker:
    templates: list[Template]
    classifier: TemplateClassifier
    network: Committee

    def propose(self, evidence: Sequence[Evidence], rows: Sequence[Rows]) -> list[Proposal]:
        return list(map(best_answer, self.rank(evidence, rows), evidence))

    def rank(self, evidence: Sequence[Evidence], rows: Sequence[Rows]) -> list[list[Ranked]]:
        """Each question's candidates, best first; none for a page without numbers."""
        probabilities = self.classifier.log_probabilities(list(map(clues, evidence)))
        candidates = [
            find_candidates(own, own_rows, self.templates, own_probabilities)
            for own, own_rows, own_probabilities in zip(evidence, rows, probabilities, strict=True)
        ]
        sheets = {
            i: describe(evidence[i], own, self.classifier.vocabulary)
            for i, own in enumerate(candidates)
            if own
        }
        scores = dict(zip(sheets, self.score(list(sheets.values())), strict=True))
        return [
            sorted(
                (
                    Ranked(c.draft, c.answer, s)
                    for c, s in zip(own, scores.get(i, []), strict=False)
                ),
                key=lambda ranked: -ranked.log_probability,
            )
            for i, own in enumerate(candidates)
        ]

    @torch.inference_mode()
    def score(self, sheets: Sequence[Sheet]) -> list[list[float]]:
        """Each sheet's log probabilities, followed by those of its padding."""
        device, scores = self.network.numbers.limits.device, []
        for start in range(0, len(sheets), _BATCH_SIZE):
            batch = collate(sheets[start : start + _BATCH_SIZE])
            votes = self.network.votes({name: value.to(device) for name, value in batch.items()})
            scores += votes.mean(0).log_softmax(1).tolist()
        return scores

    def save(self, folder: Path) -> None:
        shape = _Shape(
            config=self.network.config,
            features=self.network.features,
            templates=[template.shape for template in self.templates],
            clues=list(self.classifier.vocabulary),
        )
        (folder / _SHAPE).write_text(shape.model_dump_json(), encoding="utf-8")
        save_file({"weights": self.classifier.weights.astype(np.float16)}, folder / _CLASSIFIER)
        save_weights(self.network, folder)

    @classmethod
    def load(cls, folder: Path) -> "Ranker":
        shape = _Shape.model_validate_json((folder / _SHAPE).read_bytes())
        vocabulary = {clue: index for index, clue in enumerate(shape.clues)}
        weights = load_file(folder / _CLASSIFIER)["weights"].astype(np.float32)
        network = Committee(shape.config, shape.features, len(shape.templates))
        load_weights(network, folder)
        templates = list(map(template_of, shape.templates))
        return cls(templates, TemplateClassifier(vocabulary, weights), network.eval())


def collate(sheets: Sequence[Sheet]) -> Batch:
    columns = zip(Sheet._fields, zip(*sheets, strict=True), strict=True)
    return {name: padded(arrays, -1e4 if name == "priors" else 0) for name, arrays in columns}


def best_answer(ranking: Sequence[Ranked], evidence: Evidence) -> Proposal:
    """The best program for the answer that has the most probability over all its programs."""
    if not ranking:
        return Proposal((), 0.0, ())
    belief: dict[Answer, float] = {}
    for _, answer, log_probability in ranking:
        belief[answer] = belief.get(answer, 0) + float(np.exp(log_probability))
    best = max(ranking, key=lambda ranked: (belief[ranked.answer], ranked.log_probability))
    reading = evidence.reading
    used = [mention for ranked in ranking for mention in mentions_in(ranked.draft)]
    facts = sorted(set(reading.places["fact"][used].tolist()) - {len(reading.facts) - 1})
    return Proposal(best.draft, belief[best.answer], tuple(reading.facts[f].key for f in facts))
