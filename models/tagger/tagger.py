"""Tags each word of a question, and says which operations it asks for, by one encoder."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from finreason.models.finder.vectors import Floats
from finreason.models.tagger.encoder import Encoder

NETWORK, TOKENIZER = "tagger.safetensors", "tokenizer.json"
TAGS = OTHER, BEGINS, INSIDE, USED, ANOTHER_COMPANY = ("O", "B", "I", "U", "C")
TRAITS = 16

_MOST_PIECES = 8  # of a word
_SHARPNESS = 0.75  # a network is surer than it should be of wordings that it has not seen


class Token(NamedTuple):
    text: str
    traits: tuple[int, ...]  # what is known of it besides, each under TRAITS


class Pieces(NamedTuple):
    ids: list[int]
    traits: Floats  # a row of ones and zeros for each piece
    firsts: list[int]  # of each token

    @classmethod
    def of(cls, tokens: Sequence[Token], tokenizer: Tokenizer) -> "Pieces":
        special = [tokenizer.token_to_id(own) for own in ("[CLS]", "[UNK]", "[SEP]")]
        start, unknown, end = cast(list[int], special)
        ids, firsts = [start], []
        for token in tokens:
            firsts.append(len(ids))
            own = tokenizer.encode(token.text, add_special_tokens=False).ids
            ids += own[:_MOST_PIECES] or [unknown]
        traits = np.zeros((len(ids) + 1, TRAITS), np.float32)
        for token, first, after in zip(tokens, firsts, [*firsts[1:], len(ids)], strict=True):
            traits[first:after, token.traits] = 1
        return cls([*ids, end], traits, firsts)


class Tagging(NamedTuple):
    tags: str  # a letter for each word
    log_probability: float


class TaggerScores(NamedTuple):
    tags: Floats  # the logarithms of probabilities: a row for each token, a column for each tag
    operations: Floats  # the logarithm of the odds of each


class WordTagger:
    def __init__(self, folder: Path) -> None:
        self._encoder = Encoder(load_file(folder / NETWORK))
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self.scores = lru_cache(maxsize=32)(self._scores)

    def _scores(self, tokens: tuple[Token, ...]) -> TaggerScores:
        ids, traits, firsts = Pieces.of(tokens, self._tokenizer)
        states = self._encoder.states(ids, self._encoder.linear("traits", traits))
        scores = _SHARPNESS * self._encoder.linear("tags", states[firsts])
        operations = _SHARPNESS * self._encoder.linear("operations", states.mean(0))
        return TaggerScores(scores - np.logaddexp.reduce(scores, 1, keepdims=True), operations)


def likeliest_taggings(
    scores: Floats, allowed: Sequence[Collection[str]], count: int
) -> list[Tagging]:
    """In which each word has one of the tags allowed it. A name's first word always begins it."""
    paths = {"": 0.0}
    for row, permitted in zip(scores.tolist(), allowed, strict=True):
        longer: dict[str, float] = {}
        for said, so_far in paths.items():
            for tag, score in zip(TAGS, row, strict=True):
                if tag in permitted:
                    begins = tag == INSIDE and not said.endswith((BEGINS, INSIDE))
                    path = said + (BEGINS if begins else tag)
                    longer[path] = float(np.logaddexp(longer.get(path, -np.inf), so_far + score))
        paths = dict(sorted(longer.items(), key=lambda own: -own[1])[:count])
    return [Tagging(*own) for own in paths.items()]
