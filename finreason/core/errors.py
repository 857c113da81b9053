"""The errors a user can meet. Each message names the cause and the fix."""


class FinreasonError(Exception):
    """Something went wrong that a traceback would not explain any better."""

    exit_status = 1


class InputError(FinreasonError):
    """A file, argument or setting is wrong."""

    exit_status = 2


class UnavailableError(FinreasonError):
    """Something outside this machine, such as a download or the model hub, cannot be reached."""


class CheckpointError(FinreasonError):
    """A stored model is damaged, uncertified or from a newer release."""


class DiskFullError(FinreasonError, OSError):
    """A file could not be written for lack of room."""


_VISIBLE_CONTROLS = {
    code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"
}


def visible(text: str) -> str:
    """A name can come from anyone's file, and must not send commands to the terminal."""
    return text.translate(_VISIBLE_CONTROLS)
