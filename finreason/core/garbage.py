"""Tunes Python's garbage collector, for the processes that are finreason's own."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Imports and datasets make millions of lasting objects, which it would scan over and over."""
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)  # and again, for seconds, as the process ends
