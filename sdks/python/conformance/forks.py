"""Forks while it holds stock, and prints a line of what each process drew."""

import ctypes
import os
import sys
import threading
import time

from leafmint import Client

address, key, way = sys.argv[1:]
client = Client(address, timeout=30)


def report(name, results):
    os.write(1, f"{name} {' '.join(map(str, results))}\n".encode())


def draw(name):
    report(name, [source.next() for source in (client.segment(key), client.snowflake()) for _ in range(150)])


def wait_for(child):
    if code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        sys.exit(f"a child ended with {code}")


def spawn(name, depth):
    if child := os.fork():
        return child
    draw(name)
    if depth > 0:
        wait_for(spawn(f"grand{name}", depth - 1))
    os._exit(0)


def fork_while_leasing():
    finished = threading.Event()

    def keep_leasing():
        while not finished.is_set():
            client.segment(f"{key}-strict").next()

    client.snowflake().warm(1_000)
    threading.Thread(target=keep_leasing).start()
    children = []
    for _ in range(3):
        draw("parent")
        children.append(spawn("child", 1))
    draw("parent")
    finished.set()
    for child in children:
        wait_for(child)


def fork_from_c():
    """As uWSGI does. Python itself survives this only if it has no other thread."""
    source = client.segment(key)
    source.next()
    while threading.active_count() > 1:
        time.sleep(0.1)
    child = ctypes.PyDLL(None).fork()
    if child:
        os.waitpid(child, 0)
    report("parent" if child else "child", [source.try_next()])
    os._exit(0)


client.segment(key).warm(100_000)
fork_while_leasing() if way == "os" else fork_from_c()
