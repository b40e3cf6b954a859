"""Draws IDs that never repeat from Leafmint's servers.

Make one `Client`, or for asyncio one `AsyncClient`, and keep it. It leases IDs in the background, and each source
hands them out from memory:

    with Client(addresses=["127.0.0.1:7410"]) as client:
        client.segment("order").next()

A call waits only when the stock is empty, and every failure is a `LeafmintError`. A forked child starts with no stock.
"""

from ._client import AsyncClient, Client
from ._errors import Code, LeafmintError
from ._events import Event, Stats
from ._fake import AsyncFakeClient, FakeClient, FakeKey
from ._server import Tls
from ._source import AsyncSource, Source

__all__ = [
    "AsyncClient",
    "AsyncFakeClient",
    "AsyncSource",
    "Client",
    "Code",
    "Event",
    "FakeClient",
    "FakeKey",
    "LeafmintError",
    "Source",
    "Stats",
    "Tls",
]
