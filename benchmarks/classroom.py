"""Many visitors on one local server: python -m benchmarks.classroom"""

import asyncio
import json
import re
import sys
import time
from subprocess import DEVNULL

from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

from benchmarks.inputs import serving


async def _visit(address: str, everyone: asyncio.Barrier) -> bool:
    """Speak Bokeh's protocol as a browser does, until every view has arrived."""
    page = await AsyncHTTPClient().fetch(f"{address}/?example=4IZ7", request_timeout=300)
    token = re.findall(r'"token":\s*"([^"]+)"', page.body.decode())[0]
    socket = await websocket_connect(f"ws{address[4:]}/ws", subprotocols=["bokeh", token])
    await socket.read_message()  # the server's ACK, which says that it is listening

    async def exchange(kind: str, content: object, wanted: str) -> bool:
        for part in ({"msgid": kind, "msgtype": kind}, {}, content):
            await socket.write_message(json.dumps(part))
        while (message := await socket.read_message()) is not None:
            if isinstance(message, str) and wanted in message:
                return True
        return False

    event = {"type": "event", "name": "document_ready", "values": {"type": "map", "entries": []}}
    ready = {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]}
    whole = await exchange("PULL-DOC-REQ", {}, "roots") and await exchange(
        "PATCH-DOC", ready, "of 357"
    )
    await everyone.wait()
    socket.close()
    return whole


def visit_together(address: str, visitors: int) -> int:
    """How many of them, all connected at once, were sent a complex's views."""

    async def together() -> list[bool]:
        everyone = asyncio.Barrier(visitors)
        visits = asyncio.gather(*(_visit(address, everyone) for _ in range(visitors)))
        return await asyncio.wait_for(visits, 300)

    return sum(asyncio.run(together()))


if __name__ == "__main__":
    import psutil

    command = [sys.executable, "-m", "gcnviz", "serve", "--port", "{port}"]
    with serving(command, stdout=DEVNULL) as (url, process):
        for lap in range(1, 8):
            start = time.perf_counter()
            served = visit_together(url, 30)
            seconds, megabytes = (
                time.perf_counter() - start,
                psutil.Process(process).memory_info().rss / 1e6,
            )
            print(
                f"{30 * lap} visits: {served} of 30 served in {seconds:.0f} s, {megabytes:.0f} MB",
                flush=True,
            )
            time.sleep(22)  # the server ends a session 15 to 20 s after its tab closes
