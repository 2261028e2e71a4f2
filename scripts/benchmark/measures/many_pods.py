"""One gate whose selector matches a great many Pods."""

import json
import math
from collections.abc import Iterator

from .. import BenchError, chart, distance
from ..api import Json
from ..fleet import PODS, Fleet
from ..process import Process, Run, weighed, weighed_within
from ..rig import Rig
from ..table import MIB, Row, at_most, figure, mebibytes, megabytes, number, ratio_at_most, seconds
from .scaling import CPU_TIME, MEMORY, TIME, growth

FEW, MANY = 1_000, 10_000
RUNS = 5
PAGE_SIZE = 500
KUBECTL_SECONDS = 30


def pods(rig: Rig) -> Iterator[Row]:
    """10,000 ready Pods beside a bare LIST, kubectl and 1,000 Pods, and with a report"""
    few, many = rig.fleet(PODS, FEW, ready=True), rig.fleet(PODS, MANY, ready=True)
    _, list_bytes = rig.reader.bare_list(many.list_path)
    runs: dict[int, list[Run]] = {FEW: [], MANY: []}
    whole_lists, paged_lists = [], []
    for _ in range(RUNS):
        whole_lists.append(rig.reader.bare_list(many.list_path)[0])
        runs[MANY].append(weighed(rig.readygate(many.by_selector)))
        paged_lists.append(rig.reader.bare_list(many.list_path, PAGE_SIZE)[0])
        runs[FEW].append(weighed(rig.readygate(few.by_selector)))
    kubectl, was_stopped = weighed_within(KUBECTL_SECONDS, rig.kubectl_wait(many.by_selector))
    kubectl_label = "kubectl, stopped unfinished: {}" if was_stopped else "kubectl: {}"

    title, our_time = f"{MANY:,} ready Pods", figure(seconds, (run.seconds for run in runs[MANY]))
    yield Row(
        f"{title} of {list_bytes / MANY / 1000:.1f} kB: time ({RUNS})",
        our_time,
        figure(seconds, whole_lists, "one bare LIST: {}"),
        ratio_at_most(1.2),
    )
    yield Row("The same", our_time, figure(seconds, paged_lists, f"a bare LIST in pages of {PAGE_SIZE}: {{}}"))
    yield Row("The same, with one run of kubectl", our_time, figure(seconds, [kubectl.seconds], kubectl_label))
    yield Row(
        f"{title}: memory ({RUNS})",
        figure(mebibytes, (run.peak_bytes for run in runs[MANY])),
        figure(mebibytes, [kubectl.peak_bytes], kubectl_label),
        at_most(mebibytes, 10 * MIB),
    )
    yield from growth(title, runs, TIME, CPU_TIME, MEMORY)
    yield from _compression(rig, title, many, list_bytes)
    reported, _ = _with_report(rig, many.by_selector, "ready")
    yield Row(
        f"{title}, with a report: memory (1)", figure(mebibytes, [reported.peak_bytes]), None, chart.memory_limit()
    )


def _compression(rig: Rig, title: str, fleet: Fleet, list_bytes: int) -> Iterator[Row]:
    with distance.relay(rig.server, 0) as relay:
        weighed(rig.readygate(fleet.by_selector, **rig.readygate_env(relay.port)))
        plain = figure(megabytes, [list_bytes], "the plain list: {}")
        yield Row(f"{title}: bytes (1)", figure(megabytes, [relay.bytes_carried]), plain, ratio_at_most(1 / 4))

    def cost(compresses: bool) -> tuple[float, float]:
        before = rig.server_cpu_seconds()
        run = weighed(rig.readygate(fleet.by_selector, **rig.readygate_env(compresses=compresses)))
        return run.seconds, rig.server_cpu_seconds() - before

    ours, theirs = zip(*((cost(True), cost(False)) for _ in range(RUNS)))
    for column, what in enumerate(["time", "the server's CPU time"]):
        yield Row(
            f"{title}: {what} ({RUNS})",
            figure(seconds, (costs[column] for costs in ours)),
            figure(seconds, (costs[column] for costs in theirs), "with disable-compression: {}"),
        )


def turning(rig: Rig) -> Iterator[Row]:
    """1,000 against 10,000 Pods that turn ready one by one"""
    runs: dict[int, list[Run]] = {}
    requests: dict[int, list[float]] = {}
    for count in (FEW, MANY):
        fleet, seen = rig.fleet(PODS, count, ready=False), rig.requests()
        with Process(rig.readygate(fleet.by_selector, WAIT_TIMEOUT="20m"), weighed=True) as process:
            seen.await_watches(1)
            process.expect_waiting()
            fleet.set_all(ready=True)
            runs[count] = [process.finish()]
        requests[count] = [seen.count()]
    title = f"{MANY:,} Pods turning ready one by one"
    # The time to exit is the writers' doing, so it is left out.
    yield from growth(title, runs, CPU_TIME, MEMORY)
    yield Row(
        f"{title}: requests (1)", figure(number, requests[MANY]), figure(number, requests[FEW], f"{{}} for {FEW:,}")
    )


def blocked(rig: Rig) -> Iterator[Row]:
    """10,000 Pods in a crash loop, explained at the deadline"""
    fleet = rig.fleet(PODS, MANY, ready=False)
    # Long enough for the first list to end and its view to go stale, on a slow machine too.
    deadline = 3 + math.ceil(3 * rig.reader.bare_list(fleet.list_path)[0])
    env = {"WAIT_TIMEOUT": str(deadline), "WAIT_EXPLAIN": "pods"}
    seen = rig.requests()
    run = weighed(rig.readygate(fleet.by_selector, **env), expected_code=1)
    if "CrashLoopBackOff" not in run.log:
        raise BenchError(f"the gate did not name the crash loop:\n{run.log[-1000:]}")
    title, limit = f"{MANY:,} blocked Pods, explained", chart.memory_limit()
    yield Row(f"{title}: memory (1)", figure(mebibytes, [run.peak_bytes]), None, limit)
    yield Row(
        f"{title}: time past the deadline (1)", figure(seconds, [run.seconds - deadline]), None, at_most(seconds, 2)
    )
    yield Row(f"{title}: requests in a wait of {deadline} s (1)", figure(number, [seen.count()]))

    run, target = _with_report(rig, fleet.by_selector, "timeout", **env)
    title += ", with a report"
    yield Row(f"{title}: memory (1)", figure(mebibytes, [run.peak_bytes]), None, limit)
    yield Row(
        f"{title}: time past the deadline (1)", figure(seconds, [run.seconds - deadline]), None, at_most(seconds, 2)
    )
    yield Row(f"{title}: causes given (1)", figure(number, [len(target["causes"])]))


def _with_report(rig: Rig, arguments: list[str], outcome: str, **env: str) -> tuple[Run, Json]:
    """Also returns the report's one target, having checked that the gate really judged every Pod."""
    path = rig.folder / f"report-{outcome}.json"
    run = weighed(rig.readygate(arguments, WAIT_REPORT=str(path), **env), expected_code=int(outcome != "ready"))
    report = json.loads(path.read_text())
    target: Json = report["targets"][0]
    if (report["outcome"], len(target["objects"])) != (outcome, MANY):
        raise BenchError(f"the report says {report['outcome']} of {len(target['objects'])} Pods:\n{run.log[-1000:]}")
    return run, target
