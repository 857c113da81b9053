"""A decoder-only transformer over bytes. It reads `prompt<TAB>` and writes `output<NEWLINE>`.

Unlike the paper: it has 139,264 parameters where the authors' code has 44 million, it reads one
window and never a whole problem, and the formatter names the digits for it.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby

import torch
from torch import Tensor, nn
from torch.nn import functional

from finreason.models.metarule.config import NetworkConfig

_BYTES = 256
_PROMPT_END, _OUTPUT_END = b"\t", b"\n"
_ENCODING = "latin-1"  # a byte for each character
_UNSCORED = -100
_CHUNKS = 3
_BATCH = 512


def encode(pairs: Iterable[tuple[str, str]]) -> dict[str, Tensor]:
    """Prompts and their outputs as a padded batch, in which only the outputs are targets."""
    tokens, targets = [], []
    for prompt, output in pairs:
        tokens.append([*prompt.encode(_ENCODING), *_PROMPT_END, *output.encode(_ENCODING)])
        targets.append([_UNSCORED] * len(prompt) + [*output.encode(_ENCODING), *_OUTPUT_END])
    width = max(map(len, tokens))
    return {
        "tokens": torch.tensor([row + [0] * (width - len(row)) for row in tokens]),
        "targets": torch.tensor([row + [_UNSCORED] * (width - len(row)) for row in targets]),
    }


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.attention_norm = nn.LayerNorm(width)
        self.attention_in = nn.Linear(width, 3 * width)
        self.attention_out = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width)
        )

    def attend(self, states: Tensor, past: list[Tensor]) -> Tensor:
        """`past` is empty for a whole text; after that it holds the keys and values so far."""
        projected = self.attention_in(self.attention_norm(states))
        # (batch, length, 3 * width) -> 3 x (batch, heads, length, head width)
        query, key, value = projected.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        if past:
            key, value = torch.cat([past[0], key], 2), torch.cat([past[1], value], 2)
        mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=not past)
        past[:] = key, value
        return states + self.attention_out(mixed.transpose(1, 2).flatten(2))


class ByteTransformer(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.context = config.context
        self.bytes = nn.Embedding(_BYTES, config.width)
        self.positions = nn.Embedding(config.context, config.width)
        self.blocks = nn.ModuleList(Block(config.width, config.heads) for _ in range(config.layers))
        self.head = nn.Sequential(nn.LayerNorm(config.width), nn.Linear(config.width, _BYTES))
        for embedding in (self.bytes, self.positions):
            nn.init.normal_(embedding.weight, std=0.3)

    @property
    def device(self) -> torch.device:
        return self.bytes.weight.device

    def forward(self, tokens: Tensor, targets: Tensor) -> Tensor:
        """Rows of like length are run together, since most are far shorter than the longest."""
        lengths, order = (tokens != 0).sum(1).sort()
        losses = []
        for rows, own in zip(order.chunk(_CHUNKS), lengths.chunk(_CHUNKS), strict=True):
            wanted = targets[rows, : int(own[-1])]
            scored = wanted != _UNSCORED
            logits = self._logits(tokens[rows, : int(own[-1])], scored)
            losses.append(functional.cross_entropy(logits, wanted[scored], reduction="none"))
        return torch.cat(losses).mean()

    @torch.inference_mode()
    def margins(self, tokens: Tensor, targets: Tensor) -> Tensor:
        """Each row's least lead of the right byte over any other: above 0 if all are right."""
        chunks = zip(tokens.split(_BATCH), targets.split(_BATCH), strict=True)
        return torch.cat([self._margins(a.to(self.device), b.to(self.device)) for a, b in chunks])

    @torch.inference_mode()
    def complete(self, prompts: Sequence[str], max_bytes: int) -> list[str]:
        """Greedy outputs. Prompts of one length go together, so that none is padded."""
        outputs: dict[str, str] = {}
        for _, same_length in groupby(sorted(prompts, key=len), key=len):
            group = list(same_length)
            for start in range(0, len(group), _BATCH):
                batch = group[start : start + _BATCH]
                outputs.update(zip(batch, self._decode(batch, max_bytes), strict=True))
        return [outputs[prompt] for prompt in prompts]

    def _margins(self, tokens: Tensor, targets: Tensor) -> Tensor:
        scored = targets != _UNSCORED
        logits, right = self._logits(tokens, scored), targets[scored][:, None]
        leads = logits.gather(1, right)[:, 0] - logits.scatter(1, right, -torch.inf).amax(1)
        everywhere = torch.full(targets.shape, torch.inf, device=self.device)
        return everywhere.masked_scatter(scored, leads).amin(1).cpu()

    def _decode(self, prompts: list[str], max_bytes: int) -> list[str]:
        rows = [list(prompt.encode(_ENCODING) + _PROMPT_END) for prompt in prompts]
        tokens = torch.tensor(rows, device=self.device)
        pasts: list[list[Tensor]] = [[] for _ in self.blocks]
        written = tokens[:, :0]
        for _ in range(min(max_bytes + 1, self.context - len(prompts[0]))):
            tokens = self._logits(tokens, (slice(None), -1), pasts).argmax(1, keepdim=True)
            written = torch.cat([written, tokens], 1)
            if (written == _OUTPUT_END[0]).any(1).all():
                break
        return [bytes(row).split(_OUTPUT_END)[0].decode(_ENCODING) for row in written.tolist()]

    def _logits(
        self,
        tokens: Tensor,
        wanted: Tensor | tuple[slice, int],
        pasts: list[list[Tensor]] | None = None,
    ) -> Tensor:
        """(wanted positions, 256). The last feed-forward layer skips the other positions."""
        start = pasts[0][0].shape[2] if pasts and pasts[0] else 0
        states = self.bytes(tokens) + self.positions.weight[start : start + tokens.shape[1]]
        for depth, block in enumerate(self.blocks):
            assert isinstance(block, Block)
            states = block.attend(states, pasts[depth] if pasts else [])
            if depth == len(self.blocks) - 1:
                states = states[wanted]
            states = states + block.feed_forward(states)
        return self.head(states)
