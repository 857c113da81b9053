"""Checks what training needs of a machine, before hours are spent on it."""

import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from typing import Literal, NamedTuple

import psutil
import torch

from finreason.core.errors import FinreasonError
from finreason.core.settings import home
from finreason.models.profiles import quick
from finreason.models.rmmanr.encoder import encoder_shape
from finreason.models.training.devices import has_native_bf16

_GB = 10**9
_LEAST_MEMORY, _LEAST_GPU_MEMORY, _LEAST_DISK, _LEAST_GPU_DISK = 4, 16, 2, 25  # GB
_DRIVER_FOR_CUDA = {"12": 525, "13": 580}
_BOTH_OPENMP_USERS = (
    "import lightgbm, numpy, torch; x = torch.rand(600, 600); rows = (x @ x).numpy(); "
    "lightgbm.train({'verbose': -1}, lightgbm.Dataset(rows, rows[:, 0]), 2); x @ x"
)


class MachineCheck(NamedTuple):
    subject: str
    verdict: Literal["ok", "warning", "failed"]
    finding: str


def check_machine() -> Iterator[MachineCheck]:
    yield from _gpu()
    memory = psutil.virtual_memory().total / _GB
    yield _amount("memory", memory, _LEAST_MEMORY, "GB")
    yield _openmp()
    yield _disk()
    yield _hub()


def _gpu() -> Iterator[MachineCheck]:
    driver, build = _driver(), torch.version.cuda
    yield MachineCheck("driver", "ok", f"NVIDIA {driver}" if driver else "no NVIDIA driver")
    if not torch.cuda.is_available():
        if not driver:
            other = "Apple's MPS" if torch.backends.mps.is_available() else "the CPU"
            yield MachineCheck("CUDA", "warning", f"no CUDA GPU, so training runs on {other}")
        elif build is None:
            yield MachineCheck(
                "CUDA", "failed", "this torch is built for CPUs. Install a CUDA build."
            )
        else:
            needed = _DRIVER_FOR_CUDA.get(build.split(".")[0], "a recent one")
            fix = f"CUDA {build} needs driver {needed} or later, and a GPU that is visible."
            yield MachineCheck("CUDA", "failed", f"torch cannot use the GPU. {fix}")
        return
    gpu, count = torch.cuda.get_device_properties(), torch.cuda.device_count()
    yield MachineCheck(
        "CUDA", "ok", f"{count} x {gpu.name}, torch {torch.__version__}, CUDA {build}"
    )
    yield _amount("GPU memory", torch.cuda.mem_get_info()[0] / _GB, _LEAST_GPU_MEMORY, "GB free")
    if has_native_bf16():
        yield MachineCheck("bf16", "ok", "native")
    else:
        yield MachineCheck(
            "bf16", "warning", "not native, so training uses float32, which is slower"
        )


def _driver() -> str:
    if not shutil.which("nvidia-smi"):
        return ""
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return answer.stdout.partition("\n")[0] if answer.returncode == 0 else ""


def _openmp() -> MachineCheck:
    """In a process of its own, since two OpenMP runtimes that clash end in a crash."""
    trial = subprocess.run([sys.executable, "-c", _BOTH_OPENMP_USERS], capture_output=True)
    if trial.returncode == 0:
        return MachineCheck(
            "OpenMP", "ok", f"LightGBM and torch run together on {platform.system()}"
        )
    cause = trial.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "a crash"
    fix = "Install libgomp (Linux) or libomp (macOS), or set OMP_NUM_THREADS=1."
    return MachineCheck(
        "OpenMP", "failed", f"LightGBM and torch cannot run together: {cause}. {fix}"
    )


def _disk() -> MachineCheck:
    existing = next(folder for folder in (home(), *home().parents) if folder.exists())
    least = _LEAST_GPU_DISK if torch.cuda.is_available() else _LEAST_DISK
    return _amount("disk", shutil.disk_usage(existing).free / _GB, least, f"GB free in {home()}")


def _hub() -> MachineCheck:
    config = quick().rmmanr
    try:
        encoder_shape(config)
    except FinreasonError as error:
        return MachineCheck("hub", "warning", str(error))
    return MachineCheck("hub", "ok", f"{config.encoder} can be had, from the hub or its cache")


def _amount(subject: str, found: float, least: int, unit: str) -> MachineCheck:
    if found >= least:
        return MachineCheck(subject, "ok", f"{found:.0f} {unit}")
    return MachineCheck(subject, "warning", f"{found:.1f} {unit}; training may need {least} GB")
