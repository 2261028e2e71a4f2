"""One gate with a long list of targets."""

import time
from collections.abc import Iterator

from .. import chart, distance
from ..fleet import CLAIMS, CONFIG_MAPS, DEPLOYMENTS, PODS, STATEFUL_SETS, Fleet
from ..process import Command, Process, Run, weighed
from ..rig import Rig
from ..table import Goal, Row, at_most, figure, mebibytes, number, seconds
from .scaling import CPU_TIME, MEMORY, TIME, growth

FEW, MANY = 50, 500
RUNS = 3
ROUND_TRIP = 0.2


def targets(rig: Rig) -> Iterator[Row]:
    """50 against 500 targets, named or sharing a read"""
    fleet = rig.fleet(DEPLOYMENTS, MANY, ready=True)
    named = [fleet.by_name(index) for index in range(MANY)]
    # Each asks something else of the same objects, so that none can be dropped as a repeat.
    sharing = [[*fleet.by_selector, f"--min-objects={index + 1}"] for index in range(MANY)]
    yield from _already_ready(rig, f"{MANY} ready targets by name", named, None)
    one_by_one = _command(rig, named, **rig.readygate_env(only_names=fleet.names))
    yield from _time_and_requests(rig, f"{MANY} ready targets by name, under resourceNames", one_by_one, None, None)
    yield from _already_ready(
        rig, f"{MANY} ready targets sharing one read of {MANY} objects", sharing, at_most(number, 2)
    )

    title = f"{MANY} targets with a watch each, under resourceNames"
    runs = {count: [_wait_for_first(rig, fleet, named[:count])] for count in (FEW, MANY)}
    yield from growth(title, runs, CPU_TIME, MEMORY)
    yield Row(f"{title}: memory (1)", figure(mebibytes, [runs[MANY][0].peak_bytes]), None, chart.memory_limit())


def far(rig: Rig) -> Iterator[Row]:
    """500 names of five kinds, at a round trip of 200 ms"""
    kinds = [PODS, DEPLOYMENTS, STATEFUL_SETS, CLAIMS, CONFIG_MAPS]
    fleets = [rig.fleet(kind, MANY // len(kinds), ready=True) for kind in kinds]
    named = [fleet.by_name(index) for fleet in fleets for index in range(len(fleet.names))]
    title = f"{MANY} ready names of five kinds, {ROUND_TRIP * 1000:.0f} ms away"
    with distance.relay(rig.server, ROUND_TRIP) as relay:
        shared = _command(rig, named, **rig.readygate_env(relay.port))
        yield from _time_and_requests(rig, title, shared, at_most(seconds, 2), at_most(number, 25))
        one_by_one = _command(rig, named, **rig.readygate_env(relay.port, fleets[0].names))
        yield from _time_and_requests(rig, f"{title}, under resourceNames", one_by_one, None, None)


def _time_and_requests(
    rig: Rig, title: str, command: Command, time_goal: Goal | None, requests_goal: Goal | None
) -> Iterator[Row]:
    runs, requests = [], []
    for _ in range(RUNS):
        seen = rig.requests()
        runs.append(weighed(command))
        time.sleep(1)
        requests.append(seen.count())
    yield Row(f"{title}: time ({RUNS})", figure(seconds, (run.seconds for run in runs)), None, time_goal)
    yield Row(f"{title}: requests ({RUNS})", figure(number, requests), None, requests_goal)
    yield Row(
        f"{title}: memory ({RUNS})", figure(mebibytes, (run.peak_bytes for run in runs)), None, chart.memory_limit()
    )


def _command(rig: Rig, short_forms: list[list[str]], **env: str) -> Command:
    return rig.readygate([], WAIT_FOR="\n".join(" ".join(words) for words in short_forms), **env)


def _already_ready(rig: Rig, title: str, short_forms: list[list[str]], requests_goal: Goal | None) -> Iterator[Row]:
    runs: dict[int, list[Run]] = {FEW: [], MANY: []}
    requests: dict[int, list[float]] = {FEW: [], MANY: []}
    for count in [FEW, MANY] * RUNS:
        seen = rig.requests()
        runs[count].append(weighed(_command(rig, short_forms[:count])))
        # The server is still tearing down that run's connections.
        time.sleep(0.25)
        requests[count].append(seen.count())
    yield from growth(title, runs, TIME, CPU_TIME, MEMORY)
    beside = figure(number, requests[FEW], f"{{}} for {FEW}")
    yield Row(f"{title}: requests ({RUNS})", figure(number, requests[MANY]), beside, requests_goal)


def _wait_for_first(rig: Rig, fleet: Fleet, short_forms: list[list[str]]) -> Run:
    fleet.set_one(0, ready=False)
    command = _command(rig, short_forms, **rig.readygate_env(only_names=fleet.names))
    seen = rig.requests()
    with Process(command, weighed=True) as process:
        seen.await_watches(len(short_forms))
        # Past the second for which a view stays fresh, so that the peak includes confirming them all.
        time.sleep(2)
        process.expect_waiting()
        fleet.set_one(0, ready=True)
        return process.finish()
