"""One optimiser step, as fast as the device allows."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from finreason.core.settings import wants_cuda_graphs
from finreason.models.training.config import TrainingConfig
from finreason.models.training.cuda_graphs import Batch, CudaGraphs
from finreason.models.training.devices import has_native_bf16
from finreason.models.training.muon import Muon, suited_to_muon

_Groups = dict[tuple[float, float], list[nn.Parameter]]  # by rate and decay


class TrainingStep:
    """Moves `model` to the device. `model(**batch)` must return the loss.

    A model with a method `in_few_shapes`, which pads a batch, promises never to read a tensor's
    values in Python. On one GPU, FINREASON_CUDA_GRAPHS=1 then replays its passes as CUDA graphs.
    """

    def __init__(self, model: nn.Module, config: TrainingConfig, device: torch.device) -> None:
        self._model, self._config, self._device = model.to(device), config, device
        self._use_bf16 = config.bf16 and device.type == "cuda" and has_native_bf16()
        self.optimizers = _optimizers(model, config)
        self._parallel, self._graphs = None, None
        if torch.distributed.is_initialized():
            self._parallel = DistributedDataParallel(model, find_unused_parameters=True)
        elif device.type == "cuda" and hasattr(model, "in_few_shapes") and wants_cuda_graphs():
            self._graphs = CudaGraphs(self._add_gradients, model, device)

    def __call__(self, batches: Sequence[Batch], rate_factor: float) -> Tensor:
        """The mean loss and the gradient's norm, on the device: a read would wait for the GPU."""
        total = torch.zeros((), device=self._device)
        for count, batch in enumerate(batches, 1):
            delays_sync = self._parallel if count < len(batches) else None
            with delays_sync.no_sync() if delays_sync else nullcontext():
                total += self._graphs(batch) if self._graphs else self._add_gradients(batch)
        if self._parallel:
            torch.distributed.all_reduce(total)
            total /= torch.distributed.get_world_size()
        norm = nn.utils.clip_grad_norm_(
            self._model.parameters(),
            self._config.max_gradient_norm,
            foreach=self._device.type != "mps",
        )
        for optimizer in self.optimizers.values():
            for group in optimizer.param_groups:
                group["lr"] = group["peak_rate"] * rate_factor
            optimizer.step()
            optimizer.zero_grad(set_to_none=not self._graphs)  # a graph writes to fixed addresses
        return torch.stack([total, norm.to(total)])

    def _add_gradients(self, batch: Batch) -> Tensor:
        batch = {name: value.to(self._device) for name, value in batch.items()}
        forward = self._model if self._parallel is None else self._parallel
        with torch.autocast("cuda", torch.bfloat16) if self._use_bf16 else nullcontext():
            loss: Tensor = forward(**batch) / self._config.accumulation
        loss.backward()
        return loss.detach()


def _optimizers(model: nn.Module, config: TrainingConfig) -> dict[str, torch.optim.Optimizer]:
    """By the prefix of their moments in a saved state."""
    suited = suited_to_muon(model) if config.muon else set()
    for_adam: _Groups = {}
    for_muon: _Groups = {}
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            is_pretrained = name.startswith("encoder.")
            own_rate = config.encoder_learning_rate if is_pretrained else None
            decay = config.weight_decay if parameter.dim() > 1 else 0.0  # not biases or norms
            groups = for_muon if parameter in suited and not is_pretrained else for_adam
            groups.setdefault((own_rate or config.learning_rate, decay), []).append(parameter)
    adam = torch.optim.Adam(
        _settings(for_adam),
        betas=config.betas,
        decoupled_weight_decay=config.decoupled_decay,
        fused=True,
    )
    return {"": adam, "muon": Muon(_settings(for_muon))} if for_muon else {"": adam}


def _settings(groups: _Groups) -> list[dict[str, Any]]:
    return [
        {"params": parameters, "lr": rate, "peak_rate": rate, "weight_decay": decay}
        for (rate, decay), parameters in groups.items()
    ]
