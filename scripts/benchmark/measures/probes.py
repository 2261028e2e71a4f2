"""One probe, beside the server's own tool for the job."""

import os
import socket
import time
from collections.abc import Iterator

from ..process import Command, Process, timed
from ..rig import Rig
from ..table import Row, figure, ratio_at_most, seconds

RUNS = 41
# PostgreSQL refuses to run as root.
AS_ANOTHER_USER = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []


def postgres(rig: Rig) -> Iterator[Row]:
    """One PostgreSQL probe, beside pg_isready"""
    data, env = str(rig.folder / "postgres"), {"PATH": os.environ["PATH"]}
    (rig.folder / "password").write_text("unused")
    options = ["--no-sync", "--username=postgres", "--auth=scram-sha-256", f"--pwfile={rig.folder / 'password'}"]
    timed(Command([*AS_ANOTHER_USER, "initdb", *options, data], env))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    url = f"postgres://postgres@127.0.0.1:{port}"
    with Process(Command([*AS_ANOTHER_USER, "postgres", "-D", data, "-p", port, "-k", data], env)):
        gate, theirs = rig.readygate([url]), Command(["pg_isready", "-d", url], env)
        timed(gate)
        time.sleep(1)
        ours, beside = zip(*((timed(gate).seconds, timed(theirs).seconds) for _ in range(RUNS)))
    title = f"One PostgreSQL probe: start to exit ({RUNS})"
    yield Row(title, figure(seconds, ours), figure(seconds, beside, "pg_isready: {}"), ratio_at_most(1))
