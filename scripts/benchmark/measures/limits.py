"""The largest inputs, against the chart's memory limit."""

import json
import os
import socket
import time
from collections.abc import Iterator
from string import Template

from .. import chart, objects
from ..api import Json
from ..process import Command, Process, Run, timed, weighed
from ..rig import Rig
from ..table import MIB, Row, at_most, figure, mebibytes, number, seconds
from .manifests import MOST_OBJECTS, of_ten_kinds
from .scaling import TIME, growth

RUNS = 3
URLS = 500
# With includes on, it cannot know a page's length, and sends it in chunks.
NGINX = Template("""
daemon off; master_process off; pid nginx.pid; user root root;
events { worker_connections 2048; }
http {
  access_log off; default_type text/html; ssi on; http2 $has_http2;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  ssl_certificate server.crt; ssl_certificate_key server.key;
  server { listen 127.0.0.1:$port ssl backlog=1024; root .; try_files /body.html =404; }
}
""")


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


def bodies(rig: Rig) -> Iterator[Row]:
    """500 HTTPS URLs with bodies of 1 MiB and no stated length, from nginx"""
    (rig.folder / "body.html").write_text("x" * MIB + "up")
    for protocol, has_http2 in [("HTTP/1.1", "off"), ("HTTP/2", "on")]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (rig.folder / "nginx.conf").write_text(NGINX.substitute(port=port, has_http2=has_http2))
        targets = "\n".join(f"https://127.0.0.1:{port}/{it} --for=body=up" for it in range(URLS))
        gate = rig.readygate([], WAIT_FOR=targets, SSL_CERT_FILE=str(rig.folder / "ca.crt"))
        nginx = ["nginx", "-p", str(rig.folder), "-c", str(rig.folder / "nginx.conf"), "-e", "stderr"]
        with Process(Command(nginx, dict(os.environ))):
            timed(rig.readygate([f"tcp://127.0.0.1:{port}", "--timeout=10s"]))
            runs = [weighed(gate) for _ in range(RUNS)]
        yield from _memory(f"{URLS} HTTPS URLs with bodies of 1 MiB, in {protocol}", runs)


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
    item: Json = {"apiVersion": "apps/v1", "kind": "Deployment"} | objects.deployment(f"web-{index}")
    item["spec"]["template"]["spec"] = objects.pod("")["spec"] | {"initContainers": [gate]}
    return item


def _write(rig: Rig, name: str, items: list[Json]) -> str:
    path = rig.folder / f"{name}.yaml"
    path.write_text("\n---\n".join(map(json.dumps, items)))
    return str(path)
