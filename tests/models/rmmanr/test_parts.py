"""The paper's equations, against values worked out by hand or with plain loops."""

import math

import numpy as np
import pytest
import torch

from finreason.models.rmmanr.parts import (
    Attention,
    Generator,
    MultiHeadReasoning,
    Reasoning,
    Recall,
)

WIDTH = 3


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def attend(query, a, b, xs):
    weights = [math.exp(query @ a @ b @ x / math.sqrt(len(query))) for x in xs]
    return sum(weight / sum(weights) * x for weight, x in zip(weights, xs, strict=True))


def gru(cell, x, hidden):
    def sigmoid(value):
        return 1 / (1 + torch.exp(-value))

    x_r, x_z, x_n = (cell.weight_ih @ x + cell.bias_ih).chunk(3)
    h_r, h_z, h_n = (cell.weight_hh @ hidden + cell.bias_hh).chunk(3)
    keep = sigmoid(x_z + h_z)
    return (1 - keep) * torch.tanh(x_n + sigmoid(x_r + h_r) * h_n) + keep * hidden


def test_attention_by_hand():
    attention = Attention(1)
    attention.a.fill_(math.log(3))
    attention.b.fill_(1)
    x, mask = torch.tensor([[[1.0], [2.0], [50.0]]]), torch.tensor([[True, True, False]])
    # The weights are 3 and 9 in 12, and the masked token has none.
    assert attention(torch.ones(1, 1), x, mask).item() == pytest.approx(1 / 4 + 2 * 3 / 4)


@pytest.mark.parametrize("heads", [None, 1, 4])
def test_reasoning(heads):
    part = MultiHeadReasoning(WIDTH, 2, heads) if heads else Reasoning(WIDTH, 2)
    e, x, state = torch.randn(WIDTH), torch.randn(5, WIDTH), torch.randn(2, WIDTH)
    matrices = zip(part.attention.a, part.attention.b, strict=True)
    c = torch.cat([attend(e, a, b, x[:4]) for a, b in matrices])
    c = part.combine.weight @ c if heads else c
    mixed = (part.mix.weight @ torch.cat([c, e]) + part.mix.bias).clamp(min=0)
    lower = gru(part.gru[0], mixed, state[0])
    upper = gru(part.gru[1], lower, state[1])
    found = part(e[None], x[None], torch.arange(5)[None] < 4, state[None])
    np.testing.assert_allclose(found[0], torch.stack([lower, upper]), atol=1e-6)


@pytest.mark.parametrize("residual", [False, True])
def test_recall(residual):
    recall, g, x = Recall(WIDTH, residual), torch.randn(WIDTH), torch.randn(4, WIDTH)
    expected = attend(g, recall.attention.a[0], recall.attention.b[0], x) + g * residual
    found = recall(g[None], x[None], torch.ones(1, 4, dtype=torch.bool))
    np.testing.assert_allclose(found[0], expected, atol=1e-6)


def test_generator_by_hand():
    generator = Generator(4)
    generator.project.weight.copy_(torch.eye(4))
    generator.project.bias.zero_()
    embeddings = torch.tensor([[1.0, 1, 1, 1], [0, 5, 2, 0]])
    assert generator(torch.tensor([[2.0, -7, 4, 0]]), embeddings).tolist() == [[3, 4]]
