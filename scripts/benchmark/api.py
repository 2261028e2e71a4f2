"""A small client for the API server, to set the scene and to time bare requests."""

import json
import re
import ssl
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from . import BenchError

Json = dict[str, Any]
WRITERS = 6
# The server hangs up on a connection that has been idle for 90 s.
LONGEST_IDLE_SECONDS = 60


class Api:
    """One connection, kept alive between requests."""

    def __init__(self, cluster: Path, token: str) -> None:
        self._cluster = cluster
        self._token = token
        server = urlsplit((cluster / "server").read_text()).netloc
        trust = ssl.create_default_context(cafile=cluster / "ca.crt")
        # Newer Pythons refuse an authority with no key usage, such as the throwaway one.
        trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self._connection = HTTPSConnection(server, context=trust, timeout=120)
        self._used_at = time.monotonic()

    def close(self) -> None:
        self._connection.close()

    def _send(self, method: str, path: str, body: Json | None = None) -> HTTPResponse:
        if time.monotonic() - self._used_at > LONGEST_IDLE_SECONDS:
            self.close()
        self._used_at = time.monotonic()
        content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type, "User-Agent": "bench"}
        self._connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
        response = self._connection.getresponse()
        if response.status >= 300:
            raise BenchError(f"{method} {path}: {response.status} {response.read().decode(errors='replace')}")
        return response

    def create(self, collection: str, body: Json) -> Json:
        created: Json = json.load(self._send("POST", collection, body))
        return created

    def set_status(self, path: str, status: Json) -> None:
        self._send("PATCH", f"{path}/status", {"status": status}).read()

    def for_each(self, names: Sequence[str], write: Callable[["Api", str], object]) -> None:
        """Calls `write` for every name, over a few connections at once."""
        remaining = list(reversed(names))

        def work() -> None:
            api = Api(self._cluster, self._token)
            try:
                while True:
                    try:
                        name = remaining.pop()
                    except IndexError:
                        return
                    write(api, name)
            finally:
                # After an error, the other writers stop too.
                remaining.clear()
                api.close()

        with ThreadPoolExecutor(WRITERS) as pool:
            try:
                for writer in [pool.submit(work) for _ in range(WRITERS)]:
                    writer.result()
            finally:
                remaining.clear()

    def bare_list(self, path: str, page_size: int | None = None) -> tuple[float, int]:
        """Reads a list on a new connection and decodes none of it. Returns the seconds and the bytes."""
        self.close()
        started, size, token = time.perf_counter(), 0, ""
        while True:
            response = self._send("GET", f"{path}&limit={page_size}&continue={quote(token)}" if page_size else path)
            head = response.read(4096)
            size += len(head)
            while chunk := response.read(1 << 20):
                size += len(chunk)
            # A list's metadata comes before its items.
            more = re.search(rb'"continue":"([^"]+)"', head)
            if not more:
                return time.perf_counter() - started, size
            token = more[1].decode()
