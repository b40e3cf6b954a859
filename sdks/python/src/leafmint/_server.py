import re
from dataclasses import dataclass, field
from typing import Any

import grpc

from ._errors import Code, LeafmintError, closed, invalid
from ._process import process
from .v1.ids_pb2_grpc import IdServiceStub

# One try on one server, in seconds. A frozen server costs this long, once.
ATTEMPT = 3

_DEFAULT_PORT = 7410
_HOST_PORT = re.compile(r"(\[[\da-f:.]+\]|[\w.-]*[a-z._-][\w.-]*)(?::(\d{1,5}))?", re.ASCII)
_LOOPBACK = re.compile(r"(localhost|127\.[\d.]+|\[::1\]):")
_REFUSALS = {code.name for code in Code} - {"CANCELLED", "DEADLINE_EXCEEDED", "INTERNAL", "UNAVAILABLE"}
_CHANNEL_OPTIONS = {
    "grpc.lb_policy_name": "round_robin",
    "grpc.service_config_disable_resolution": 1,
    "grpc.dns_min_time_between_resolutions_ms": 1_000,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1_000,
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 5_000,
    # A lease of 100,000 long texts passes the usual 4 MB.
    "grpc.max_receive_message_length": 64 << 20,
    # A shared pool would keep the socket open after close().
    "grpc.use_local_subchannel_pool": 1,
}


@dataclass(frozen=True)
class Tls:
    """Certificates and keys are PEM content, not file names.

    ca: the authority that signed the servers' certificates. By default, those that gRPC trusts.
    cert, key: this client's certificate and its key, for mutual TLS.
    server_name: the name in the servers' certificates, when that is not each address's host.
    """

    ca: str | bytes | None = None
    cert: str | bytes | None = None
    key: str | bytes | None = field(default=None, repr=False)
    server_name: str | None = None

    def __post_init__(self) -> None:
        if (self.cert is None) != (self.key is None):
            raise invalid("a TLS client certificate and its key must be given together")
        if any(pem is not None and not (isinstance(pem, bytes) and b"-----BEGIN " in pem) for pem in _pems(self)):
            raise invalid("a TLS certificate or key must be the content of a PEM file")


def _pems(tls: Tls) -> list[bytes | None]:
    return [pem.encode() if isinstance(pem, str) else pem for pem in (tls.ca, tls.key, tls.cert)]


def parse_address(text: str) -> str:
    """host:port in one spelling."""
    if parts := _HOST_PORT.fullmatch(text.strip().lower()):
        port = int(parts[2] or _DEFAULT_PORT)
        if 0 < port < 2**16:
            return f"{parts[1]}:{port}"
    raise invalid(f"an address is host:port, such as 127.0.0.1:7410 (got {re.sub('[^/]*@', '…@', text)!r})")


class Server:
    """The channel to one address, and what is known of the server there. It connects on the first call."""

    def __init__(self, address: str, token: str | None, tls: Tls | None) -> None:
        self.address = address
        # As it last told us. Each region is a fleet of its own.
        self.fleet = ""
        # Set while the server is resting: it is asked last, until a probe after this time is answered.
        self.probe_at = 0.0
        self._metadata = [("authorization", f"Bearer {token}")] if token else None
        self._tls = tls
        self._stub: IdServiceStub | None = None
        self._closed = False
        process.heirs.add(self)

    def call(self, method: str, request: object) -> Any:
        try:
            return getattr(self._connect(), method)(request, timeout=ATTEMPT, metadata=self._metadata)
        except grpc.RpcError as error:
            status, details = error.code().name, " ".join((error.details() or "").split())
        except ValueError:
            status, details = "CANCELLED", "the channel was closed"
        # Raised out here, so that it keeps no object of gRPC's alive.
        raise self._explain(status, details)

    def close(self) -> None:
        self._closed = True
        if channel := process.channels.pop(self, None):
            channel.close()

    def forget_parent(self) -> None:
        self.probe_at = 0

    def _connect(self) -> IdServiceStub | None:
        with process.lock:
            if self._closed:
                raise closed()
            if self not in process.channels:
                channel = self._new_channel()
                process.add_channel(self, channel)
                self._stub = IdServiceStub(channel)
            return self._stub

    def _new_channel(self) -> Any:
        target, options = f"dns:///{self.address}", list(_CHANNEL_OPTIONS.items())
        if _LOOPBACK.match(self.address):
            options.append(("grpc.enable_http_proxy", 0))
        if not self._tls:
            return grpc.insecure_channel(target, options)
        if self._tls.server_name:
            options.append(("grpc.ssl_target_name_override", self._tls.server_name))
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(*_pems(self._tls)), options)

    def _explain(self, status: str, details: str) -> LeafmintError:
        if self._closed:
            return closed()
        if status in _REFUSALS:
            return LeafmintError(Code(status), details)
        if status == "UNIMPLEMENTED":
            return LeafmintError(Code.INTERNAL, f"{self.address} is not a Leafmint server: {details}")
        if status == "DEADLINE_EXCEEDED":
            return LeafmintError(Code.DEADLINE_EXCEEDED, f"{self.address} did not answer within {ATTEMPT} s")
        # gRPC reports a broken connection under several codes, so all the rest may pass.
        return LeafmintError(Code.UNAVAILABLE, f"{self.address} is unavailable: {details}")
