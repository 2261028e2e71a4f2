"""Runs one program and takes its time, its CPU time and its peak memory."""

import os
import shlex
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from . import BenchError


@dataclass(frozen=True)
class Command:
    argv: list[str]
    env: dict[str, str]


@dataclass(frozen=True)
class Run:
    code: int
    started_at: float
    ended_at: float
    cpu_seconds: float
    peak_bytes: int
    """0 unless the program was weighed."""
    log: str

    @property
    def seconds(self) -> float:
        return self.ended_at - self.started_at


class Process:
    """A running program. Leaving its `with` block kills whatever is left of it.

    A child's ru_maxrss starts at its parent's size, and Python is larger than the gate. So a program that is to be
    `weighed` runs under GNU time, which is smaller. That adds about a millisecond, so short runs are timed without it.
    """

    def __init__(self, command: Command, weighed: bool = False) -> None:
        self._name = shlex.join(command.argv)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed by __exit__
        self._peak = tempfile.NamedTemporaryFile() if weighed else None  # noqa: SIM115
        scales = ["time", "--quiet", "--format=%M", f"--output={self._peak.name}"] if self._peak else []
        self._started_at = time.perf_counter()
        self._child = subprocess.Popen(
            scales + command.argv,
            env=command.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=self._log,
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._child.returncode is None:
            os.killpg(self._child.pid, signal.SIGKILL)
            self._child.wait()
        self._log.close()
        if self._peak:
            self._peak.close()

    def has_ended(self) -> bool:
        return os.waitid(os.P_PID, self._child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None

    def log_so_far(self) -> str:
        return os.pread(self._log.fileno(), 1 << 20, 0).decode(errors="replace")

    def expect_waiting(self) -> None:
        if self.has_ended():
            raise BenchError(f"{self._name} ended before it had cause to:\n{self.finish(None).log[-1000:]}")

    def finish(self, expected_code: int | None = 0) -> Run:
        _, status, usage = os.wait4(self._child.pid, 0)
        ended_at = time.perf_counter()
        code = self._child.returncode = os.waitstatus_to_exitcode(status)
        self._log.seek(0)
        log = self._log.read().decode(errors="replace")
        if expected_code not in (None, code):
            raise BenchError(f"{self._name} exited with {code}, not {expected_code}:\n{log[-1000:]}")
        peak_bytes = int(self._peak.read()) * 1024 if self._peak else 0
        return Run(code, self._started_at, ended_at, usage.ru_utime + usage.ru_stime, peak_bytes, log)


def kill_strays() -> None:
    """An interrupt can fall between a program's start and its `with` block."""
    for children in Path("/proc/self/task").glob("*/children"):
        for child in children.read_text().split():
            with suppress(ProcessLookupError):
                os.killpg(int(child), signal.SIGKILL)


def timed(command: Command) -> Run:
    with Process(command) as process:
        return process.finish()


def weighed(command: Command, expected_code: int | None = 0) -> Run:
    with Process(command, weighed=True) as process:
        return process.finish(expected_code)


def weighed_within(seconds: int, command: Command) -> tuple[Run, bool]:
    """Stops the program after `seconds`. Also returns whether it came to that."""
    bound = ["timeout", "--foreground", "--signal=KILL", str(seconds)]
    run = weighed(Command(bound + command.argv, command.env), None)
    was_stopped = run.code != 0 and run.seconds >= seconds
    if run.code != 0 and not was_stopped:
        raise BenchError(f"{shlex.join(command.argv)} exited with {run.code}:\n{run.log[-1000:]}")
    return run, was_stopped
