from ._errors import Code, LeafmintError, own_copy
from ._process import process
from ._supply import Supply
from .v1.ids_pb2 import Origin


class Origins:
    """Checks that the servers behind some IDs cannot repeat each other.

    A conflict is final. Going on with either server would not be safe: another process might choose the other.
    """

    def __init__(self, subject: str) -> None:
        self._subject = subject
        # The latest address and origin seen of each store in each datacenter.
        self._seen: dict[tuple[str, int], tuple[str, Origin]] = {}
        self._users: set[Supply] = set()
        self._conflict: LeafmintError | None = None

    def check(self, user: Supply, address: str, origin: Origin) -> None:
        """Raises unless this origin, and every one before it, can be mixed. A conflict closes every user so far."""
        with process.lock:
            self._users.add(user)
            for other, known in self._seen.values():
                if not self._conflict and (what := _clash(known, origin)):
                    who = f"{address} has answered from two" if other == address else f"{other} and {address} use"
                    outcome = f"their {self._subject} can repeat; this client takes no more from any server"
                    self._conflict = LeafmintError(Code.FAILED_PRECONDITION, f"{who} different {what}, so {outcome}")
            if self._conflict:
                while self._users:
                    self._users.pop().close(self._conflict)
                raise own_copy(self._conflict)
            # A part of a message keeps all of it alive, so this is a copy.
            self._seen[origin.store_id, origin.datacenter] = address, Origin.FromString(origin.SerializeToString())


def _clash(one: Origin, other: Origin) -> str | None:
    """What differs between two origins, if that lets them give the same ID."""
    if one.layout != other.layout:
        return "Snowflake layouts"
    if one.store_id == other.store_id or one.datacenter != other.datacenter:
        return None
    if one.key_definition != other.key_definition:
        return "definitions of a key"
    if not one.key_definition:
        return "stores"
    return f"stores for region {one.region}" if one.region == other.region else None
