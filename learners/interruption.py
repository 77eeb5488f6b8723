"""Letting Ctrl-C through while a long kernel runs."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from threading import current_thread, main_thread

import numpy as np


def run_stoppable(kernel: Callable[..., None], *arguments: object, is_long: bool) -> None:
    """Call a kernel whose last argument is a flag that tells it to return early.

    Python acts on a signal only in the main thread and outside compiled code, so that one waits.
    """
    stop = np.zeros(1, dtype=np.bool_)
    if not is_long or current_thread() is not main_thread():
        kernel(*arguments, stop)
        return
    with ThreadPoolExecutor(1) as pool:
        try:
            running = pool.submit(kernel, *arguments, stop)
            while not wait([running], timeout=0.1).done:  # Windows cannot break an endless wait.
                pass
            running.result()
        finally:
            stop[0] = True
