"""The largest inputs, against the chart's memory limit."""

import json
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .. import chart, objects
from ..api import Json
from ..process import Run, timed, weighed
from ..rig import Rig
from ..table import Row, at_most, figure, mebibytes, number, seconds
from .manifests import MOST_OBJECTS, of_ten_kinds
from .scaling import TIME, growth

RUNS = 3
URLS = 500
CHUNKED_BODY = b"".join(b"%x\r\n%b\r\n" % (len(it), it) for it in [b"x" * (64 << 10)] * 16 + [b"up", b""])


def _memory(title: str, runs: list[Run]) -> Iterator[Row]:
    yield Row(f"{title}: time ({len(runs)})", figure(seconds, (run.seconds for run in runs)))
    peaks = figure(mebibytes, (run.peak_bytes for run in runs))
    yield Row(f"{title}: memory ({len(runs)})", peaks, None, chart.memory_limit())


def names(rig: Rig) -> Iterator[Row]:
    """5,000 ready names under the Role that `rbac -f` prints"""
    arguments = of_ten_kinds(rig, MOST_OBJECTS)
    gate, runs, lists, watches = rig.readygate(arguments, **rig.least_env(arguments)), [], [], []
    for _ in range(RUNS):
        seen = rig.requests()
        runs.append(weighed(gate))
        time.sleep(1)
        lists.append(seen.count("list") / MOST_OBJECTS)
        watches.append(seen.count("watch"))
    title = f"{MOST_OBJECTS:,} ready names under the Role of `rbac -f`"
    yield Row(f"{title}: lists a name ({RUNS})", figure("{:.2f}".format, lists), None, at_most(number, 2))
    yield Row(f"{title}: watches in all {RUNS} runs", figure(number, [sum(watches)]), None, at_most(number, 0))
    yield from _memory(title, runs)


def services(rig: Rig) -> Iterator[Row]:
    """5,000 Services in as many namespaces, with a report"""
    namespaces = [f"tenant-{number}" for number in range(MOST_OBJECTS)]
    rig.admin.for_each(namespaces, objects.create_served_service)
    items = [objects.service(namespace) for namespace in namespaces]
    arguments = ["-f", _write(rig, "services", items), f"--report={rig.folder / 'report.json'}"]
    runs = [weighed(rig.readygate(arguments)) for _ in range(RUNS)]
    yield from _memory(f"{MOST_OBJECTS:,} ready Services in as many namespaces, with a report", runs)


class _Chunked(BaseHTTPRequestHandler):
    """The worst case: it answers none until all have asked, and then each in one write."""

    protocol_version = "HTTP/1.1"
    together = threading.Barrier(URLS)

    def do_GET(self) -> None:
        self.close_connection = True
        with suppress(threading.BrokenBarrierError):
            self.together.wait(3)
        with suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + CHUNKED_BODY)


class _Server(ThreadingHTTPServer):
    request_queue_size = 2 * URLS


def bodies(rig: Rig) -> Iterator[Row]:
    """500 HTTPS URLs with chunked bodies of 1 MiB"""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(rig.folder / "server.crt", rig.folder / "server.key")
    with _Server(("127.0.0.1", 0), _Chunked) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        targets = "\n".join(f"https://127.0.0.1:{server.server_port}/{it} --for=body=up" for it in range(URLS))
        gate = rig.readygate([], WAIT_FOR=targets, SSL_CERT_FILE=str(rig.folder / "ca.crt"))
        runs = [weighed(gate) for _ in range(RUNS)]
        server.shutdown()
    yield from _memory(f"{URLS} HTTPS URLs with chunked bodies of 1 MiB", runs)


def lint(rig: Rig) -> Iterator[Row]:
    """lint on 500 against 5,000 Deployments with a gate each"""
    runs: dict[int, list[Run]] = {}
    for count in (500, MOST_OBJECTS):
        command = rig.readygate(["lint", "-f", _write(rig, f"gated-{count}", [_gated(it) for it in range(count)])])
        timed(command)
        runs[count] = [weighed(command) for _ in range(RUNS)]
    title = f"lint on {MOST_OBJECTS:,} gated Deployments"
    yield from growth(title, runs, TIME)
    yield from _memory(title, runs[MOST_OBJECTS])


def _gated(index: int) -> Json:
    """It waits for its neighbour by name, and for another by a label."""
    targets = f"[deployment/web-{index + 1}, pod -l component=web-{index + 2}]"
    gate = objects.pod("")["spec"]["containers"][0] | {"name": "gate", "image": "readygate"}
    gate["env"].append({"name": "WAIT_FOR", "value": targets})
    item = {"apiVersion": "apps/v1", "kind": "Deployment"} | objects.deployment(f"web-{index}")
    item["spec"]["template"]["spec"] = objects.pod("")["spec"] | {"initContainers": [gate]}
    return item


def _write(rig: Rig, name: str, items: list[Json]) -> str:
    path = rig.folder / f"{name}.yaml"
    path.write_text("\n---\n".join(map(json.dumps, items)))
    return str(path)
