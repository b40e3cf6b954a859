"""Gets three IDs with no SDK, as any language with gRPC can. It takes one server's address."""

import sys

import grpc
from leafmint.v1.ids_pb2 import NextIdsRequest
from leafmint.v1.ids_pb2_grpc import IdServiceStub

with grpc.insecure_channel(sys.argv[1]) as channel:
    reply = IdServiceStub(channel).NextIds(NextIdsRequest(appkey="order", count=3), timeout=10)
    print(*reply.ids, sep="\n")
