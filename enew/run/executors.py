"""Where tasks run: in this process, in a pool of processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from threadpoolctl import threadpool_limits

from enew.properties.records.errors import UsageError
from enew.subjects import channel


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Inline(Executor):
    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


@contextmanager
def executor(jobs: int, scheduler: str | None, keys: list[str]) -> Iterator[Executor]:
    """``keys`` names this run's sources, since a cluster may serve other runs too."""
    # One BLAS thread everywhere: sums then come out the same however the work is spread.
    if scheduler:
        with _dask(scheduler, keys) as cluster:
            yield cluster
    elif jobs == 1:
        with threadpool_limits(1):
            yield Inline()
    else:
        with _pool(jobs) as pool:
            yield pool


@contextmanager
def _pool(jobs: int) -> Iterator[Executor]:
    # A fork starts at once, and asks for no __main__ guard in the caller's script.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, context, initializer=_start_process)
    try:
        yield pool
    finally:
        for process in set(multiprocessing.active_children()) - others:
            process.terminate()
        pool.shutdown(cancel_futures=True)


def _start_process() -> None:
    def stop(*_: object) -> None:
        channel.kill_all()
        os._exit(0)

    def stop_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        stop()

    channel.disown_all()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, stop)
    threading.Thread(target=stop_with_parent, daemon=True).start()
    threadpool_limits(1)


@contextmanager
def _dask(address: str, keys: list[str]) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError("--scheduler needs Dask. Run: pip install 'dask[distributed]'") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        client.run(_one_blas_thread)
        try:
            yield client.get_executor(pure=False)
        finally:
            client.run(channel.kill_all, keys, on_error="ignore")


def _one_blas_thread() -> None:
    threadpool_limits(1)
