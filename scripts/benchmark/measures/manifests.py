"""One gate on a manifest of many objects."""

import json
import time
from collections.abc import Iterator

from .. import chart, distance, objects
from ..api import Json
from ..fleet import CLAIMS, CONFIG_MAPS, DEPLOYMENTS, PODS, STATEFUL_SETS, Kind
from ..process import Command, Run, timed, weighed
from ..rig import Rig
from ..table import Row, at_most, figure, mebibytes, number, seconds
from .scaling import MEMORY, TIME, growth

RUNS = 3
ROUND_TRIP = 0.05
MOST_OBJECTS, MOST_BYTES = 5000, 64 << 20


def _bare(api_path: str, plural: str, fields: Json) -> Kind:
    return Kind(api_path, plural, lambda name: {"metadata": {"name": name}} | fields, None)


BACKEND = {"service": {"name": "web", "port": {"number": 80}}}
KINDS = {
    "Pod": PODS,
    "Deployment": DEPLOYMENTS,
    "StatefulSet": STATEFUL_SETS,
    "PersistentVolumeClaim": CLAIMS,
    "ConfigMap": CONFIG_MAPS,
    "Secret": _bare("/api/v1", "secrets", {"stringData": {"token": "x" * 64}}),
    "ServiceAccount": _bare("/api/v1", "serviceaccounts", {}),
    "Service": _bare("/api/v1", "services", {"spec": {"clusterIP": "None"}}),
    "Ingress": _bare("/apis/networking.k8s.io/v1", "ingresses", {"spec": {"defaultBackend": BACKEND}}),
    "Role": _bare("/apis/rbac.authorization.k8s.io/v1", "roles", {}),
}


def manifest(rig: Rig) -> Iterator[Row]:
    """-f on 300, 500 and 5,000 ready objects of ten kinds, and on 64 MiB"""
    yield from _far_away(rig)
    commands = {count: rig.readygate(of_ten_kinds(rig, count)) for count in (500, MOST_OBJECTS)}
    runs: dict[int, list[Run]] = {count: [] for count in commands}
    for count in [*commands] * RUNS:
        runs[count].append(weighed(commands[count]))
    yield from growth(f"A manifest of {MOST_OBJECTS:,} ready objects of ten kinds", runs, TIME, MEMORY)

    largest = rig.readygate(of_ten_kinds(rig, MOST_OBJECTS, MOST_BYTES // MOST_OBJECTS - 10))
    at_limits = [weighed(largest) for _ in range(RUNS)]
    title = "The same, padded to one List of 64 MiB"
    yield Row(f"{title}: time ({RUNS})", figure(seconds, (run.seconds for run in at_limits)), None, None)
    peaks = figure(mebibytes, (run.peak_bytes for run in at_limits))
    yield Row(f"{title}: memory ({RUNS})", peaks, None, chart.memory_limit())


def _far_away(rig: Rig) -> Iterator[Row]:
    arguments, title = (
        of_ten_kinds(rig, 300),
        f"A manifest of 300 ready objects of ten kinds, with their Pods, {ROUND_TRIP * 1000:.0f} ms away",
    )
    with distance.relay(rig.server, ROUND_TRIP) as relay:
        env, ours, requests = rig.readygate_env(relay.port), [], []
        for _ in range(RUNS):
            seen = rig.requests()
            ours.append(timed(rig.readygate(arguments, **env)).seconds)
            time.sleep(0.25)
            requests.append(seen.count())
        # No condition suits ten kinds, so the best that kubectl can do is to see that each exists.
        kubectl = rig.kubectl_wait(arguments, "create")
        theirs = timed(Command(kubectl.argv, kubectl.env | env)).seconds
    beside = figure(seconds, [theirs], "kubectl wait --for=create, once: {}")
    yield Row(f"{title}: time ({RUNS})", figure(seconds, ours), beside, at_most(seconds, 1))
    yield Row(f"{title}: requests ({RUNS})", figure(number, requests), None, at_most(number, 25))


def of_ten_kinds(rig: Rig, count: int, bytes_each: int = 0) -> list[str]:
    """Returns the arguments that name it."""
    items = []
    for name, kind in KINDS.items():
        fleet = rig.fleet(kind, count // len(KINDS), ready=True)
        if kind in (DEPLOYMENTS, STATEFUL_SETS):
            fleet.give_pods(name)
        head = {"apiVersion": kind.api_path.removeprefix("/apis/").removeprefix("/api/"), "kind": name}
        for each in fleet.names:
            item: Json = head | kind.manifest(each)
            item["metadata"]["namespace"] = fleet.namespace
            items.append(_padded(item, bytes_each))
    path = rig.folder / f"manifest-{count}-{bytes_each}.json"
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    return ["-f", str(path)]


def _padded(item: Json, size: int) -> Json:
    """With small maps, which take the most memory for their length."""
    filler = {"name": "SHOP_SETTING", "value": objects.IMAGE}
    room = size - len(json.dumps(item | {"padding": []}))
    return item | {"padding": [filler] * (room // len(json.dumps(filler) + ", "))}
