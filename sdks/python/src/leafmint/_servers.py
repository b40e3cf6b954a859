import math
import random
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import TypeVar

from ._errors import Code, LeafmintError, invalid, own_copy
from ._process import process
from ._server import ATTEMPT, Server, Tls, parse_address
from .v1.ids_pb2 import DescribeRequest, DescribeResponse, LeaseResponse

_MAX_ADDRESSES = 1_000
# How many seconds the other servers have to answer a question to all, once the first has.
_STRAGGLER_TIME = 0.5
_SHORTEST_REST = 1
# A failing server rests this many times as long as its failure took, which bounds the share of time it wastes.
_REST_FACTOR = 5

Reply = TypeVar("Reply")
Call = Callable[[Server], Reply]


class Servers:
    """Spreads calls over the servers of the first region, and moves on to the next server when one fails."""

    def __init__(
        self, addresses: str | Iterable[str], fleet: str | Iterable[str] | None, token: str | None, tls: Tls | None
    ) -> None:
        if token is not None and not (isinstance(token, str) and re.fullmatch("[!-~]+", token := token.strip())):
            raise invalid("a token is printable ASCII with no spaces")
        self._pinned = None if fleet is None else _items(fleet)
        if self._pinned is not None and not (self._pinned and all(self._pinned)):
            raise invalid("a fleet is the ID that `leafmint init` printed, and cannot be empty")
        unique = dict.fromkeys(map(parse_address, _items(addresses)))
        if not 1 <= len(unique) <= _MAX_ADDRESSES:
            raise invalid(f"give 1 to {_MAX_ADDRESSES} addresses, such as 127.0.0.1:7410")
        self._all = [Server(address, token, tls) for address in unique]
        # A random start, so that many short-lived clients do not all pick the first.
        self._rotation = random.SystemRandom().randrange(len(unique))
        self.closed = False

    def ask_any(self, call: Call[Reply]) -> Reply:
        """Tries each server at most once. Even a refusal is passed on, since another may have stock or be sound."""
        failures = []
        for server in self._in_turn():
            outcome = self._attempt(server, call)
            if not isinstance(outcome, LeafmintError):
                return outcome
            if outcome.code in (Code.INVALID_ARGUMENT, Code.CANCELLED):
                raise outcome
            failures.append(outcome)
        raise _verdict(failures)

    def ask_all(self, call: Call[None]) -> None:
        """Asks every server at once. It returns when one has answered, and the others have had a short time to."""
        outcomes: SimpleQueue[tuple[Server, LeafmintError | None]] = SimpleQueue()
        awaited = {server for server in self._all if not server.probe_at}
        for server in self._all:
            Thread(target=lambda one: outcomes.put((one, self._attempt(one, call))), args=[server], daemon=True).start()
        failures: list[LeafmintError] = []
        deadline = None
        while deadline is None or awaited:
            try:
                server, failure = outcomes.get(timeout=None if deadline is None else max(0, deadline - monotonic()))
            except Empty:
                return
            awaited.discard(server)
            if failure:
                failures.append(failure)
            elif deadline is None:
                deadline = monotonic() + _STRAGGLER_TIME
            if len(failures) == len(self._all):
                raise _verdict(failures)

    def ask_in_background(self, call: Call[None]) -> None:
        with process.lock:
            for server in self._all:
                process.run(partial(self._attempt, server, call))

    @property
    def has_standby(self) -> bool:
        """Whether some servers are of another region, and so get no calls while the first is well."""
        return len(set(self._known_fleets())) > 1

    def check_fleet(self, server: Server, reply: DescribeResponse | LeaseResponse) -> None:
        """Notes which fleet a server has answered from, and raises if that is not one to use."""
        if not reply.HasField("origin"):
            raise LeafmintError(Code.INTERNAL, f"{server.address} did not say where its IDs come from")
        fleet = server.fleet = reply.origin.fleet_id.lower()
        if not self._allows(fleet):
            message = f"{server.address} belongs to fleet {fleet!r}, not to one that this client was given"
            raise LeafmintError(Code.FAILED_PRECONDITION, message)

    def admit(self, server: Server) -> None:
        """Raises unless the server is of a fleet to use. Nothing else is asked of one that may not be."""
        if not self._allows(server.fleet):
            self._identify(server)

    def close(self) -> None:
        self.closed = True
        for server in self._all:
            server.close()

    def _identify(self, server: Server) -> None:
        self.check_fleet(server, server.call("Describe", DescribeRequest()))

    def _known_fleets(self) -> Iterator[str]:
        return (server.fleet for server in self._all if server.fleet and self._allows(server.fleet))

    def _allows(self, fleet: str) -> bool:
        return self._pinned is None or fleet in self._pinned

    def _in_turn(self) -> list[Server]:
        """The servers of the first region, then those of the others, and then those that rest."""
        with process.lock:
            home = next(self._known_fleets(), "")
            near: list[Server] = []
            far: list[Server] = []
            resting: list[Server] = []
            for server in self._all:
                (resting if server.probe_at else near if server.fleet in (home, "") else far).append(server)
            # A probe runs beside the calls, so none of them waits to learn that a server is still frozen.
            for server in resting:
                if (near or far) and server.probe_at <= monotonic():
                    server.probe_at = math.inf
                    process.run(partial(self._attempt, server, self._identify))
            self._rotation += 1
            return [tier[(self._rotation + at) % len(tier)] for tier in (near, far, resting) for at in range(len(tier))]

    def _attempt(self, server: Server, call: Call[Reply]) -> Reply | LeafmintError:
        began = monotonic()
        try:
            reply = call(server)
        except Exception as error:  # noqa: BLE001
            failure = own_copy(error)
            rest = max(_SHORTEST_REST, _REST_FACTOR * min(monotonic() - began, ATTEMPT))
            server.probe_at = monotonic() + rest if failure.retryable else 0
            return failure
        server.probe_at = 0
        return reply


def _verdict(failures: list[LeafmintError]) -> LeafmintError:
    """What the caller is told when every server failed.

    A refusal of the request itself outranks a passing fault. A passing fault outranks one server's own trouble, since
    the server that is away may come back sound.
    """
    for failure in failures:
        if not failure.retryable and failure.code not in (Code.FAILED_PRECONDITION, Code.INTERNAL):
            return failure
    chief = max(failures, key=lambda failure: failure.retryable)
    return LeafmintError(chief.code, "; ".join(dict.fromkeys(failure.message for failure in failures)))


def _items(given: str | Iterable[str]) -> list[str]:
    """A list may also come as one string with commas, as it does from an environment variable."""
    texts = [given] if isinstance(given, str) else given
    return [item.strip().lower() for text in texts for item in str(text).split(",")]
