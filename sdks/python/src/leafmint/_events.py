import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ._errors import LeafmintError
from ._process import process

Mode = Literal["segment", "snowflake"]
EventType = Literal["lease", "wait", "failure"]


@dataclass(frozen=True)
class Event:
    """One thing that happened to a source. The key of Snowflake IDs is empty.

    lease: the server at `address` gave `count` IDs, which `took` so many seconds.
    wait: a call found no stock, and has now ended, with `error` if it failed.
    failure: one try on `address` failed with `error`. Callers notice only if the other servers fail too.
    """

    type: EventType
    mode: Mode
    key: str
    address: str = ""
    count: int = 0
    took: float = 0
    error: LeafmintError | None = None


@dataclass(frozen=True)
class Stats:
    """One source's figures. All but `stock` count up from the client's start, and `leased` counts IDs."""

    mode: Mode
    key: str
    stock: int
    leases: int
    leased: int
    waits: int
    failures: int


class Tally:
    """Counts one source's events, and passes them on to the user's listener."""

    def __init__(self, mode: Mode, key: str, listener: Callable[[Event], object] | None) -> None:
        self.mode = mode
        self.key = key
        self._listener = listener
        self._counts: Counter[str] = Counter()

    def record(
        self, kind: EventType, address: str = "", count: int = 0, took: float = 0, error: LeafmintError | None = None
    ) -> None:
        with process.lock:
            self._counts[kind] += 1
            self._counts["leased"] += count
        try:
            if self._listener:
                self._listener(Event(kind, self.mode, self.key, address, count, took, error))
        except Exception:
            # A fault in someone's metrics must not cost them their IDs.
            logging.getLogger("leafmint").exception("The on_event listener raised")

    def stats(self, stock: int) -> Stats:
        counts = (self._counts[name] for name in ("lease", "leased", "wait", "failure"))
        return Stats(self.mode, self.key, stock, *counts)
