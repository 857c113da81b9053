import errno
import logging
import os
import sys

import pytest

from finreason.cli import app

NAME = "x\x1b]0;title\x07\x1b[2J\x9b"


@pytest.fixture
def error_of(monkeypatch, capsys):
    logger = logging.getLogger("finreason")
    monkeypatch.setattr(logger, "handlers", [])
    monkeypatch.setattr(logger, "propagate", True)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["finreason", *arguments])
        with pytest.raises(SystemExit, match=r"[12]"):
            app.main()
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    "arguments", [["read", NAME], ["read", f"--{NAME}"], [NAME], ["doctor", NAME]]
)
def test_a_name_cannot_send_commands_to_the_terminal(error_of, arguments):
    printed = error_of(*arguments)
    assert "title" in printed
    assert not set(printed) & set("\x1b\x07\x9b")


def test_a_full_disk_is_named_wherever_it_is_met(error_of, monkeypatch, home):
    def write():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(app, "app", write)
    assert f"The disk that holds {home} is full" in error_of()
