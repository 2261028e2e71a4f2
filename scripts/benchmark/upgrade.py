"""Runs inside scripts/cluster/with-node. Prints how long after the new Pod was Ready each tool exited, as JSON."""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .process import Command, Process

TEMPLATE = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, version: "{{ .Values.version }}"}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: localhost/busybox:test
          readinessProbe: {exec: {command: ["true"]}, initialDelaySeconds: 3, periodSeconds: 1}
"""


def _command(*argv: str) -> Command:
    return Command(list(argv), dict(os.environ))


def _exit_time(command: Command) -> float:
    with Process(command) as process:
        return process.finish().ended_at


def _ready_time(version: int) -> float:
    states = "--output=jsonpath={.status.conditions[?(@.type=='Ready')].status}{'\\n'}"
    argv = ["kubectl", "get", "pods", "--watch", f"--selector=version={version}", states]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as watch:
        assert watch.stdout
        while watch.stdout.readline().strip() != "True":
            pass
        ready_at = time.perf_counter()
        watch.kill()
    return ready_at


def _upgrade(helm: list[str], version: int) -> list[float]:
    with ThreadPoolExecutor(4) as pool:
        ready = pool.submit(_ready_time, version)
        by_helm = pool.submit(_exit_time, _command(*helm, f"--set=version={version}"))
        applied = f"--for=jsonpath={{.spec.template.metadata.labels.version}}={version}"
        _exit_time(_command("kubectl", "wait", "deployment/web", applied))
        ours = pool.submit(_exit_time, _command(os.environ["READYGATE_BIN"], "deployment/web"))
        by_kubectl = pool.submit(_exit_time, _command("kubectl", "rollout", "status", "deployment/web"))
        return [tool.result() - ready.result() for tool in (ours, by_kubectl, by_helm)]


def main(runs: int, output: Path) -> None:
    with tempfile.TemporaryDirectory() as chart:
        Path(chart, "Chart.yaml").write_text("{apiVersion: v2, name: web, version: 1.0.0}")
        Path(chart, "templates").mkdir()
        Path(chart, "templates/web.yaml").write_text(TEMPLATE)
        helm = ["helm4", "upgrade", "--install", "web", chart, "--wait=watcher"]
        _exit_time(_command(*helm, "--set=version=0"))
        output.write_text(json.dumps([_upgrade(helm, version + 1) for version in range(runs)]))


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
