"""The paper's equations, a class for each, with its names for the weights.

Shapes: B questions, T tokens, K heads, W the width. x is the encoder's output h, seen through a
mask: the whole of it, or the question's part h^q. e is the previous symbol's embedding
(equation 2).

Unlike the paper: every product of embeddings is divided by sqrt(W), the logits too,
which only rescales the weights.
"""

import math

import torch
from torch import Tensor, nn


class Attention(nn.Module):
    """For each head, a_i = softmax_i(q' A B x_i) and the result is sum_i a_i x_i.

    Each head has its own full W-by-W A and B, so this is not `nn.MultiheadAttention`.
    """

    def __init__(self, width: int, heads: int = 1) -> None:
        super().__init__()
        self.a = nn.Parameter(torch.randn(heads, width, width) / math.sqrt(width))
        self.b = nn.Parameter(torch.randn(heads, width, width) / math.sqrt(width))

    def forward(self, query: Tensor, x: Tensor, mask: Tensor) -> Tensor:
        # (q' A) B first: it costs nothing for each token.
        probe = (query @ self.a @ self.b).transpose(0, 1)  # (B, K, W)
        # Written out: for so few queries, the fused kernel's backward pass is slower on a CPU.
        scores = (probe @ x.mT / math.sqrt(x.shape[-1])).masked_fill(~mask[:, None], -math.inf)
        return (scores.softmax(-1) @ x).flatten(1)  # (B, K * W)


class Reasoning(nn.Module):
    """Equations 3 to 6: c = attention(e; W1, W2), then g, H_t = GRU(ReLU(W3 [c : e]), H_t-1)."""

    def __init__(self, width: int, gru_layers: int, heads: int = 1) -> None:
        super().__init__()
        self.attention = Attention(width, heads)
        self.mix = nn.Linear(2 * width, width)
        self.gru = nn.ModuleList(nn.GRUCell(width, width) for _ in range(gru_layers))

    def context(self, e: Tensor, x: Tensor, mask: Tensor) -> Tensor:
        c: Tensor = self.attention(e, x, mask)
        return c

    def forward(self, e: Tensor, x: Tensor, mask: Tensor, state: Tensor) -> Tensor:
        """The new state H_t, (B, layers, W); its last layer is the guidance vector g."""
        g, new_state = self.mix(torch.cat([self.context(e, x, mask), e], -1)).relu(), []
        for layer, hidden in zip(self.gru, state.unbind(1), strict=True):
            g = layer(g, hidden)
            new_state.append(g)
        return torch.stack(new_state, 1)


class MultiHeadReasoning(Reasoning):
    """Equations 14 to 18: c^k = attention(e; W6^k, W7^k), c = Wc [c^1 ... c^K], and W8 for W3."""

    def __init__(self, width: int, gru_layers: int, heads: int) -> None:
        super().__init__(width, gru_layers, heads)
        self.combine = nn.Linear(heads * width, width, bias=False)

    def context(self, e: Tensor, x: Tensor, mask: Tensor) -> Tensor:
        c: Tensor = self.combine(self.attention(e, x, mask))
        return c


class Recall(nn.Module):
    """Equations 7 to 9: b_i = softmax_i(g' W4 W5 x_i), and g_final = sum_i b_i x_i.

    With `residual`, g is added to that.
    """

    def __init__(self, width: int, residual: bool) -> None:
        super().__init__()
        self.attention, self.residual = Attention(width), residual

    def forward(self, g: Tensor, x: Tensor, mask: Tensor) -> Tensor:
        recalled: Tensor = self.attention(g, x, mask)
        return g + recalled if self.residual else recalled


class Generator(nn.Module):
    """Equations 10 to 13 and 19 to 22: the logits of P(symbol) = softmax(E' ReLU(W g)).

    W is W_op or W_argu.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, width)

    def forward(self, g: Tensor, embeddings: Tensor) -> Tensor:
        """`embeddings` is E: (symbols, W), or (B, symbols, W)."""
        logits: Tensor = (embeddings * self.project(g).relu()[:, None]).sum(-1)
        return logits / math.sqrt(g.shape[-1])


class Selector:
    """Keeps RM's program if it has at most `threshold` steps, and otherwise takes MA's."""

    def __init__(self, threshold: int) -> None:
        self.threshold = threshold

    def keeps_recall(self, recall_steps: int) -> bool:
        return recall_steps <= self.threshold
