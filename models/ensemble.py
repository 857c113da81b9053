"""The ranker and RMMANR together: both judge the ranker's best, and their beliefs multiply."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import log_softmax

from finreason.models.drafts import Proposal, canonical
from finreason.models.ranker.model import Ranked, Ranker, best_answer
from finreason.models.retriever.evidence import Evidence
from finreason.models.rmmanr.writer import ProgramWriter
from finreason.rules.programs.solver import Rows

_POOL = 10
_NETWORK_WEIGHT = 0.2  # chosen on dev, like the floor
_FLOOR = math.log(1e-4)  # so that neither has a veto: RMMANR cannot write some programs


@dataclass(frozen=True)
class Ensemble:
    ranker: Ranker
    writer: ProgramWriter

    @torch.inference_mode()
    def propose(self, evidence: Sequence[Evidence], rows: Sequence[Rows]) -> list[Proposal]:
        pools = [ranking[:_POOL] for ranking in self.ranker.rank(evidence, rows)]
        inputs = list(map(self.writer.inputs.build, evidence, rows))
        proposals = {}
        for members, encoded in self.writer.encode(inputs):
            sources = [inputs[member] for member in members]
            drafts = [[canonical(ranked.draft) for ranked in pools[m]] for m in members]
            for member, scores in zip(
                members, self.writer.judge(sources, encoded, drafts), strict=True
            ):
                best = best_answer(_combined(pools[member], scores), evidence[member])
                proposals[member] = best._replace(facts_cut=inputs[member].facts_cut)
        return [proposals[index] for index in range(len(inputs))]


def _combined(pool: list[Ranked], network_scores: list[float]) -> list[Ranked]:
    if not pool:
        return []
    both = np.logaddexp([[ranked.log_probability for ranked in pool], network_scores], _FLOOR)
    scores = log_softmax(np.array([1 - _NETWORK_WEIGHT, _NETWORK_WEIGHT]) @ both).tolist()
    return [
        ranked._replace(log_probability=score) for ranked, score in zip(pool, scores, strict=True)
    ]
