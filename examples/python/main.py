"""Prints IDs of a key, drawn by several threads from one source."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc

from id_source import IdSource, OriginChanged, connect

THREADS = 4


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("key")
    parser.add_argument("count", type=int)
    args = parser.parse_args()
    addresses = os.environ.get("LEAFMINT_ADDR", "127.0.0.1:7410").replace(",", " ").split()

    with connect(addresses) as channel, ThreadPoolExecutor(THREADS) as pool:
        source = IdSource(channel, args.key, os.environ.get("LEAFMINT_TOKEN", "").strip())

        def draw(thread):
            for _ in range(thread, args.count, THREADS):
                os.write(sys.stdout.fileno(), b"%d\n" % source.next())

        list(pool.map(draw, range(THREADS)))


if __name__ == "__main__":
    try:
        main()
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
    except OriginChanged as error:
        sys.exit(str(error))
