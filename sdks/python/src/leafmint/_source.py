import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic

from ._errors import invalid, own_copy
from ._events import Stats, Tally
from ._process import process, unforked
from ._shelf import Run
from ._supply import MAX_COUNT, Deal, Supply, Waiter

# Strings take many times the room of numbers.
_MAX_STRINGS = 10_000_000


class BaseSource:
    """What the two kinds of source share: all that does not wait."""

    def __init__(self, tally: Tally, new_supply: Callable[[Tally, Deal], Supply], timeout: float) -> None:
        # An iterator gives each of its items to one thread only, so drawing from it takes no lock.
        self._hand: Iterator[int] = iter(())
        self._tally = tally
        self._timeout = timeout
        self._supply = new_supply(tally, self._hold)

    def try_next(self) -> int | None:
        """An ID if one is in stock. It never waits, and a strict key has no stock."""
        if unforked[0]:
            for value in self._hand:
                return value
        runs = self._draw()
        return runs[0].ids[0] if runs else None

    def next_nowait(self) -> int:
        """An ID from stock. It raises rather than wait, so call `warm` first."""
        value = self.try_next()
        if value is None:
            raise own_copy(self._supply.why_empty())
        return value

    def next_string_nowait(self) -> str:
        """As `next_nowait`, as text."""
        if unforked[0]:
            for value in self._hand:
                return str(value)
        if runs := self._draw():
            return _texts(runs)[0]
        raise own_copy(self._supply.why_empty())

    def stats(self) -> Stats:
        """This source's figures, for metrics."""
        process.notice_fork()
        with process.lock:
            return self._tally.stats(self._supply.size())

    def _hold(self, hand: Iterator[int]) -> None:
        self._hand = hand

    def _draw(self) -> list[Run] | None:
        process.notice_fork()
        with process.lock:
            return self._supply.draw(1, will_wait=False)

    @contextmanager
    def _waiting(self, count: int, level: int, timeout: float | None, wake: Callable[[], object]) -> Iterator[Waiter]:
        """The body waits for as long as the waiter has time left. After it, the waiter has its IDs."""
        # The client's timeout is for an outage, so it starts again while a large call makes progress.
        limit = self._timeout if timeout is None else checked_timeout(timeout)
        waiter, began = Waiter(count, level, limit, timeout is None, wake), monotonic()
        process.notice_fork()
        with process.lock:
            if ready := self._supply.draw(count, will_wait=True) if count else None:
                waiter.runs, waiter.done = ready, True
            else:
                self._supply.enqueue(waiter)
        try:
            yield waiter
        finally:
            if not ready:
                with process.lock:
                    self._supply.leave(waiter)
                if count:
                    self._tally.record("wait", took=monotonic() - began, error=waiter.failure)
        if waiter.failure:
            raise own_copy(waiter.failure)


class Source(BaseSource):
    """The IDs of one key, or Snowflake IDs. Any number of threads may share it.

    A call waits only when the stock is empty, for its own timeout in seconds or else the client's.
    """

    def next(self, timeout: float | None = None) -> int:
        """An ID."""
        if unforked[0]:
            for value in self._hand:
                return value
        return self._wait(1, 0, timeout)[0].ids[0]

    def next_string(self, timeout: float | None = None) -> str:
        """An ID as text: a formatted key's format, and for any other the decimal."""
        if unforked[0]:
            for value in self._hand:
                return str(value)
        return _texts(self._wait(1, 0, timeout))[0]

    def take(self, count: int, timeout: float | None = None) -> list[int]:
        """Exactly `count` IDs, from 1 to 100,000,000."""
        return _ids(self._wait(_checked(count, MAX_COUNT), 0, timeout))

    def take_strings(self, count: int, timeout: float | None = None) -> list[str]:
        """Exactly `count` IDs as text, from 1 to 10,000,000."""
        return _texts(self._wait(_checked(count, _MAX_STRINGS), 0, timeout))

    def warm(self, least: int, timeout: float | None = None) -> None:
        """Waits until `least` IDs are in stock, and from then on keeps that many, replacing any that go stale."""
        self._wait(0, _checked(least, MAX_COUNT), timeout)

    def _wait(self, count: int, level: int, timeout: float | None) -> list[Run]:
        unsettled = threading.Lock()
        unsettled.acquire()
        with self._waiting(count, level, timeout, unsettled.release) as waiter:
            while seconds := waiter.time_left():
                unsettled.acquire(timeout=seconds)
        return waiter.runs


class AsyncSource(BaseSource):
    """A `Source` whose calls wait without blocking the event loop. Any number of loops may share it."""

    async def next(self, timeout: float | None = None) -> int:
        """An ID."""
        if unforked[0]:
            for value in self._hand:
                return value
        return (await self._wait(1, 0, timeout))[0].ids[0]

    async def next_string(self, timeout: float | None = None) -> str:
        """An ID as text: a formatted key's format, and for any other the decimal."""
        if unforked[0]:
            for value in self._hand:
                return str(value)
        return _texts(await self._wait(1, 0, timeout))[0]

    async def take(self, count: int, timeout: float | None = None) -> list[int]:
        """Exactly `count` IDs, from 1 to 100,000,000."""
        return _ids(await self._wait(_checked(count, MAX_COUNT), 0, timeout))

    async def take_strings(self, count: int, timeout: float | None = None) -> list[str]:
        """Exactly `count` IDs as text, from 1 to 10,000,000."""
        return _texts(await self._wait(_checked(count, _MAX_STRINGS), 0, timeout))

    async def warm(self, least: int, timeout: float | None = None) -> None:
        """Waits until `least` IDs are in stock, and from then on keeps that many, replacing any that go stale."""
        await self._wait(0, _checked(least, MAX_COUNT), timeout)

    async def _wait(self, count: int, level: int, timeout: float | None) -> list[Run]:
        loop = asyncio.get_running_loop()
        settled = loop.create_future()

        def wake() -> None:
            with suppress(RuntimeError):  # The loop has been closed.
                loop.call_soon_threadsafe(settled.set_result, None)

        with self._waiting(count, level, timeout, wake) as waiter:
            while seconds := waiter.time_left():
                await asyncio.wait([settled], timeout=seconds)
        return waiter.runs


def checked_timeout(seconds: float) -> float:
    if isinstance(seconds, int | float) and seconds >= 0:
        return seconds
    raise invalid(f"a timeout is a number of seconds, 0 or more (got {seconds!r})")


def _checked(count: int, most: int) -> int:
    if isinstance(count, int) and 1 <= count <= most:
        return count
    raise invalid(f"count must be a whole number from 1 to {most} (got {count!r})")


def _ids(runs: list[Run]) -> list[int]:
    ids: list[int] = []
    for run in runs:
        ids += run.ids
    return ids


def _texts(runs: list[Run]) -> list[str]:
    texts: list[str] = []
    for run in runs:
        texts += run.texts or map(str, run.ids)
    return texts
