from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ._client import AnySource, AsyncClient, BaseClient, Client
from ._errors import Code, LeafmintError
from ._events import Tally
from ._shelf import Run
from ._source import AsyncSource, Source
from ._supply import Deal, Supply, Waiter

# Too large for a float, as real Snowflake IDs are, so that code which rounds them fails its tests.
_FIRST_SNOWFLAKE_ID = 2**60 + 1


@dataclass(frozen=True)
class FakeKey:
    """A key's first ID, and what stands in for a formatted key's template."""

    start: int = 1
    format: Callable[[int], str] | None = None


class _BaseFake(BaseClient[AnySource]):
    def __init__(self, keys: Mapping[str, FakeKey] | None = None) -> None:
        # No source ever asks the servers, so nothing connects.
        super().__init__("fake.invalid")
        self._keys = keys or {}
        self._failure: LeafmintError | None = None

    def fail_with(self, code: Code | None) -> None:
        """Makes every draw fail with this code, until it is called with None."""
        self._failure = LeafmintError(Code(code), f"the fake client was told to fail with {code}") if code else None

    def _new_supply(self, tally: Tally, deal: Deal) -> Supply:
        key = FakeKey(_FIRST_SNOWFLAKE_ID) if tally.mode == "snowflake" else self._keys.get(tally.key, FakeKey())
        return _Counter(key, lambda: self._failure)


class FakeClient(_BaseFake[Source], Client):
    """A client for unit tests, with no server. Every key exists and counts up in memory, so two fakes repeat IDs."""


class AsyncFakeClient(_BaseFake[AsyncSource], AsyncClient):
    """A `FakeClient` for asyncio."""


class _Counter:
    """Makes each ID as it is drawn, so it has no stock."""

    def __init__(self, key: FakeKey, failure: Callable[[], LeafmintError | None]) -> None:
        self._next = key.start
        self._format = key.format
        self._failure = failure

    def draw(self, count: int, will_wait: bool) -> list[Run] | None:
        if not self._has(count):
            return None
        ids = range(self._next, self._next + count)
        self._next += count
        return [Run(ids, list(map(self._format, ids)) if self._format else None)]

    def why_empty(self) -> LeafmintError:
        return self._failure() or LeafmintError(Code.OUT_OF_RANGE, "the key has too few IDs left")

    def enqueue(self, waiter: Waiter) -> None:
        waiter.settle(None if self._has(waiter.count or waiter.level) else self.why_empty())

    def leave(self, waiter: Waiter) -> None:
        pass

    def size(self) -> int:
        return 0

    def drop(self) -> None:
        pass

    def close(self, cause: LeafmintError) -> None:
        self._failure = lambda: cause

    def _has(self, count: int) -> bool:
        return not self._failure() and self._next + count <= 2**63
