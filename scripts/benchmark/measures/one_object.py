"""The everyday case: one gate and one object."""

import time
from collections.abc import Iterator

from ..fleet import DEPLOYMENTS, PODS
from ..process import Command, Process, timed, weighed
from ..rig import Rig
from ..table import Row, at_most, figure, mebibytes, megabytes, number, ratio_at_most, seconds

RUNS = 21
WEIGHINGS = 5
# The audit log shows a watch as it arrives. This lets the server set it up and the client fall idle.
SETTLE_SECONDS = 0.25


def size(rig: Rig) -> Iterator[Row]:
    """The binary's size"""
    ours = figure(megabytes, [rig.readygate_path.stat().st_size])
    yield Row(
        "Binary", ours, figure(megabytes, [rig.kubectl_path.stat().st_size], "kubectl: {}"), at_most(megabytes, 4.5e6)
    )


def start(rig: Rig) -> Iterator[Row]:
    """Start to exit and peak memory, for one Deployment that has long been ready"""
    fleet = rig.fleet(DEPLOYMENTS, 1, ready=True)
    fleet.give_pods("Deployment")
    arguments = ["rollout", "status", *fleet.by_name(0)]
    gate, kubectl = rig.readygate(arguments), rig.kubectl(arguments)
    # Once unmeasured, to fill the page cache and kubectl's own.
    timed(gate)
    timed(kubectl)
    # In turns, so that a drift in the machine's speed falls on both alike.
    ours, theirs = zip(*((timed(gate).seconds, timed(kubectl).seconds) for _ in range(RUNS)))
    title, beside = "One ready Deployment", "kubectl rollout status: {}"
    yield Row(
        f"{title}: start to exit ({RUNS})",
        figure(seconds, ours),
        figure(seconds, theirs, beside),
        ratio_at_most(1 / 10),
    )
    yield Row(
        f"{title}: memory ({WEIGHINGS})",
        figure(mebibytes, (weighed(gate).peak_bytes for _ in range(WEIGHINGS))),
        figure(mebibytes, (weighed(kubectl).peak_bytes for _ in range(WEIGHINGS)), beside),
        ratio_at_most(1 / 12),
    )


def reaction(rig: Rig) -> Iterator[Row]:
    """From a status write to the exit"""
    fleet = rig.fleet(PODS, 1, ready=False)

    def react(command: Command) -> tuple[float, float]:
        fleet.set_one(0, ready=False)
        seen = rig.requests()
        with Process(command) as process:
            seen.await_watches(1)
            time.sleep(SETTLE_SECONDS)
            process.expect_waiting()
            sent_at = time.perf_counter()
            fleet.set_one(0, ready=True)
            returned_at = time.perf_counter()
            ended_at = process.finish().ended_at
        return ended_at - returned_at, ended_at - sent_at

    gate, kubectl = rig.readygate(fleet.by_selector), rig.kubectl_wait(fleet.by_selector)
    ours, theirs = zip(*((react(gate), react(kubectl)) for _ in range(RUNS)))
    # An exit that comes before the write returns counts as none at all in the first row, hence the second.
    for column, (moment, goal) in enumerate([("returning", at_most(seconds, 0.005)), ("being sent", None)]):
        yield Row(
            f"From the status write {moment} to exit ({RUNS})",
            figure(seconds, (times[column] for times in ours)),
            figure(seconds, (times[column] for times in theirs), "kubectl: {}"),
            goal,
        )


def requests(rig: Rig) -> Iterator[Row]:
    """Requests for one ready target, from the audit log"""
    pod, deployment = rig.fleet(PODS, 1, ready=True), rig.fleet(DEPLOYMENTS, 1, ready=True)

    def count(command: Command) -> int:
        seen = rig.requests()
        timed(command)
        # A request sent just before the exit may not have been logged yet.
        time.sleep(SETTLE_SECONDS)
        return seen.count()

    for what, target, condition, goal in [
        ("one ready Deployment by name", deployment.by_name(0), "condition=Available", 2),
        ("one ready Pod by selector", pod.by_selector, "condition=Ready", 1),
    ]:
        yield Row(
            f"Requests for {what} (3)",
            figure(number, (count(rig.readygate(target)) for _ in range(3))),
            figure(number, (count(rig.kubectl_wait(target, condition, cached=False)) for _ in range(3)), "kubectl: {}"),
            at_most(number, goal),
        )
    in_a_pod = rig.readygate(deployment.by_selector, POD_NAME="gate", POD_NAMESPACE=deployment.namespace)
    yield Row(
        "Requests for a selector that could match the gate's own Pod or its owner (3)",
        figure(number, (count(in_a_pod) for _ in range(3))),
    )
