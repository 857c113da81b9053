"""A trained system, loaded from its checkpoint: questions in, programs out.

A checkpoint holds a folder for each part. The ranker alone never imports transformers.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from finreason.core.context import show_progress
from finreason.core.example import Gold, Question
from finreason.models.calibration import Calibration
from finreason.models.checkpoint import Manifest, open_checkpoint
from finreason.models.drafts import Proposal, RowReader, operands_of, program_of
from finreason.models.ranker.model import Ranker
from finreason.models.retriever.evidence import Evidence
from finreason.models.retriever.model import Retriever
from finreason.models.training.devices import resolve_device
from finreason.rules.programs.prediction import Prediction
from finreason.rules.programs.solver import Rows, official_rows

RETRIEVER, NETWORK, RANKER, CALIBRATION = "retriever", "rmmanr", "ranker", "calibration.json"

_QUESTIONS_AT_ONCE = 512
_RANKED_FACTS = 10

logger = logging.getLogger(__name__)


class Proposer(Protocol):
    def propose(self, evidence: Sequence[Evidence], rows: Sequence[Rows]) -> list[Proposal]: ...


def load_proposer(folder: Path) -> Proposer:
    if not (folder / NETWORK).exists():
        return Ranker.load(folder / RANKER)
    from finreason.models.ensemble import Ensemble
    from finreason.models.rmmanr.writer import ProgramWriter

    writer = ProgramWriter.load(folder / NETWORK)
    writer.network.to(resolve_device())
    return Ensemble(Ranker.load(folder / RANKER), writer) if (folder / RANKER).exists() else writer


@dataclass(frozen=True)
class Predictor:
    manifest: Manifest
    retriever: Retriever
    proposer: Proposer
    calibration: Calibration

    @classmethod
    def load(cls, folder: Path) -> "Predictor":
        return cls(
            open_checkpoint(folder),
            Retriever.load(folder / RETRIEVER),
            load_proposer(folder),
            Calibration.model_validate_json((folder / CALIBRATION).read_bytes()),
        )

    def predict(
        self,
        questions: Sequence[Question],
        rows: RowReader = official_rows,
        gold_facts: Sequence[Gold] | None = None,
    ) -> list[Prediction]:
        """A program for each question; it has no steps where the page offers nothing to compute.

        `rows` says which rows table operators may name. `gold_facts` replaces retrieval, to
        measure its share of the errors; what comes of that is never a result.
        """
        predictions: list[Prediction] = []
        for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
            chunk = questions[start : start + _QUESTIONS_AT_ONCE]
            evidence = self.retriever.retrieve(chunk)
            if gold_facts is not None:
                evidence = list(map(Evidence.given_gold_facts, evidence, gold_facts[start:]))
            proposals = self.proposer.propose(evidence, [rows(own.page.table) for own in chunk])
            predictions += map(self._prediction, proposals, evidence)
            show_progress(
                f"Answering with {self.manifest.system}", len(predictions), len(questions)
            )
        if truncated := sum(bool(prediction.truncated) for prediction in predictions):
            logger.info(
                "RMMANR's input was truncated for %d of %d questions.", truncated, len(questions)
            )
        return predictions

    def _prediction(self, proposal: Proposal, evidence: Evidence) -> Prediction:
        facts = evidence.reading.facts
        return Prediction(
            program_of(proposal.draft),
            self.calibration(proposal.belief),
            operands_of(proposal.draft, evidence.reading),
            tuple(facts[fact].key for fact in evidence.ranked_facts()[:_RANKED_FACTS]),
            proposal.facts_read,
            proposal.facts_cut,
        )
