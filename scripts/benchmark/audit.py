"""The API server's own record of what the measured programs asked of it."""

import json
import time
from collections import Counter
from pathlib import Path

from . import BenchError

PATIENCE_SECONDS = 90


class Requests:
    """Counts the service account's requests from the moment it is made. The server logs each before it answers."""

    def __init__(self, log: Path) -> None:
        self._log = log
        self._offset = log.stat().st_size if log.exists() else 0
        self._verbs: Counter[str] = Counter()

    def _catch_up(self) -> Counter[str]:
        with self._log.open("rb") as log:
            log.seek(self._offset)
            for line in log:
                # The server is still writing it, and reading on would give the rest as another line.
                if not line.endswith(b"\n"):
                    break
                self._offset += len(line)
                self._verbs[json.loads(line)["verb"]] += 1
        return self._verbs

    def count(self, verb: str | None = None) -> int:
        return self._catch_up()[verb] if verb else sum(self._catch_up().values())

    def await_watches(self, count: int) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (seen := self._catch_up()["watch"]) < count:
            if time.monotonic() > deadline:
                raise BenchError(f"only {seen} of {count} watches began within {PATIENCE_SECONDS} s")
            time.sleep(0.02)
