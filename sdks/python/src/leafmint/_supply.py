from collections.abc import Callable, Iterator
from threading import TIMEOUT_MAX
from time import monotonic
from typing import Protocol

from ._errors import LeafmintError
from ._shelf import Run

MAX_COUNT = 100_000_000

Deal = Callable[[Iterator[int]], None]
"""Gives a source some IDs to count through by itself."""


class Waiter:
    """A call that needs `count` IDs, or else a stock of `level`. It can wait in a thread or in an event loop."""

    def __init__(self, count: int, level: int, timeout: float, restarts: bool, wake: Callable[[], object]) -> None:
        self.count = self.missing = count
        self.level = level
        self.timeout = timeout
        self.runs: list[Run] = []
        # It was waiting when the lease under way was asked for, so it may have that lease however old.
        self.early = False
        self.done = False
        self.failure: LeafmintError | None = None
        self._since = monotonic()
        self._restarts = restarts
        self._wake = wake

    def time_left(self) -> float:
        return 0 if self.done else min(max(0, self._since + self.timeout - monotonic()), TIMEOUT_MAX)

    def give(self, runs: list[Run]) -> None:
        self.runs += runs
        self.missing -= sum(len(run.ids) for run in runs)
        if runs and self._restarts:
            self._since = monotonic()

    def settle(self, failure: LeafmintError | None = None) -> None:
        self.done, self.failure = True, failure
        self._wake()


class Supply(Protocol):
    """What a source draws from: the servers, or in a user's unit test a counter. Every method needs the lock."""

    def draw(self, count: int, will_wait: bool) -> list[Run] | None:
        """Exactly `count` IDs, if there are so many."""

    def why_empty(self) -> LeafmintError: ...

    def enqueue(self, waiter: Waiter) -> None: ...

    def leave(self, waiter: Waiter) -> None:
        """Ends a wait. If the waiter was not served, its failure then says why."""

    def size(self) -> int: ...

    def drop(self) -> None:
        """Forgets every ID that no call has returned yet, and the lease under way. It ends warming."""

    def close(self, cause: LeafmintError) -> None:
        """Drops the stock, and fails every waiting and later call."""
