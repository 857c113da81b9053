"""Every family on a pretend GPU, which fails wherever a real one would mind where a tensor is."""

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from finreason.core.context import run_context
from finreason.models.rmmanr.config import MINILM
from finreason.models.rmmanr.encoder import save_random_encoder
from finreason.models.trial.agreement import Agreement, compare_with_cpu, trials

DEVICE = torch.device("mps", 0)  # for `cuda`, torch would call the driver
MAY_MIX = {"copy_", "__set__", "_has_compatible_shallow_copy_type"}
# The position of the argument that stays on the CPU, and of the result that does.
LENGTHS = {"_pack_padded_sequence": 1, "_pad_packed_sequence": 1, "gru": 1, "lstm": 1}


def is_moved(tensor):
    return getattr(tensor.untyped_storage(), "is_moved", False)


def tensors_in(*values):
    """Called for every operation, so it is plainer and quicker than tree_leaves."""
    found = []
    for value in values:
        if isinstance(value, Tensor):
            found.append(value)
        elif isinstance(value, list | tuple | dict):
            found += tensors_in(*(value.values() if isinstance(value, dict) else value))
    return found


class PretendDevice(TorchFunctionMode):
    """All is computed on the CPU, and a mark on its storage says that a tensor has been moved."""

    operations = 0

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), getattr(func, "__name__", "")
        if func == Tensor.device.__get__ and is_moved(args[0]):
            return DEVICE
        if str(kwargs.get("device")) == "meta":  # how transformers makes a model before loading it
            return func(*args, **kwargs)
        if name in ("to", "cpu"):
            return self.move(name, *args, **kwargs)
        if name in MAY_MIX:
            return func(*args, **kwargs)
        on_device = self.check(name, args, kwargs)
        if kwargs.get("device") is not None and name != "_parse_to":
            on_device, kwargs["device"] = torch.device(kwargs["device"]).type == DEVICE.type, "cpu"
        result = func(*args, **kwargs)
        if on_device:
            self.operations += 1
            for tensor in tensors_in(result[0] if "_sequence" in name else result):
                tensor.untyped_storage().is_moved = True
        return result

    @staticmethod
    def check(name, args, kwargs):
        if name in LENGTHS and not args[LENGTHS[name]].is_floating_point():
            assert not is_moved(args[1]), f"{name} needs its lengths on the CPU"
            args = (args[0], *args[2:])
        if name in ("__getitem__", "__setitem__") and is_moved(args[0]):
            args = (args[0], *args[2:])  # the indices may be anywhere
        tensors = tensors_in(args, kwargs)
        moved = any(map(is_moved, tensors))
        if moved:
            assert name not in ("numpy", "__array__"), "numpy was given a tensor on the device"
            assert all(is_moved(own) or own.dim() == 0 for own in tensors), f"{name} mixes devices"
        return moved

    @staticmethod
    def move(name, tensor, *args, copy=False, **kwargs):
        device, dtype, *_ = torch._C._nn._parse_to(*(["cpu"] if name == "cpu" else args), **kwargs)
        moved = is_moved(tensor) if device is None else device.type == DEVICE.type
        if args and isinstance(args[0], Tensor):
            moved = is_moved(args[0])
        result = tensor.to(dtype or tensor.dtype, copy=copy or moved != is_moved(tensor))
        result.untyped_storage().is_moved = moved
        return result


@pytest.fixture
def device(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    with run_context(device=DEVICE.type), PretendDevice() as pretend:
        yield pretend


@pytest.fixture
def encoder(tmp_path):
    save_random_encoder(["what was the change in revenue ?"], tmp_path / "encoder")
    return str(tmp_path / "encoder")


def test_every_family_trains_and_answers_on_it(encoder, device):
    for family, trial in trials(encoder).items():
        before = device.operations
        checkpoint = trial.train()
        assert device.operations > before, f"{family} did not use the device"
        assert any(trial.answer(checkpoint, DEVICE.type))


@pytest.mark.parametrize(
    "fault",
    [
        lambda moved: moved + torch.ones(3),
        lambda moved: torch.nn.Linear(3, 1)(moved),
        lambda moved: torch.ones(3)[moved.long()],
        lambda moved: (moved * 2).numpy(),
    ],
)
def test_it_catches_a_tensor_that_was_left_behind(device, fault):
    with pytest.raises(AssertionError, match="device"):
        fault(torch.ones(3).to(DEVICE))


@pytest.mark.e2e
def test_doctor_trains_on_the_real_encoder(monkeypatch):
    def taught_alone(encoder):
        assert encoder == MINILM
        return {"taught rmmanr": trials(encoder)["taught rmmanr"]}

    monkeypatch.setattr("finreason.models.trial.agreement.trials", taught_alone)
    [found] = compare_with_cpu("cpu")
    assert found.holds


def test_doctor_fails_a_device_whose_loss_or_answers_are_not_the_cpus():
    close = Agreement("ranker", 8, cpu_loss=2.0, device_loss=2.02, same_answers=19, answers=20)
    assert close.holds
    for change in ({"device_loss": 2.2}, {"device_loss": float("nan")}, {"same_answers": 10}):
        assert not close._replace(**change).holds
