import math
import sys
from array import array
from collections.abc import Sequence
from functools import partial
from itertools import chain
from time import monotonic
from typing import NamedTuple

from ._errors import Code, LeafmintError, own_copy
from ._events import Tally
from ._origins import Origins
from ._server import Server
from ._servers import Call, Reply, Servers
from ._shelf import Run
from ._supply import Supply
from .v1.ids_pb2 import MODE_SEGMENT, MODE_SNOWFLAKE, DescribeRequest, DescribeResponse, LeaseRequest, LeaseResponse

_ID_BYTES = 8
_STANDBY_CHECK_TIME = 5
# Cutting a list copies the rest of it, so a long one is shelved in parts.
_LONGEST_LIST = 256


class Lease(NamedTuple):
    """What a server gave, how many seconds after asking it may be kept, and whether the key allows no stock."""

    runs: list[Run]
    size: int
    keep: float
    strict: bool


class Leases:
    """Makes the calls behind one source. No reply is used before its origin has been checked."""

    def __init__(self, servers: Servers, of_mode: Origins, tally: Tally) -> None:
        self._servers = servers
        self._tally = tally
        # All keys of a mode that are not regional stand or fall together.
        self._of_mode = of_mode
        self._of_key = Origins(f"IDs of {tally.key!r}")
        self._mode = MODE_SNOWFLAKE if tally.mode == "snowflake" else MODE_SEGMENT
        # The servers judge a key, but one that is not Unicode could not be sent to them.
        self._key = tally.key.encode(errors="replace").decode()
        self._described_at = 0.0
        self._strict = False

    def lease(self, count: int, immediate: bool, user: Supply) -> Lease:
        """At most `count` IDs. `immediate` promises that none will be kept, and without it a strict key gives none."""
        self._compare_servers(self._counted(partial(self._describe, user)))
        if self._strict and not immediate:
            return Lease([], 0, 0, strict=True)
        request = LeaseRequest(
            mode=self._mode, appkey=self._key, count=count, immediate=immediate, accept_packed=True, with_text=True
        )
        return self._servers.ask_any(self._counted(partial(self._lease_from, user, request)))

    def _compare_servers(self, describe: Call[None]) -> None:
        """All servers are asked before the first lease, so that a conflict between them shows before any ID is used."""
        if not self._described_at:
            self._servers.ask_all(describe)
            self._described_at = monotonic()
        # No lease would show a conflict with another region, though another process may be drawing from it.
        elif monotonic() - self._described_at >= _STANDBY_CHECK_TIME and self._servers.has_standby:
            self._servers.ask_in_background(describe)
            self._described_at = monotonic()

    def _describe(self, user: Supply, server: Server) -> None:
        reply: DescribeResponse = server.call("Describe", DescribeRequest(mode=self._mode, appkey=self._key))
        self._check(user, server, reply)
        self._strict = reply.strict

    def _lease_from(self, user: Supply, request: LeaseRequest, server: Server) -> Lease:
        asked_at = monotonic()
        reply: LeaseResponse = server.call("Lease", request)
        self._check(user, server, reply)
        runs = _runs_in(reply)
        if not runs:
            raise LeafmintError(Code.INTERNAL, f"{server.address} sent a lease that makes no sense")
        size = sum(len(run.ids) for run in runs)
        self._tally.record("lease", server.address, size, monotonic() - asked_at)
        return Lease(runs, size, reply.keep_ms / 1_000 if reply.HasField("keep_ms") else math.inf, self._strict)

    def _check(self, user: Supply, server: Server, reply: DescribeResponse | LeaseResponse) -> None:
        self._servers.check_fleet(server, reply)
        if not reply.origin.key_definition:
            self._of_mode.check(user, server.address, reply.origin)
        self._of_key.check(user, server.address, reply.origin)

    def _counted(self, call: Call[Reply]) -> Call[Reply]:
        """Makes sure of the server first, and records a failure."""

        def counted(server: Server) -> Reply:
            try:
                self._servers.admit(server)
                return call(server)
            except LeafmintError as error:
                if error.code != Code.CANCELLED:
                    self._tally.record("failure", server.address, error=own_copy(error))
                raise

        return counted


def _runs_in(reply: LeaseResponse) -> list[Run]:
    """There are none if the reply is malformed."""
    spans = [range(span.start, span.start + span.count) for span in reply.ranges]
    packed, lines = reply.packed_ids, reply.text_lines
    if len(packed) % _ID_BYTES != 0 or not all(spans):
        return []
    if not packed and not lines:
        return [Run(span) for span in spans]
    ids = _unpack(packed) or list(chain.from_iterable(spans))
    whole = Run(ids, lines.split("\n")[:-1] if lines else None)
    if whole.texts is not None and len(whole.texts) != len(ids):
        return []
    return [whole.cut(slice(at, at + _LONGEST_LIST)) for at in range(0, len(ids), _LONGEST_LIST)]


def _unpack(packed: bytes) -> Sequence[int]:
    ids = array("q", packed)
    if sys.byteorder == "big":
        ids.byteswap()
    return ids
