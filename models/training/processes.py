"""Runs the training loop in several processes of one machine, joined by DDP.

They leave their result in the state folder, just as an interrupted training would.
"""

import os
import pickle
import socket
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from functools import partial
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import torch.multiprocessing as multiprocessing

from finreason.core.context import Device, current_context, run_context, show_progress
from finreason.core.errors import FinreasonError
from finreason.core.garbage import collect_garbage_rarely
from finreason.core.progress import no_progress
from finreason.models.training.config import CurvePoint, TrainingConfig
from finreason.models.training.devices import resolve_device
from finreason.models.training.loop import Model, Objective, train

Report = tuple[str, int, int] | FinreasonError

# The others wait while the first uploads a state of gigabytes, and NCCL gives up after ten minutes.
# A process that dies is noticed by their parent, so nothing else rests on this limit.
_LONGEST_WAIT = timedelta(hours=12)


def train_in_processes(
    model: Model,
    objective: Objective[Model],
    config: TrainingConfig,
    *,
    seed: int,
    state_folder: Path,
    activity: str,
) -> list[CurvePoint]:
    """Like `train`, in as many processes as `config` asks for."""
    work = partial(
        train, model, objective, config, seed=seed, state_folder=state_folder, activity=activity
    )
    if config.processes > 1:
        _launch(work, config.processes, resolve_device(config.processes))
    return work()  # after a launch, this only loads the finished weights


def _launch(work: Callable[..., object], count: int, device: Device) -> None:
    # As bytes, because torch would otherwise give all the processes the same tensors to update.
    packed = pickle.dumps((work, current_context().copy_state))
    reports: SimpleQueue[Report] = multiprocessing.get_context("spawn").SimpleQueue()
    with closing(reports), TemporaryDirectory() as folder:
        arguments = count, device, Path(folder, "meeting-place"), packed, reports
        group = multiprocessing.spawn(_join_group, arguments, count, join=False)
        try:
            while not group.join(timeout=0.5):
                _relay(reports)
        except multiprocessing.ProcessRaisedException:
            _relay(reports)
            raise
        except multiprocessing.ProcessExitedException as error:
            _relay(reports)
            raise FinreasonError(
                f"A training {error}. If memory ran out, lower --processes or --batch-size; "
                "otherwise run the same command to resume."
            ) from error
        finally:
            for process in group.processes:
                process.kill()
                process.join()
        _relay(reports)


def _relay(reports: "SimpleQueue[Report]") -> None:
    while not reports.empty():
        report = reports.get()
        if isinstance(report, FinreasonError):
            raise report
        show_progress(*report)


def _join_group(
    rank: int,
    count: int,
    device: Device,
    meeting_place: Path,
    packed: bytes,
    reports: "SimpleQueue[Report]",
) -> None:
    collect_garbage_rarely()
    torch.set_num_threads(max(1, torch.get_num_threads() // count))
    loopback = socket.if_indextoname(1)  # the first interface
    os.environ.update(dict.fromkeys(("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), loopback))
    if device == "cuda":
        torch.cuda.set_device(rank)
    torch.distributed.init_process_group(
        "nccl" if device == "cuda" else "gloo",
        meeting_place.as_uri(),
        _LONGEST_WAIT,
        rank=rank,
        world_size=count,
    )
    try:
        relay = no_progress if rank else lambda *report: reports.put(report)
        work, copy_state = pickle.loads(packed)
        with run_context(device=device, progress=relay, copy_state=copy_state):
            work()
    except FinreasonError as error:
        reports.put(error)
        raise
    finally:
        torch.distributed.destroy_process_group()
    # Python's own shutdown can abort the process while one of gloo's threads is freeing a tensor.
    os._exit(0)
