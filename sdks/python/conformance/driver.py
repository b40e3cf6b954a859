"""Lets the conformance suite use the SDK, with threads or with asyncio. test/sdks/driver.ts describes its lines."""

import asyncio
import inspect
import sys
import threading
from pathlib import Path

from leafmint import AsyncClient, AsyncFakeClient, Client, Code, FakeClient, FakeKey, LeafmintError, Tls

ASYNC = sys.argv[1] == "asyncio"
clients, events = {}, {}
printing = threading.Lock()


def open_client(args, log):
    if "fake" in args:
        return (AsyncFakeClient if ASYNC else FakeClient)({"order": FakeKey(500, "ORD-{}".format)})

    def on_event(event):
        if "faultyListener" in args:
            raise RuntimeError("a fault in the listener")
        code = event.error.code.name if event.error else "OK"
        log.append(f"{event.type},{event.key},{event.address},{event.count},{code}")

    pems = [Path(args[name]).read_text() if name in args else None for name in ("ca", "cert", "certKey")]
    return (AsyncClient if ASYNC else Client)(
        addresses=args["addresses"].split(","),
        fleet=args.get("fleet"),
        token=args.get("token"),
        tls="ca" in args and Tls(*pems, args.get("serverName")),
        on_event=on_event,
        **timeout_of(args),
    )


def timeout_of(args):
    return {"timeout": int(args["timeoutMs"]) / 1000} if "timeoutMs" in args else {}


async def result_of(outcome):
    return await outcome if inspect.iscoroutine(outcome) else outcome


async def draw(source, command, args, results):
    count, timeout = int(args["count"]), timeout_of(args)
    if "cancel" in args:
        asyncio.get_running_loop().call_later(0.2, asyncio.current_task().cancel)
    if whole := {"warm": source.warm, "take": source.take, "takeStrings": source.take_strings}.get(command):
        results += await result_of(whole(count, **timeout)) or []
        return
    one = {
        "next": source.next,
        "nextString": source.next_string,
        "nextNow": source.next_nowait,
        "nextStringNow": source.next_string_nowait,
    }[command]
    for _ in range(count):
        results.append(await result_of(one(**timeout)))


async def obey(command, args, results):
    name = args["client"]
    client = clients.get(name)
    match command:
        case "open":
            clients[name] = open_client(args, events.setdefault(name, []))
        case "events":
            results += events[name]
        case "stats":
            results += [f"{s.key},{s.stock},{s.leases},{s.leased},{s.waits},{s.failures}" for s in client.stats()]
        case "dropStock":
            client.drop_stock()
        case "close":
            client.close()
        case "failWith":
            client.fail_with(None if args["code"] == "OK" else Code(args["code"]))
        case _:
            await draw(client.segment(args["key"]) if "key" in args else client.snowflake(), command, args, results)


async def answer(number, command, *fields):
    code, results, message = "OK", [], ""
    try:
        await obey(command, dict(field.split("=", 1) for field in fields), results)
    except LeafmintError as error:
        code, message = error.code.name, str(error)
    except asyncio.CancelledError:
        code = "CANCELLED"
    except Exception as crash:  # noqa: BLE001
        code, message = "CRASH", repr(crash)
    with printing:
        print(number, code, " ".join(map(str, results)), message, sep="\t", flush=True)


loop = asyncio.new_event_loop()
threading.Thread(target=loop.run_forever, daemon=True).start()
for line in sys.stdin:
    call = answer(*line.rstrip("\n").split("\t"))
    if ASYNC:
        asyncio.run_coroutine_threadsafe(call, loop)
    else:
        threading.Thread(target=asyncio.run, args=[call]).start()
