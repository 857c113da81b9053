"""Scores a question's candidates against each other, with a committee of small networks.

Shapes: B questions, C candidates, P numbers in their pool.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from finreason.models.ranker.config import RankerConfig
from finreason.models.ranker.features import WORD_BUCKETS
from finreason.models.tensors import FeatureDropout, Standardiser

Batch = dict[str, Tensor]

_PRIOR_WEIGHT = 0.7
_WORD_WIDTH = 16
_LABEL_NOISE = 0.01  # a question whose label the network finds less likely than this counts little


class _Member(nn.Module):
    """Reads the question's words or the labels' words: members that differ make a better vote."""

    def __init__(
        self, config: RankerConfig, features: tuple[int, int], templates: int, reads_labels: bool
    ) -> None:
        super().__init__()
        width, self.reads_labels = config.width, reads_labels
        self.number, self.candidate = (nn.Linear(count, width) for count in features)
        self.roles = nn.Linear(width, 3 * width)
        self.templates = nn.Embedding(templates, width)
        self.words = nn.Embedding(WORD_BUCKETS, _WORD_WIDTH, padding_idx=0)
        self.from_words = nn.Sequential(FeatureDropout(0.3), nn.Linear(_WORD_WIDTH, width))
        self.score = nn.Sequential(nn.GELU(), nn.Linear(width, 64), nn.GELU(), nn.Linear(64, 1))
        self.dropout = FeatureDropout(config.dropout)
        with torch.no_grad():
            self.templates.weight *= 0.02
            self.words.weight *= 0.02

    def forward(self, batch: Batch, numbers: Tensor, candidates: Tensor) -> Tensor:
        numbers = self.number(self.dropout(numbers))  # (B, P, width)
        hidden = self.candidate(self.dropout(candidates)) + self.templates(batch["templates"])
        if self.reads_labels:
            numbers = numbers + self.from_words(self.words(batch["label_words"]).sum(2))
        else:
            hidden = hidden + self.from_words(self.words(batch["question_words"]).sum(1, True))
        # Each number is seen three ways: in the first slot, in the second, and as one of all used.
        in_roles = self.roles(self.dropout(gelu(numbers))).unflatten(2, (3, -1)).flatten(1, 2)
        hidden = hidden + batch["roles"].flatten(2) @ in_roles
        scores: Tensor = self.score(hidden)[..., 0] + _PRIOR_WEIGHT * batch["priors"]
        return scores.log_softmax(1)


class Committee(nn.Module):
    def __init__(self, config: RankerConfig, features: tuple[int, int], templates: int) -> None:
        """`features` counts those of a number and those of a candidate."""
        super().__init__()
        self.config, self.features = config, features
        self.numbers, self.candidates = (Standardiser(count, 0) for count in features)
        self.members = nn.ModuleList(
            _Member(config, features, templates, reads_labels=index % 3 == 1)
            for index in range(config.members)
        )

    def votes(self, batch: Batch) -> Tensor:
        """(members, B, C): log probabilities."""
        numbers, candidates = self.numbers(batch["numbers"]), self.candidates(batch["candidates"])
        return torch.stack([member(batch, numbers, candidates) for member in self.members])

    def forward(self, **batch: Tensor) -> Tensor:
        """The loss: each member alone should favour the candidates with the right answer."""
        right = (self.votes(batch).exp() * batch["right"]).sum(2)
        if doubt := self.config.doubt:  # a label counts by its probability, to this power
            return ((1 - (right + 1e-6).pow(doubt)) / doubt).mean()
        return -(right + _LABEL_NOISE).log().mean()
