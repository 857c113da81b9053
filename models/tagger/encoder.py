"""A fine-tuned BERT encoder's forward pass, in NumPy, since importing torch takes seconds."""

from collections.abc import Mapping

import numpy as np

from finreason.models.finder.vectors import Floats

SCALE = ":scale"  # ends the name of the scales of a matrix's rows, where it is stored as bytes
HEAD_WIDTH = 32

_WORDS = "embeddings.word_embeddings.weight"


class Encoder:
    def __init__(self, stored: Mapping[str, np.ndarray]) -> None:
        """The names are those of `transformers.BertModel`."""
        self._words, self._word_scales = stored[_WORDS], stored[_WORDS + SCALE]
        self.weights = {
            name: own * stored[name + SCALE] if name + SCALE in stored else own
            for name, own in stored.items()
            if name != _WORDS and not name.endswith(SCALE)
        }
        self._layers = sum(name.endswith("query.bias") for name in stored)

    def states(self, pieces: list[int], added: Floats) -> Floats:
        """A row for each piece. `added` goes on their embeddings."""
        places = self.weights["embeddings.position_embeddings.weight"]
        states = self._words[pieces] * self._word_scales[pieces] + added
        states += places[np.minimum(np.arange(len(pieces)), len(places) - 1)]
        states += self.weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalised("embeddings.LayerNorm", states)
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            states = self._merged(f"{layer}.attention", states, self._attended(layer, states))
            wide = _gelu(self.linear(f"{layer}.intermediate.dense", states))
            states = self._merged(layer, states, wide)
        return states

    def linear(self, name: str, rows: Floats) -> Floats:
        return np.asarray(rows @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"])

    def _attended(self, layer: str, states: Floats) -> Floats:
        queries, keys, values = (
            self.linear(f"{layer}.attention.self.{part}", states)
            .reshape(len(states), -1, HEAD_WIDTH)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(1, 2) * HEAD_WIDTH**-0.5
        odds = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = odds @ values / odds.sum(-1, keepdims=True)
        return np.asarray(mixed.swapaxes(0, 1).reshape(states.shape))

    def _merged(self, block: str, states: Floats, update: Floats) -> Floats:
        summed = states + self.linear(f"{block}.output.dense", update)
        return self._normalised(f"{block}.output.LayerNorm", summed)

    def _normalised(self, name: str, rows: Floats) -> Floats:
        standard = (rows - rows.mean(-1, keepdims=True)) / rows.std(-1, keepdims=True)
        return np.asarray(standard * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"])


def _gelu(rows: Floats) -> Floats:
    return np.asarray(0.5 * rows * (1 + np.tanh(rows * (0.7978846 + 0.0356774 * rows * rows))))
