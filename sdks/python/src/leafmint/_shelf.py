from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple


class Run(NamedTuple):
    """Some IDs of one lease."""

    ids: Sequence[int]
    texts: Sequence[str] | None = None
    stale_at: float = math.inf

    def cut(self, part: slice) -> Run:
        return Run(self.ids[part], self.texts and self.texts[part], self.stale_at)


class Shelf:
    """Holds runs, oldest first."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.size = 0
        self._runs: deque[Run] = deque()
        self._first_stale_at = math.inf

    @property
    def has_texts(self) -> bool:
        return self._runs[0].texts is not None

    def add(self, run: Run) -> None:
        self._runs.append(run)
        self.size += len(run.ids)
        self._first_stale_at = min(self._first_stale_at, run.stale_at)

    def put_back(self, run: Run) -> None:
        self.add(run)
        self._runs.rotate()

    def cut(self, most: int) -> Run:
        """Removes up to `most` IDs from the first run."""
        run = self._runs.popleft()
        if most < len(run.ids):
            self._runs.appendleft(run.cut(slice(most, None)))
            run = run.cut(slice(most))
        self.size -= len(run.ids)
        return run

    def drop_stale(self) -> None:
        now = monotonic()
        if now < self._first_stale_at:
            return
        runs = self._runs
        self.clear()
        for run in runs:
            if now < run.stale_at:
                self.add(run)

    def lasts_until(self, count: int) -> float:
        """The moment at which fewer than `count` IDs will be left, if none is taken."""
        for run in reversed(self._runs):
            count -= len(run.ids)
            if count <= 0:
                return run.stale_at
        return 0
