"""What waiting gates cost the API server."""

import time
from collections.abc import Iterator
from contextlib import ExitStack

from .. import BenchError
from ..fleet import PODS
from ..process import Process
from ..rig import Rig
from ..table import Row, figure, number, ratio_at_most, seconds

GATES, PODS_IN_NAMESPACE = 300, 500
# Long enough for three reminders.
WAIT_SECONDS = 100
IDLE_SECONDS = 20


def load(rig: Rig) -> Iterator[Row]:
    """The server's CPU time for 300 gates that wait, with and without explaining and settling"""
    target = rig.fleet(PODS, PODS_IN_NAMESPACE - 1, ready=True).add_blocked_owner()
    time.sleep(5)
    before = rig.server_cpu_seconds()
    time.sleep(IDLE_SECONDS)
    idle = (rig.server_cpu_seconds() - before) * WAIT_SECONDS / IDLE_SECONDS
    (quiet_start, quiet, quiet_requests), (start, total, requests) = (_wait(rig, target, it) for it in ("off", "pods"))

    def beside_off(what: str, ours: float, theirs: float) -> Row:
        return Row(f"{title}: {what} (1)", figure(seconds, [ours]), figure(seconds, [theirs], "both off: {}"))

    title = f"{GATES} gates that wait {WAIT_SECONDS} s among {PODS_IN_NAMESPACE} Pods"
    whole = beside_off("the server's CPU time", total, quiet)
    yield Row(whole.measure, whole.ours, whole.beside, ratio_at_most(1.3))
    yield beside_off(f"the same, less the {seconds(idle)} of an idle server", total - idle, quiet - idle)
    yield beside_off("of that, until all are watching", start, quiet_start)
    yield Row(f"{title}: requests (1)", figure(number, [requests]), figure(number, [quiet_requests], "both off: {}"))


def _wait(rig: Rig, target: list[str], level: str) -> tuple[float, float, int]:
    """Returns the server's CPU time for the start and for the whole wait, and the requests."""
    command, seen = rig.readygate(target, WAIT_EXPLAIN=level, WAIT_SETTLE="0" if level == "off" else ""), rig.requests()
    before, ends_at = rig.server_cpu_seconds(), time.monotonic() + WAIT_SECONDS
    with ExitStack() as stack:
        processes = [stack.enter_context(Process(command)) for _ in range(GATES)]
        seen.await_watches(GATES)
        start = rig.server_cpu_seconds() - before
        time.sleep(ends_at - time.monotonic())
        result = start, rig.server_cpu_seconds() - before, seen.count()
        for process in processes:
            process.expect_waiting()
        if ("CrashLoopBackOff" in processes[0].log_so_far()) != (level != "off"):
            raise BenchError(f"with explain={level}, the gate logged:\n{processes[0].log_so_far()}")
    time.sleep(2)
    return result
