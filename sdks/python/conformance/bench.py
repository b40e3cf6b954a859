"""Draws IDs as fast as it can. test/bench/suites/sdks.ts describes its arguments and output."""

import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from time import monotonic

from leafmint import Client

BATCH = 10_000


class BareCounter:
    def __init__(self):
        self.last = 0

    def next(self):
        self.last += 1
        return self.last


def loop(source, until):
    count = 0
    while monotonic() < until:
        for _ in repeat(None, BATCH):
            source.next()
        count += BATCH
    return count


def measure(source, threads, seconds):
    began = monotonic()
    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(loop, [source] * threads, repeat(began + seconds))) / (monotonic() - began)


address, key, threads, seconds = sys.argv[1:]
with Client(address) as client:
    source = {"@bare": BareCounter(), "@snowflake": client.snowflake()}.get(key) or client.segment(key)
    measure(source, int(threads), 0.5)
    print(measure(source, int(threads), float(seconds)))
