"""Many Pods held back by the same dependency."""

import time
from collections.abc import Iterator
from contextlib import ExitStack

from ..fleet import DEPLOYMENTS
from ..process import Process
from ..rig import Rig
from ..table import Row, at_most, figure, number, ratio_at_most, seconds

GATES = 300
RUNS = 3
# Longer than a view stays fresh, as in any real wait.
IDLE_SECONDS = 2


def gates(rig: Rig) -> Iterator[Row]:
    """300 gates that wait for one Deployment"""
    settling, plain = zip(*((_release_all(rig, "10s"), _release_all(rig, "0")) for _ in range(RUNS)))
    last_exits, failures, requests, cpu = zip(*settling)
    title = f"{GATES} gates on one Deployment"
    yield Row(
        f"{title}: from sending the write to the last exit ({RUNS})",
        figure(seconds, last_exits),
        figure(seconds, (run[0] for run in plain), "WAIT_SETTLE=0: {}"),
        ratio_at_most(1.5),
    )
    without = figure(seconds, (run[3] for run in plain), "WAIT_SETTLE=0: {}")
    yield Row(f"{title}: the server's CPU time meanwhile ({RUNS})", figure(seconds, cpu), without)
    yield Row(f"{title}: failures in all {RUNS} runs", figure(number, [sum(failures)]), None, at_most(number, 0))
    yield Row(f"{title}: requests ({RUNS})", figure(number, requests))


def _release_all(rig: Rig, settle: str) -> tuple[float, int, int, float]:
    fleet = rig.fleet(DEPLOYMENTS, 1, ready=False)
    fleet.give_pods("Deployment")
    command, seen = rig.readygate(fleet.by_name(0), WAIT_SETTLE=settle), rig.requests()
    with ExitStack() as stack:
        processes = [stack.enter_context(Process(command)) for _ in range(GATES)]
        seen.await_watches(GATES)
        time.sleep(IDLE_SECONDS)
        early = [process.has_ended() for process in processes]
        cpu_before, sent_at = rig.server_cpu_seconds(), time.perf_counter()
        fleet.set_one(0, ready=True)
        runs = [process.finish(None) for process in processes]
        cpu = rig.server_cpu_seconds() - cpu_before
    failures = sum(ended_early or run.code != 0 for ended_early, run in zip(early, runs))
    return runs[-1].ended_at - sent_at, failures, seen.count(), cpu
