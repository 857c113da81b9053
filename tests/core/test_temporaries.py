import errno
import os
import subprocess
import sys

import pytest
import torch
from safetensors.torch import save_file

from finreason.core.errors import DiskFullError
from finreason.core.files import atomic_path, naming_full_disk
from finreason.warehouse.writer import record_run

KILLED_WRITER = """
import os, sys, pathlib
from finreason.core.files import atomic_folder, atomic_path
home = pathlib.Path(sys.argv[1])
with atomic_path(home / "warehouse/catalogue.json") as file, atomic_folder(home / "models/m") as m:
    file.touch(), (m / "weights").touch()
    os.kill(os.getpid(), 9)
"""


def test_the_next_run_sweeps_what_a_killed_process_left_and_nothing_else(home):
    subprocess.run([sys.executable, "-c", KILLED_WRITER, home], check=False)
    old, fresh, users = (home / name for name in (".a.0123abcd.tmp", ".b.0123abcd.tmp", ".my.tmp"))
    abandoned = list(home.rglob("*.tmp"))
    for path in (old, fresh, users):
        path.touch()
    for path in (old, users):
        os.utime(path, (0, 0))
    assert len(abandoned) == 2

    with atomic_path(home / "training/m/state") as in_use:
        in_use.touch()
        with record_run("train"):
            assert set(home.rglob("*.tmp")) == {fresh, users, in_use}


def test_a_full_disk_is_named_and_the_old_file_stays(tmp_path):
    (tmp_path / "state").write_text("old")
    with (
        pytest.raises(DiskFullError, match=f"holds {tmp_path} is full. Make room"),
        atomic_path(tmp_path / "state"),
    ):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_another_failed_write_is_not_called_a_full_disk(tmp_path):
    with pytest.raises(Exception, match="No such file"), naming_full_disk(tmp_path):
        save_file({"a": torch.ones(1)}, tmp_path / "absent/weights")
