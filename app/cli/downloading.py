"""Streaming a large answer from the server."""

from collections.abc import Iterator

import httpx

from app.cli.client import Client

# A server that is working sends something well within this time.
_SILENCE_SECONDS = 300


def download(client: Client, path: str) -> Iterator[bytes]:
    try:
        with client._http.stream("GET", client.url + path, timeout=_SILENCE_SECONDS) as response:
            if response.status_code != httpx.codes.OK:
                client._data(response.read(), response.status_code)
            yield from response.iter_bytes()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise client._unreachable(error) from None
