"""Followers of the whole timeline. They keep all that arrives, and resume by position on the other node."""

import asyncio
import json
import random
import socket
import sys
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing, suppress

from websockets import Subprotocol, WebSocketException
from websockets.asyncio.client import connect

from benchmarks.faults.checks import Seen
from benchmarks.faults.processes import HOST
from benchmarks.faults.wire import BROKEN, Json, request, response_body

_TIMELINE = "subscription($after: Long) { timeline(after: $after) { position type subject } }"
_BUFFER_BYTES = 8192

# Yields each result, given a connected socket, a token and the position to start after.
Transport = Callable[[socket.socket, str, int], AsyncGenerator[Json, None]]


async def websocket(link: socket.socket, token: str, after: int) -> AsyncGenerator[Json, None]:
    async with connect(
        f"ws://{HOST}:{link.getpeername()[1]}/graphql",
        sock=link,
        subprotocols=[Subprotocol("graphql-transport-ws")],
        compression=None,
        proxy=None,
        ping_interval=None,
        close_timeout=0,
    ) as peer:
        await peer.send(json.dumps({"type": "connection_init", "payload": {"authorization": f"Bearer {token}"}}))
        await peer.recv()
        payload = {"query": _TIMELINE, "variables": {"after": after}}
        await peer.send(json.dumps({"type": "subscribe", "id": "1", "payload": payload}))
        while (message := json.loads(await peer.recv()))["type"] == "next":
            yield message["payload"]


async def sse(link: socket.socket, token: str, after: int) -> AsyncGenerator[Json, None]:
    port = link.getpeername()[1]
    reader, writer = await asyncio.open_connection(sock=link, limit=_BUFFER_BYTES)
    try:
        writer.write(request(port, token, _TIMELINE, {"after": after}, accept="text/event-stream"))
        rest = b""
        async for part in response_body(reader):
            *lines, rest = (rest + part).split(b"\n")
            for line in lines:
                if line.startswith(b"data:") and line[5:].strip():
                    yield json.loads(line[5:])
    finally:
        writer.close()


class Subscriber:
    def __init__(self, name: str, transport: Transport, ports: Sequence[int], token: str, seed: str) -> None:
        self.name, self._transport, self._ports, self._token = name, transport, ports, token
        self._random = random.Random(seed)
        self.seen: list[Seen] = []
        self.resumptions = 0
        # Cleared for a stall: the connection stays open, and nothing is read from it.
        self.reading = asyncio.Event()
        self.reading.set()

    @property
    def position(self) -> int:
        return self.seen[-1][0] if self.seen else 0

    async def follow(self) -> None:
        """Until it is cancelled."""
        # An error while a connection closes can take the place of the cancellation.
        while (task := asyncio.current_task()) and not task.cancelling():
            before = len(self.seen)
            with suppress(*BROKEN, WebSocketException):
                await self._follow_on(self._ports[self.resumptions % len(self._ports)])
            self.resumptions += 1
            if len(self.seen) == before:
                await asyncio.sleep(0.1)

    async def _follow_on(self, port: int) -> None:
        # It also moves of its own accord, or every subscriber would end up on the node that lived longest.
        move_at = len(self.seen) + self._random.randint(200, 5000)
        with socket.socket() as link:
            # With loopback's usual buffers, the kernel would absorb a stall and the node would never feel it.
            link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1200)
            link.setblocking(False)
            await asyncio.get_running_loop().sock_connect(link, (HOST, port))
            async with aclosing(self._transport(link.dup(), self._token, self.position)) as results:
                async for result in results:
                    if result.get("errors"):
                        return
                    event = result["data"]["timeline"]
                    self.seen.append((event["position"], sys.intern(event["type"]), sys.intern(event["subject"])))
                    await self.reading.wait()
                    if len(self.seen) >= move_at:
                        return
