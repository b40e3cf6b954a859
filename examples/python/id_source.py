"""Hands out one key's IDs from memory, and keeps the next lease on its way."""

import itertools
import socket
import threading
from pathlib import Path

import grpc

from leafmint.v1 import ids_pb2, ids_pb2_grpc

# Aim at about ten seconds of demand. What is unused when the process ends leaves a gap.
LEASE_SIZE = 10_000


class OriginChanged(Exception):
    """The servers do not share a store, so their IDs can repeat."""


def connect(addresses):
    """Returns a channel that balances and retries over servers given as host:port."""
    options = [
        ("grpc.service_config", Path(__file__).with_name("service-config.json").read_text()),
        ("grpc.max_reconnect_backoff_ms", 1_000),
    ]
    if len(addresses) == 1:
        return grpc.insecure_channel(f"dns:///{addresses[0]}", options)
    # gRPC takes a list of servers only as IP addresses.
    pairs = (address.rsplit(":", 1) for address in addresses)
    literals = (f"{socket.gethostbyname(host)}:{port}" for host, port in pairs)
    return grpc.insecure_channel(f"ipv4:{','.join(literals)}", options)


class IdSource:
    """Safe to share among threads. Make it after any fork: a copy would hand out the same IDs."""

    def __init__(self, channel, key, token=None):
        self._stub = ids_pb2_grpc.IdServiceStub(channel)
        self._request = ids_pb2.LeaseRequest(appkey=key, count=LEASE_SIZE)
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        self._lock = threading.Lock()
        self._origin = None
        self._stock = iter(())
        self._ahead = self._lease()

    def next(self):
        """Returns an ID, or raises grpc.RpcError or OriginChanged."""
        with self._lock:
            while (next_id := next(self._stock, None)) is None:
                self._refill()
            return next_id

    def _refill(self):
        # A lease that failed while nobody waited for it says nothing about now.
        if self._ahead.done() and self._ahead.exception():
            self._ahead = self._lease()
        lease = self._ahead.result()
        if self._origin is None:
            self._origin = lease.origin
        # The refused lease stays where it is, so every later call is refused too.
        if lease.origin != self._origin:
            raise OriginChanged("the servers use different stores, so their IDs can repeat")
        self._stock = itertools.chain.from_iterable(range(r.start, r.start + r.count) for r in lease.ranges)
        self._ahead = self._lease()

    def _lease(self):
        return self._stub.Lease.future(self._request, metadata=self._metadata)
