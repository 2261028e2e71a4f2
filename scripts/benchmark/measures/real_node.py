"""An upgrade on a real kubelet, which takes root."""

import json
import os
import sys
from collections.abc import Iterator

from ..process import Command, timed
from ..rig import Rig
from ..table import Row, figure, ratio_at_most, seconds

RUNS = 11


def upgrade(rig: Rig) -> Iterator[Row]:
    """A good upgrade with probes on a real node, from the Pod's Ready to the exit"""
    output = rig.folder / "upgrade.json"
    inside = [sys.executable, "-m", "benchmark.upgrade", str(RUNS), str(output)]
    timed(Command(["scripts/cluster/with-node", *inside], dict(os.environ)))
    ours, *others = zip(*json.loads(output.read_text()))
    for tool, theirs in zip(["kubectl rollout status", "helm --wait"], others):
        title = f"A good upgrade, from the Pod's Ready to exit ({RUNS})"
        yield Row(title, figure(seconds, ours), figure(seconds, theirs, f"{tool}: {{}}"), ratio_at_most(1))
