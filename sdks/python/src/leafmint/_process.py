"""What all clients in a process share: one lock, the background threads, and the handling of forks."""

import atexit
import heapq
import itertools
import mmap
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

_MAX_THREADS = 32
_MADV_WIPEONFORK = 18
_GRPC_THREAD_NAMES = ("grpc", "event_engine", "lifeguard")
_LONGEST_GRPC_SHUTDOWN = 1.5


def _wiped_by_fork() -> mmap.mmap:
    """Linux zeroes this byte in a child, even one forked by C code that tells Python nothing, as uWSGI's is."""
    if sys.platform == "linux":
        byte = mmap.mmap(-1, 1, flags=mmap.MAP_PRIVATE)
        with suppress(OSError):
            byte.madvise(_MADV_WIPEONFORK)
        return byte
    return mmap.mmap(-1, 1, access=mmap.ACCESS_COPY)


unforked = _wiped_by_fork()
"""Its one byte is 0 while this process may still hold its parent's IDs."""


class Heir(Protocol):
    def forget_parent(self) -> None:
        """Drops what the parent process may still use."""


class Channel(Protocol):
    def close(self) -> None: ...


class Process:
    def __init__(self) -> None:
        self.heirs: weakref.WeakSet[Heir] = weakref.WeakSet()
        self._rebirth = threading.Lock()
        self._begin()

    def notice_fork(self) -> None:
        """Comes before any use of the lock or the stock by a caller."""
        if not unforked[0]:
            with self._rebirth:
                if not unforked[0]:
                    self._begin()

    def run(self, job: Callable[[], object], at: float = 0) -> None:
        """Runs a job in the background, once the monotonic clock has reached `at`. It needs the lock."""
        heapq.heappush(self._jobs, (at, next(self._job_numbers), job))
        self._job_added.notify()
        self._hire()

    def _begin(self) -> None:
        self.lock = threading.RLock()
        self.channels: weakref.WeakKeyDictionary[object, Channel] = weakref.WeakKeyDictionary()
        self._job_added = threading.Condition(self.lock)
        self._jobs: list[tuple[float, int, Callable[[], object]]] = []
        self._job_numbers = itertools.count()
        self._threads = self._free_threads = 0
        self._used_grpc = False
        for heir in list(self.heirs):
            heir.forget_parent()
        unforked[0] = 1

    def add_channel(self, owner: object, channel: Channel) -> None:
        self.channels[owner] = channel
        self._used_grpc = True

    def _hire(self) -> None:
        if self._jobs and self._free_threads == 0 and self._threads < _MAX_THREADS:
            threading.Thread(target=self._work, name="leafmint", daemon=True).start()
            self._threads += 1
            self._free_threads += 1

    def _work(self) -> None:
        while job := self._next_job():
            job()
            with self.lock:
                self._free_threads += 1

    def _next_job(self) -> Callable[[], object] | None:
        with self.lock:
            while self._jobs and (delay := self._jobs[0][0] - time.monotonic()) > 0:
                self._job_added.wait(delay)
            self._free_threads -= 1
            if not self._jobs:
                self._threads -= 1
                return None
            job = heapq.heappop(self._jobs)[2]
            self._hire()
            return job

    def hang_up(self) -> None:
        """Closes every channel, and keeps the lock so that none is opened."""
        self.notice_fork()
        self.lock.acquire()
        while self.channels:
            self.channels.popitem()[1].close()

    def before_fork(self) -> None:
        """In some builds of gRPC, a child hangs for ever if gRPC was running at the fork. So it is stopped first."""
        self.hang_up()
        deadline = time.monotonic() + _LONGEST_GRPC_SHUTDOWN
        while self._used_grpc and _grpc_is_running() and time.monotonic() < deadline:
            time.sleep(0.001)
        self._used_grpc = False

    def after_fork_in_parent(self) -> None:
        self.lock.release()

    def after_fork_in_child(self) -> None:
        unforked[0] = 0
        self.notice_fork()


def _grpc_is_running() -> bool:
    try:
        return any(name.read_text().startswith(_GRPC_THREAD_NAMES) for name in Path("/proc/self/task").glob("*/comm"))
    except OSError:
        return True  # A thread has just ended, so look again.


process = Process()
# A background thread that is inside gRPC as the interpreter ends could crash it.
atexit.register(process.hang_up)
if sys.platform != "win32":
    os.register_at_fork(
        before=process.before_fork,
        after_in_parent=process.after_fork_in_parent,
        after_in_child=process.after_fork_in_child,
    )
