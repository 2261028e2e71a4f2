"""The Helm library's default memory limit, read from the library so that the two cannot drift apart."""

import re
from pathlib import Path

from . import BenchError
from .table import MIB, Goal, at_most, mebibytes

TEMPLATE = Path(__file__).resolve().parents[2] / "chart-snippets/readygate/templates/_container.tpl"


def memory_limit() -> Goal:
    limit = re.search(r'"limits" \(dict [^)]*"memory" "(\d+)Mi"', TEMPLATE.read_text())
    if not limit:
        raise BenchError(f"found no memory limit in {TEMPLATE}")
    return at_most(mebibytes, int(limit[1]) * MIB, "{}, the chart's limit")
