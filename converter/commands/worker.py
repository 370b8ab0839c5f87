"""Call functions in another process, so that a crash or a lack of memory ends only that call."""

import logging
import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import BufferingHandler
from typing import Any

from paddleops.converter.base.errors import Error, note, print_traceback, reporting_bugs
from paddleops.converter.base.unpacked import ARCHIVES

_SECONDS_TO_CLEAN_UP = 5
_MOST_NOTES = 10_000


class Worker:
    """One process serves call after call. A new one starts only after a crash."""

    def __init__(self) -> None:
        self._process: Any = None
        self._pipe: Any = None

    def call(self, function: Callable[[], object]) -> None:
        """Give the function's notes, and raise any failure of it as an `Error`."""
        if self._process is None:
            self._start()
        try:
            self._pipe.send((function, ARCHIVES))
            notes, problem = self._pipe.recv()
        except (EOFError, OSError):
            self._process.join()
            status = self._process.exitcode
            self.close()
            raise Error(_describe_crash(status)) from None
        for message in notes:
            note(message)
        if problem is not None:
            raise Error(problem)

    def close(self) -> None:
        """A call that is under way gets to remove its partial files."""
        if self._process is not None:
            self._process.terminate()
            self._process.join(_SECONDS_TO_CLEAN_UP)
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would not survive ONNX Runtime
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,))
        process.start()
        self._process = process
        theirs.close()


def _describe_crash(status: int) -> str:
    if status == -9:
        return "its process was killed, most likely for lack of memory"
    ending = f"signal {-status}" if status < 0 else f"exit status {status}"
    return f"its process crashed, with {ending}"


def _serve(pipe: Any) -> None:
    # Ctrl-C is for the parent, which then stops this process. That unwinds as Ctrl-C would.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    notes = BufferingHandler(_MOST_NOTES)
    logging.getLogger("paddleops").addHandler(notes)
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            function, archives = pipe.recv()
            ARCHIVES.clear()
            ARCHIVES.update(archives)
            problem = _problem_of(function)
            pipe.send(([record.getMessage() for record in notes.buffer], problem))
            notes.flush()


def _problem_of(function: Callable[[], object]) -> str | None:
    try:
        with reporting_bugs():
            function()
    except Error as error:
        print_traceback(error)
        return str(error)
    return None
