"""Worker processes that outlive a crash, a hang and a broken GPU context."""

import multiprocessing
import time
from collections import deque
from dataclasses import dataclass, field
from multiprocessing.connection import wait

# After one of these, every later call in the process may fail too.
BROKEN_CONTEXT = ("CUDA failure", "CUDNN failure", "CUDNN_FE failure", "CUBLAS failure")


@dataclass
class Outcome:
    status: str = "passed"  # or "failed", "not reached", or "skipped" where it does not apply
    message: str = ""
    fallbacks: list = field(default_factory=list)
    times: dict = field(default_factory=dict)


def _serve(function, settings, connection):
    while True:
        job = connection.recv()
        try:
            outcome = function(job, settings)
        except Exception as error:
            notes = "".join(f"({note}) " for note in getattr(error, "__notes__", ()))
            outcome = Outcome("failed", f"{notes}{type(error).__name__}: {error}")
        connection.send(outcome)


class _Worker:
    def __init__(self, function, settings):
        context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
        self.connection, theirs = context.Pipe()
        self.process = context.Process(
            target=_serve, args=(function, settings, theirs), daemon=True
        )
        self.process.start()
        theirs.close()

    def begin(self, job, seconds):
        self.job, self.due = job, time.monotonic() + seconds
        self.connection.send(job)

    def collect(self):
        """The outcome of its job, or None while that runs."""
        if self.connection.poll():
            try:
                outcome = self.connection.recv()
            except (EOFError, ConnectionError):
                self.stop()
                return Outcome("failed", f"the process died with status {self.process.exitcode}")
            if any(words in outcome.message for words in BROKEN_CONTEXT):
                self.stop()
            return outcome
        if time.monotonic() < self.due:
            return None
        self.stop()
        return Outcome("failed", "it did not finish in time")

    def stop(self):
        self.process.kill()
        self.process.join()


def run_in_workers(function, settings, jobs, count, deadline, longest):
    """The Outcome of `function(job, settings)` for each job. The clock is `time.monotonic`."""
    outcomes = {job: Outcome("not reached") for job in jobs}
    waiting, idle, busy = deque(jobs), [], []
    try:
        while (waiting or busy) and time.monotonic() < deadline:
            while waiting and len(busy) < count:
                busy.append(idle.pop() if idle else _Worker(function, settings))
                busy[-1].begin(waiting.popleft(), longest)
            soonest = min(deadline, *(worker.due for worker in busy))
            wait([worker.connection for worker in busy], max(soonest - time.monotonic(), 0))
            for worker in list(busy):
                if outcome := worker.collect():
                    outcomes[worker.job] = outcome
                    busy.remove(worker)
                    idle += [worker] * worker.process.is_alive()
    finally:
        for worker in idle + busy:
            worker.stop()
    return outcomes
