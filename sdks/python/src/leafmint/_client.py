from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Generic, TypeVar

from ._errors import Code, LeafmintError, closed, invalid
from ._events import Event, Mode, Stats, Tally
from ._leases import Leases
from ._origins import Origins
from ._process import process
from ._server import Tls
from ._servers import Servers
from ._source import AsyncSource, BaseSource, Source, checked_timeout
from ._stock import Stock
from ._supply import Deal, Supply

if TYPE_CHECKING:
    from typing_extensions import Self

_MAX_KEYS = 1_000_000

AnySource = TypeVar("AnySource", bound=BaseSource)


class BaseClient(Generic[AnySource]):
    _source_type: type[AnySource]

    def __init__(
        self,
        addresses: str | Iterable[str],
        *,
        fleet: str | Iterable[str] | None = None,
        token: str | None = None,
        tls: bool | Tls = False,
        timeout: float = 10,
        on_event: Callable[[Event], object] | None = None,
    ) -> None:
        """Checks the options. It connects only when a source is first asked.

        addresses: 1 to 1,000 servers, each as host:port. They must share their stores, or be regions of one ID space.
        fleet: the ID that `leafmint init` printed, or one for each region. A server of any other fleet is not used.
        token: a bearer token, sent with every call.
        tls: True trusts gRPC's usual authorities.
        timeout: how many seconds a call waits when it has no timeout of its own.
        on_event: told of each lease, wait and failure, from many threads. It should return quickly.
        """
        self._timeout = checked_timeout(timeout)
        self._on_event = on_event
        self._servers = Servers(addresses, fleet, token, Tls() if tls is True else tls or None)
        self._origins = {mode: Origins(f"{mode} IDs") for mode in ("segment", "snowflake")}
        self._sources: dict[str | None, AnySource] = {}

    def segment(self, key: str) -> AnySource:
        """The source of a key's IDs. The same key gives the same source, which leases nothing until it is asked."""
        if not isinstance(key, str):
            raise invalid(f"a key is a string (got {key!r})")
        return self._sources.get(key) or self._add("segment", key)

    def snowflake(self) -> AnySource:
        """The source of Snowflake IDs."""
        return self._sources.get(None) or self._add("snowflake", None)

    def stats(self) -> list[Stats]:
        """The figures of every source, for metrics."""
        return [source.stats() for source in list(self._sources.values())]

    def drop_stock(self) -> None:
        """Drops all stock and any lease under way, and ends all warming. Nothing is leased until a source is asked.

        Call it just before a snapshot of the process, whose copies would otherwise give out the same IDs.
        """
        process.notice_fork()
        with process.lock:
            for source in self._sources.values():
                source._supply.drop()

    def close(self) -> None:
        """Drops the stock and the connections. Waiting and later calls fail with CANCELLED."""
        process.notice_fork()
        with process.lock:
            for source in self._sources.values():
                source._supply.close(closed())
            self._servers.close()

    def _new_supply(self, tally: Tally, deal: Deal) -> Supply:
        return Stock(Leases(self._servers, self._origins[tally.mode], tally), deal)

    def _add(self, mode: Mode, key: str | None) -> AnySource:
        process.notice_fork()
        with process.lock:
            if len(self._sources) >= _MAX_KEYS:
                raise LeafmintError(Code.RESOURCE_EXHAUSTED, f"one client serves at most {_MAX_KEYS} keys")
            source = self._source_type(Tally(mode, key or "", self._on_event), self._new_supply, self._timeout)
            if self._servers.closed:
                source._supply.close(closed())
            return self._sources.setdefault(key, source)


class Client(BaseClient[Source]):
    """A client of one Leafmint service. Make one for the process and keep it: it holds the stock."""

    _source_type = Source

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(BaseClient[AsyncSource]):
    """A `Client` for asyncio. It belongs to no event loop, so it can be made at import time."""

    _source_type = AsyncSource

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()
