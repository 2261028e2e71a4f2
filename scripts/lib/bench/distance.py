"""Puts the API server far away: a relay on loopback that delays every byte."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def relay(host: str, port: int, round_trip: float) -> Iterator[int]:
    """Yields the port to connect to. Opening a connection takes a round trip too, as TCP's handshake would."""

    async def serve(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        await asyncio.sleep(round_trip)
        from_server, to_server = await asyncio.open_connection(host, port)
        await asyncio.gather(
            _carry(from_client, to_server, round_trip / 2), _carry(from_server, to_client, round_trip / 2)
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
        yield server.sockets[0].getsockname()[1]
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
    loop = asyncio.get_running_loop()

    def deliver(data: bytes) -> None:
        if not sink.is_closing():
            sink.write(data)

    with suppress(OSError):
        while data := await source.read(1 << 16):
            loop.call_later(delay, deliver, data)
    await asyncio.sleep(delay)
    sink.close()
