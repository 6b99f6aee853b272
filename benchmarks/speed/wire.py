"""Clients that cost next to nothing, so that the server is what is measured. Loopback only."""

import json
import socket
import time
from collections.abc import Iterator
from typing import Any, Self
from urllib.parse import urlsplit

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

PATIENCE_SECONDS = 120
_PING = b"\x89"


class _Socket:
    def __init__(self, url: str) -> None:
        address = urlsplit(url)
        self._host = address.netloc
        self._socket = socket.create_connection((address.hostname, address.port), PATIENCE_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def fileno(self) -> int:
        return self._socket.fileno()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def _read(self) -> bytes:
        if data := self._socket.recv(65536):
            return data
        raise ConnectionError("The server closed the connection.")


class Connection(_Socket):
    """GraphQL over one kept HTTP connection."""

    def __init__(self, url: str, token: str = "") -> None:
        super().__init__(url)
        self._head = (
            f"POST /graphql HTTP/1.1\r\nHost: {self._host}\r\nAuthorization: Bearer {token}\r\n"
            "Content-Type: application/json\r\nContent-Length: "
        )
        self._unread = b""

    def __call__(self, query: str, **variables: Any) -> Any:
        self.send(query, **variables)
        return self.receive()

    def send(self, query: str, **variables: Any) -> None:
        body = json.dumps({"query": query, "variables": variables})
        self._socket.sendall(f"{self._head}{len(body)}\r\n\r\n{body}".encode())

    def receive(self) -> Any:
        """The value of the answer's only root field."""
        while b"\r\n\r\n" not in self._unread:
            self._unread += self._read()
        head, _, body = self._unread.partition(b"\r\n\r\n")
        length = int(head.lower().partition(b"content-length:")[2].split()[0])
        while len(body) < length:
            body += self._read()
        self._unread = body[length:]
        return _value(json.loads(body[:length]))


class Subscriber(_Socket):
    """A subscription on a WebSocket of its own. What arrives is timed at once and decoded later."""

    def __init__(self, url: str, token: str, query: str, **variables: Any) -> None:
        super().__init__(url)
        self._arrived: list[tuple[float, bytes]] = []
        self._decoded: list[tuple[float, Any]] = []
        self._protocol = ClientProtocol(
            parse_uri(f"ws://{self._host}/graphql"), subprotocols=[Subprotocol("graphql-transport-ws")]
        )
        self._protocol.send_request(self._protocol.connect())
        self._flush()
        while not self._protocol.events_received():
            self._protocol.receive_data(self._read())
        self._say(type="connection_init", payload={"authorization": f"Bearer {token}"})
        while not list(self._messages()):
            self.read()
        self._say(type="subscribe", id="1", payload={"query": query, "variables": variables})

    def read(self) -> None:
        data = self._read()
        self._arrived.append((time.perf_counter(), data))
        # The server drops a socket that leaves its ping unanswered. The results are ASCII, so this byte is telling.
        if _PING in data:
            self._decoded = list(self._messages())

    def results(self) -> list[tuple[float, Any]]:
        """What was read since the last call, each with the time of its arrival."""
        results = []
        for when, message in self._messages():
            if message["type"] == "error":
                raise RuntimeError(message["payload"])
            if message["type"] == "next":
                results.append((when, _value(message["payload"])))
        return results

    def _messages(self) -> Iterator[tuple[float, Any]]:
        decoded, arrived, self._decoded, self._arrived = self._decoded, self._arrived, [], []
        yield from decoded
        for when, data in arrived:
            self._protocol.receive_data(data)
            for event in self._protocol.events_received():
                if isinstance(event, Frame) and event.opcode is Opcode.TEXT:
                    yield when, json.loads(bytes(event.data))
        self._flush()

    def _say(self, **message: Any) -> None:
        self._protocol.send_text(json.dumps(message).encode())
        self._flush()

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self._socket.sendall(data)


def _value(answer: dict[str, Any]) -> Any:
    if answer.get("errors"):
        raise RuntimeError(answer["errors"])
    return next(iter(answer["data"].values()))
