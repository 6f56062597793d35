"""Where tasks run: in this process, in a pool of processes, or on a Dask cluster."""

import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

from enew.properties.records.errors import UsageError
from enew.subjects import channel
from enew.subjects.processes import ONE_THREAD

_WORTH_A_POOL = 6.0
"""Seconds of work. A pool takes a second or more to start, and to load the subject again."""
_WAIT_FOR_WORKERS = 30.0
_IN_THE_POOL = ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e9"}
"""enew's caches grow past loky's usual 300 MB, at which it would restart a process and warn."""


class WorkersLost(Exception):
    """The run cannot go on. The message is for the user."""


class TaskRunner(Executor):
    """Runs each task at once, in this process."""

    jobs = 1
    is_inline = True

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future

    def expect(self, seconds: float) -> None:
        """Is told, at least once a second while it waits, about how much work is left."""

    def close(self) -> None:
        """Ends whatever still runs."""

    @contextmanager
    def noticing_losses(self) -> Iterator[None]:
        """Turns the loss of a process into WorkersLost."""
        yield


class _Pool(TaskRunner):
    """With no number of jobs, it starts only once there is enough work for every core."""

    def __init__(self, jobs: int | None) -> None:
        import loky

        self.jobs = jobs or loky.cpu_count()
        self._pool: Any = None
        if jobs:
            self.expect(float("inf"))

    def expect(self, seconds: float) -> None:
        import loky

        if self.is_inline and self.jobs > 1 and seconds > _WORTH_A_POOL:
            # loky starts fresh interpreters on every system, and needs no __main__ guard.
            self._pool = loky.ProcessPoolExecutor(
                self.jobs, initializer=_serve, initargs=(os.getpid(),), env=_IN_THE_POOL
            )
            self.is_inline = False

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        submit: Any = super().submit if self.is_inline else self._pool.submit
        return submit(function, *args, **kwargs)  # type: ignore[no-any-return]

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    @contextmanager
    def noticing_losses(self) -> Iterator[None]:
        try:
            yield
        except BrokenExecutor:
            raise WorkersLost(
                "one of enew's processes was killed, as happens when memory runs out. "
                "Try fewer --jobs"
            ) from None


def collect_less_often() -> None:
    """For enew's own processes, whose many small objects make the search for cycles costly."""
    gc.set_threshold(20_000)


def _serve(parent: int) -> None:
    def end_with_parent() -> None:
        with suppress(psutil.Error):
            psutil.Process(parent).wait()
        os._exit(1)

    collect_less_often()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    threading.Thread(target=end_with_parent, daemon=True).start()


class _Cluster(TaskRunner):
    """``keys`` names this run's sources, since a cluster may serve other runs too."""

    is_inline = False

    def __init__(self, address: str, keys: list[str]) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            install = "pip install 'dask[distributed]'"
            raise UsageError(f"--scheduler needs Dask. Run: {install}") from error
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        self._executor = self._client.get_executor(pure=False)
        self._address, self._keys, self._last_worker = address, keys, time.monotonic()
        self._asked = 0.0
        self.jobs = max(2, sum(self._client.nthreads().values()))

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(_on_one_thread, function, *args, **kwargs)
        return future

    def expect(self, seconds: float) -> None:
        if (now := time.monotonic()) - self._asked < 1:
            return
        self._asked = now
        if self._client.nthreads():
            self._last_worker = now
        elif now - self._last_worker > _WAIT_FOR_WORKERS:
            raise WorkersLost(
                f"the Dask scheduler has had no worker for {_WAIT_FOR_WORKERS:.0f} s. "
                f"Start one with: dask worker {self._address}"
            )

    def close(self) -> None:
        with self._client, suppress(OSError, RuntimeError):
            self._client.run(channel.kill_all, self._keys, on_error="ignore")

    @contextmanager
    def noticing_losses(self) -> Iterator[None]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            yield
        except KilledWorker:
            raise WorkersLost(
                "Dask's workers died again and again on one task, as happens when memory runs out"
            ) from None
        except (CancelledError, OSError) as error:
            raise WorkersLost(f"the connection to Dask was lost ({error})") from None


def _on_one_thread(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Set with each task, since a worker may join at any time."""
    threadpool_limits(1)
    return function(*args, **kwargs)


@contextmanager
def task_runner(jobs: int | None, scheduler: str | None, keys: list[str]) -> Iterator[TaskRunner]:
    runner = _Cluster(scheduler, keys) if scheduler else TaskRunner() if jobs == 1 else _Pool(jobs)
    try:
        # One BLAS thread everywhere: sums then come out the same however the work is spread.
        with threadpool_limits(1):
            yield runner
    finally:
        runner.close()
