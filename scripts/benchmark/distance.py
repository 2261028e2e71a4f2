"""Puts the API server far away: a relay on loopback that delays and counts every byte."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass
class Relay:
    port: int = 0
    bytes_carried: int = 0


@contextmanager
def relay(server_url: str, round_trip: float) -> Iterator[Relay]:
    """Opening a connection takes a round trip too, as TCP's handshake would."""
    address, tally = urlsplit(server_url), Relay()

    async def serve(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        await asyncio.sleep(round_trip)
        from_server, to_server = await asyncio.open_connection(address.hostname, address.port)
        await asyncio.gather(
            _carry(from_client, to_server, round_trip / 2, tally), _carry(from_server, to_client, round_trip / 2, tally)
        )

    async def stop() -> None:
        server.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        if others:
            await asyncio.wait(others, timeout=10)

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0, backlog=1024))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        tally.port = server.sockets[0].getsockname()[1]
        yield tally
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float, tally: Relay) -> None:
    loop = asyncio.get_running_loop()

    def deliver(data: bytes) -> None:
        if not sink.is_closing():
            sink.write(data)

    with suppress(OSError):
        while data := await source.read(1 << 16):
            tally.bytes_carried += len(data)
            loop.call_later(delay, deliver, data)
    await asyncio.sleep(delay)
    sink.close()
