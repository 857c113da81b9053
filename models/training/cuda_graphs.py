"""Replays a forward and backward pass as one CUDA graph for each shape of batch.

A decoder runs thousands of tiny kernels, and launching them takes far longer than running them.
This has never run on a GPU, so it is off unless asked for; `doctor --train` then checks it.
"""

from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn

Batch = dict[str, Tensor]

_MOST_GRAPHS = 128  # each keeps its inputs and some megabytes of the driver's memory


class CudaGraphs:
    def __init__(
        self, add_gradients: Callable[[Batch], Tensor], model: nn.Module, device: torch.device
    ) -> None:
        self._add_gradients, self._device = add_gradients, device
        self._in_few_shapes = cast(Callable[[Batch], Batch], model.in_few_shapes)
        # The graphs share their working memory, so whatever outlives a replay is made here.
        self._pool, self._stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()
        self._loss = torch.zeros((), device=device)
        for parameter in model.parameters():
            parameter.grad = torch.zeros_like(parameter) if parameter.requires_grad else None
        self._seen: set[tuple[torch.Size, ...]] = set()
        self._graphs: dict[tuple[torch.Size, ...], tuple[torch.cuda.CUDAGraph, Batch]] = {}

    def __call__(self, batch: Batch) -> Tensor:
        """The loss, valid until the next call."""
        batch = self._in_few_shapes(batch)
        shapes = tuple(value.shape for value in batch.values())
        if shapes not in self._graphs:
            if shapes not in self._seen or len(self._graphs) >= _MOST_GRAPHS:
                self._seen.add(shapes)
                return self._warm_up(batch)
            self._graphs[shapes] = self._capture(batch)
        graph, inputs = self._graphs[shapes]
        for name, value in batch.items():
            inputs[name].copy_(value)
        graph.replay()
        return self._loss

    def _warm_up(self, batch: Batch) -> Tensor:
        """An ordinary pass, in which libraries make the plans that a capture may not make."""
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            self._loss.copy_(self._add_gradients(batch))
        torch.cuda.current_stream().wait_stream(self._stream)
        return self._loss

    def _capture(self, batch: Batch) -> tuple[torch.cuda.CUDAGraph, Batch]:
        inputs = {name: value.to(self._device) for name, value in batch.items()}
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            self._loss.copy_(self._add_gradients(inputs))
        return graph, inputs
