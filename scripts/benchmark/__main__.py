"""Runs the chosen measures against the control plane in READYGATE_TEST_CLUSTER."""

import os
import signal
import sys
import time
from http.client import HTTPException
from pathlib import Path

from . import BenchError, machine, process, table
from .measures import MEASURES
from .rig import Rig


def usage() -> str:
    lines = (f"  {name:10}{measure.__doc__}" for name, measure in MEASURES.items())
    return "\n".join(["usage: scripts/bench [MEASURE...]", "", *lines])


def run(chosen: list[str]) -> int:
    load_before = os.getloadavg()[0]
    rig = Rig(Path(os.environ["READYGATE_TEST_CLUSTER"]), Path(os.environ["READYGATE_BIN"]))
    rows: list[table.Row] = []
    failures: list[str] = []
    for name in chosen:
        started = time.monotonic()
        try:
            rows += MEASURES[name](rig)
        except (BenchError, HTTPException, OSError) as error:
            failures.append(name)
            print(f"bench: {name}: {error}", file=sys.stderr)
        except KeyboardInterrupt:
            process.kill_strays()
            failures += chosen[chosen.index(name) :]
            break
        print(f"bench: {name} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    print(machine.describe(rig, load_before), table.render(rows), sep="\n\n")
    if failures:
        print(f"\nNot measured in full: {', '.join(failures)}.")
    return 1 if failures else 0


def main(arguments: list[str]) -> int:
    only_check = arguments[:1] == ["--check"]
    names = arguments[1:] if only_check else arguments
    if not set(names) <= MEASURES.keys():
        print(usage(), file=sys.stderr)
        return 1
    if only_check:
        return 0
    # As an exception, a signal unwinds through the blocks that stop our children.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return run([name for name in MEASURES if name in names or not names])
    except KeyboardInterrupt:
        return 1


sys.exit(main(sys.argv[1:]))
