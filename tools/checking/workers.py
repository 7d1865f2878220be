"""Hands reruns to an executor. Whatever becomes of a worker, each job ends with an outcome."""

import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, as_completed
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress

from ...emulator.progress import Progress
from .rerun import Job, Rerun, rerun
from .snapshot import classes_kept

_SECONDS_TO_HEAR_FROM_WORKERS = 2


class Workers:
    """The caller's `executor`, or else `jobs` local processes: one for each core by default, and none if it is 1."""

    def __init__(self, executor: Executor | None = None, jobs: int | None = None) -> None:
        if executor is not None and not isinstance(executor, Executor):
            hint = "; for Dask, pass client.get_executor()" if hasattr(executor, "get_executor") else ""
            raise ValueError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}{hint}")
        if jobs is not None and (type(jobs) is not int or jobs < 1):
            raise ValueError(f"jobs must be a positive integer, not {jobs!r}")
        if executor is not None and jobs is not None:
            raise ValueError("give either an executor or a number of jobs")
        self._executor, self._jobs = executor, jobs

    def run(self, jobs: list[Job]) -> list[Rerun]:
        """The jobs are all of one snapshot."""
        if not jobs:
            return []
        with classes_kept(jobs[0].snapshot):
            if self._jobs == 1 or jobs[0].snapshot.live:
                with redirect_stdout(io.StringIO()):
                    return _run_here(jobs)
            if self._executor is not None:
                futures = [_submit(self._executor, rerun, job) for job in jobs]
                try:
                    return _outcomes(futures)
                finally:
                    for future in futures:
                        future.cancel()
            outcomes = self._run_locally(jobs)
            # A death takes the whole pool with it, so the jobs that were lost each get a second try, alone.
            pairs = zip(jobs, outcomes, strict=True)
            return [self._run_locally([job])[0] if each.has_died and len(jobs) > 1 else each for job, each in pairs]

    def _run_locally(self, jobs: list[Job]) -> list[Rerun]:
        # Unlike the standard pool, loky's neither forks nor runs the user's script again in each worker.
        from loky import get_reusable_executor

        pool = get_reusable_executor(self._jobs, initializer=_prepare_worker)
        with _interrupts_ignored():
            futures = [_submit(pool, _rerun_interruptibly, job) for job in jobs]
        try:
            return _outcomes(futures)
        except KeyboardInterrupt as interrupt:
            located = _located_interrupt(futures)
            pool.shutdown(kill_workers=True)
            raise located or interrupt from None


def _located_interrupt(futures: "list[Future[Rerun]]") -> KeyboardInterrupt | None:
    """Ctrl-C reaches the workers too, and one that was inside the kernel adds a note that says where."""
    started = [future for future in futures if future.running() or future.done()]
    with suppress(TimeoutError):
        for future in as_completed(started, _SECONDS_TO_HEAR_FROM_WORKERS):
            if isinstance(error := future.exception(), KeyboardInterrupt) and hasattr(error, "__notes__"):
                return error
    return None


def _run_here(jobs: list[Job]) -> list[Rerun]:
    outcomes: list[Rerun] = []
    with Progress(lambda: _how_far(len(outcomes), len(jobs))) as progress:
        for job in jobs:
            outcomes.append(rerun(job))
            progress.tick()
    return outcomes


def _outcomes(futures: "list[Future[Rerun]]") -> list[Rerun]:
    outcomes: list[Rerun] = []
    with Progress(lambda: _how_far(sum(each.done() for each in futures), len(futures))) as progress:
        for future in futures:
            progress.wait_for(future)
            outcomes.append(_outcome(future))
    return outcomes


def _how_far(done: int, jobs: int) -> str:
    return f"checking: {done} of {jobs} reruns done" if jobs > 1 else "checking: one rerun"


def _submit(executor: Executor, function: Callable[[Job], Rerun], job: Job) -> "Future[Rerun]":
    try:
        return executor.submit(function, job)
    except BrokenExecutor as error:
        failed: Future[Rerun] = Future()
        failed.set_exception(error)
        return failed


def _outcome(future: "Future[Rerun]") -> Rerun:
    try:
        return future.result()
    except Exception as error:
        reason = " ".join(str(error).split())
        return Rerun(problem=f"the worker gave no result: {type(error).__name__}: {reason}", has_died=True)


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """Workers inherit this, so one that is still starting up prints no traceback at Ctrl-C."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115


def _rerun_interruptibly(job: Job) -> Rerun:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return rerun(job)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
