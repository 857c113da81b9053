"""Pads arrays into batches, and puts features on one scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

_SAMPLE_ROWS = 40_000
_LEAST_SPREAD = 0.25  # so that a rare flag is not blown up


def padded(arrays: Sequence[NDArray[Any]], fill: float = 0) -> Tensor:
    shape = np.max([array.shape for array in arrays], axis=0).clip(1)
    batch = np.full((len(arrays), *shape), fill, arrays[0].dtype)
    for index, array in enumerate(arrays):
        batch[index][tuple(map(slice, array.shape))] = array
    return torch.from_numpy(batch)


class Standardiser(nn.Module):
    """Clips outliers, then centres and scales each feature. A missing one (NaN) becomes 0.

    In training it also blanks a share of the features, the same ones for all of a question's rows.
    """

    limits: Tensor  # lowest, highest, mean and spread

    def __init__(self, features: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer(
            "limits", torch.tensor([[-np.inf], [np.inf], [0], [1]]).repeat(1, features)
        )
        self.dropout = FeatureDropout(dropout)

    @property
    def is_fitted(self) -> bool:
        return bool(self.limits.isfinite().all())

    def fit(self, blocks: Sequence[NDArray[np.float32]]) -> None:
        every = 1 + sum(map(len, blocks)) // _SAMPLE_ROWS
        rows = torch.from_numpy(np.concatenate(blocks[::every]))
        low, high = rows.nanquantile(torch.tensor([0.005, 0.995]), 0).nan_to_num()
        low, high = low.clamp(max=0), high.clamp(min=1)
        rows = rows.clamp(low, high)
        mean = rows.nanmean(0).nan_to_num()
        spread = (rows - mean).square().nanmean(0).nan_to_num().sqrt().clamp(min=_LEAST_SPREAD)
        self.limits.copy_(torch.stack([low, high, mean, spread]))

    def forward(self, features: Tensor) -> Tensor:
        low, high, mean, spread = self.limits
        standard: Tensor = self.dropout(((features.clamp(low, high) - mean) / spread).nan_to_num())
        return standard


class FeatureDropout(nn.Dropout):
    """Dropout on (B, rows, features) with one mask for all the rows, so they stay comparable."""

    def forward(self, input: Tensor) -> Tensor:
        return input * super().forward(torch.ones_like(input[:, :1])) if self.training else input
