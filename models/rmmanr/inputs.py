"""Words one question and its best facts as tokens, and lists the operands that may be chosen.

Numbers are aligned with tokens by character offsets, so any tokenizer will do.

Unlike the paper: the facts are our retriever's, the text is lower-cased, and a negative number or
a percentage is offered twice, as printed and as bare digits.
"""

import re
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from tokenizers import Tokenizer

from finreason.core.numbers import literal_value
from finreason.core.page import Fact
from finreason.models.boosting import Floats
from finreason.models.drafts import Argument, spelled, usable_rows
from finreason.models.retriever.evidence import Evidence
from finreason.models.retriever.relations import relations
from finreason.models.rmmanr.config import RmmanrConfig
from finreason.rules.programs.solver import Rows

TOKEN_FEATURES = 6
SCORE_FEATURES = 2  # beside a number's features go the retriever's log odds and probability
NUMBER, BARE_NUMBER, ROW = range(3)

_PLACEHOLDER = " #"
_CLUTTER = re.compile(r"(?:\s*(?:[,$()]|(?<=\s)\.(?!\S)))+\s*")


class Option(NamedTuple):
    """Something on the page that an operand may point at."""

    argument: Argument
    kind: int
    number: int  # which of the input's numbers
    is_zero: bool = False


@dataclass(frozen=True)
class Input:
    cues: Floats
    rows: Rows
    token_ids: list[int]
    question_length: int
    token_features: Floats  # (tokens, TOKEN_FEATURES)
    number_tokens: NDArray[np.intp]  # where each number stands
    number_features: Floats
    relations: Floats  # (numbers, numbers, RELATIONS)
    options: list[Option]
    facts_read: tuple[str, ...]
    facts_cut: tuple[str, ...]


class _Piece(NamedTuple):
    fact: int
    token_ids: list[int]
    numbers: dict[int, int]  # mention -> token


class InputBuilder:
    def __init__(self, tokenizer: Tokenizer, config: RmmanrConfig, max_tokens: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer, self._config, self._max_tokens = tokenizer, config, max_tokens
        self._start, *_, self._end = tokenizer.encode("a").ids

    def build(self, evidence: Evidence, rows: Rows, required: Collection[int] = ()) -> Input:
        """`required` facts are read whatever their score: training adds the labelled ones."""
        reading = evidence.reading
        whole = self._piece(evidence, len(reading.facts) - 1)
        question = _cut(whole, self._max_tokens // 2)
        pieces, cut = self._fitted_facts(evidence, required, len(question.token_ids))
        cut += [question.fact] if question != whole else []
        token_ids = [self._start]
        numbers: dict[int, int] = {}
        for piece in (question, *pieces):
            numbers |= {mention: len(token_ids) + at for mention, at in piece.numbers.items()}
            token_ids += [*piece.token_ids, self._end]
        mentions = np.array(list(numbers), np.intp)
        scores = evidence.number_scores[mentions, None]
        return Input(
            reading.query.cues,
            rows,
            token_ids,
            len(question.token_ids) + 2,
            _token_features(evidence, question, pieces),
            np.array(list(numbers.values()), np.intp),
            np.hstack([reading.number_features[mentions], scores.clip(-10) / 3, expit(scores) * 2]),
            relations(reading, mentions),
            _options(evidence, list(numbers), rows),
            tuple(reading.facts[piece.fact].key for piece in pieces),
            tuple(reading.facts[fact].key for fact in cut),
        )

    def _fitted_facts(
        self, evidence: Evidence, required: Collection[int], question_length: int
    ) -> tuple[list[_Piece], list[int]]:
        """The chosen facts that fit, in reading order, and those that did not fit whole."""
        config, probabilities = self._config, evidence.fact_probabilities
        chosen = [
            fact
            for rank, fact in enumerate(evidence.ranked_facts())
            if fact in required
            or (rank < config.min_facts and not evidence.is_ruled_out(fact))
            or (rank < config.max_facts and probabilities[fact] >= config.fact_threshold)
        ]
        room, pieces, cut = self._max_tokens - question_length - 2, [], []
        for fact in sorted(chosen, key=lambda fact: fact not in required):
            piece = self._piece(evidence, fact)
            if len(piece.token_ids) >= room:
                cut.append(fact)
            if room > 1:
                pieces.append(_cut(piece, room - 1))
                room -= len(pieces[-1].token_ids) + 1
        return sorted(pieces), cut

    def _piece(self, evidence: Evidence, fact: int) -> _Piece:
        reading = evidence.reading
        mentions = np.flatnonzero(reading.places["fact"] == fact).tolist()
        spans = [reading.mentions[mention].quantity.number for mention in mentions]
        text, starts = self._wording(reading.facts[fact], [(n.start, n.end) for n in spans])
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        ends = [end for _, end in encoding.offsets]
        tokens = [min(bisect_right(ends, start), len(ends) - 1) for start in starts]
        return _Piece(fact, encoding.ids, dict(zip(mentions, tokens, strict=True)))

    def _wording(self, fact: Fact, spans: list[tuple[int, int]]) -> tuple[str, list[int]]:
        """The fact's text for the encoder, and where each number starts in it."""
        shorten = self._config.additions.input_features
        text, starts, done = " ", [], 0
        for start, end in (*spans, (len(fact.text), None)):
            between = fact.text[done:start].lower()
            text += _CLUTTER.sub(" ", between).rstrip() if shorten else between
            if end is not None:
                starts.append(len(text) + shorten)
                text += _PLACEHOLDER if shorten else fact.text[start:end]
                done = end
        return text, starts


def _cut(piece: _Piece, length: int) -> _Piece:
    numbers = {mention: token for mention, token in piece.numbers.items() if token < length}
    return _Piece(piece.fact, piece.token_ids[:length], numbers)


def _token_features(evidence: Evidence, question: _Piece, pieces: list[_Piece]) -> Floats:
    asked = set(question.token_ids)
    stated = {token for piece in pieces for token in piece.token_ids}
    expected_operands = float(expit(evidence.number_scores).sum()) / 2
    rows: list[tuple[float, ...]] = [(1, 0, 0, 0, 0, expected_operands)]
    rows += [(1, 0, 0, token in stated, 0, 0) for token in (*question.token_ids, -1)]
    for piece in pieces:
        is_row = evidence.reading.facts[piece.fact].row is not None
        probability = float(evidence.fact_probabilities[piece.fact])
        rows += [
            (0, is_row, not is_row, t in asked, probability, 0) for t in (*piece.token_ids, -1)
        ]
    return np.array(rows, np.float32)


def _options(evidence: Evidence, mentions: list[int], rows: Rows) -> list[Option]:
    reading = evidence.reading
    options = [
        Option(Argument(spelled(literal), mention), kind, number, literal_value(literal) == 0)
        for number, mention in enumerate(mentions)
        for kind, literal in zip(
            (NUMBER, BARE_NUMBER), reading.mentions[mention].readings, strict=False
        )
    ]
    table_rows = reading.places["row"][mentions].tolist()
    for row in usable_rows(reading, rows):
        if (place := reading.places["row"][row.mention]) in table_rows:
            options.append(Option(row, ROW, table_rows.index(place)))
    return options
