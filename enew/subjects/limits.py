"""Limits on a subject's time and memory, which other work on the machine does not use up."""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import psutil

MEMORY_LIMIT = 4 * 2**30
TICK = 0.25
_IDLE_SHARE = 0.005


class BusyClock:
    """Processor time, plus the time spent asleep. Waiting for a free core does not count."""

    def __init__(self, processor_seconds: Callable[[], float]) -> None:
        self._processor_seconds = processor_seconds
        self._used, self._now, self._total = processor_seconds(), time.monotonic(), 0.0

    def read(self) -> float:
        used, now = self._processor_seconds(), time.monotonic()
        worked, passed = used - self._used, now - self._now
        # Even a crowded machine gives a process that wants to run a turn in every tick.
        self._total += (
            passed if passed > TICK / 2 and worked < _IDLE_SHARE * passed else max(worked, 0)
        )
        self._used, self._now = used, now
        return self._total


def processor_seconds(pid: int) -> float:
    """Of a process and all its descendants, since a command may only start the real worker."""
    total = 0.0
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            total += sum(process.cpu_times()[:4])
    return total


def timed_out(seconds: float) -> dict[str, str]:
    return {"type": "Timeout", "message": f"no answer in {seconds:.0f} s"}


def limit_memory(pid: int) -> None:
    # The limit is on data, not address space, which runtimes reserve far beyond what they use.
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(OSError, ValueError):
            resource.prlimit(pid, resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))


@contextlib.contextmanager
def memory_limited_here() -> Iterator[None]:
    if sys.platform != "linux":
        yield
        return
    import resource

    before = resource.getrlimit(resource.RLIMIT_DATA)
    limit = psutil.Process().memory_info().data + MEMORY_LIMIT
    if before[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


class _Late(BaseException):
    """Passes through a subject's ``except Exception``."""


def within(seconds: float, action: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """The reply of a subject that runs in this process, or a Timeout if it is busy for longer."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        return action()
    clock, running = BusyClock(time.process_time), True

    def tick(*_: object) -> None:
        if running and clock.read() > seconds:
            raise _Late

    handler, started = signal.signal(signal.SIGALRM, tick), time.monotonic()
    delay, interval = signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
    try:
        return action()
    except _Late:
        return {"error": timed_out(seconds)}
    finally:
        running = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
        if delay:  # the caller's own alarm, such as pytest-timeout's
            left = max(delay - (time.monotonic() - started), 1e-3)
            signal.setitimer(signal.ITIMER_REAL, left, interval)
