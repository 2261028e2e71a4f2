"""The hardware and the versions that the figures belong to."""

import os
import platform
import re
import subprocess
from pathlib import Path

from .rig import Rig


def describe(rig: Rig, load_before: float) -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else 'an unnamed processor'}"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / (1 << 30)
    versions = [
        _version("readygate", str(rig.readygate_path), "--version"),
        _version("kubectl", str(rig.kubectl_path), "version", "--client"),
        _version("kube-apiserver", "kube-apiserver", "--version"),
        _version("etcd", "etcd", "--version"),
    ]
    return (
        f"- Machine: {processor}, {memory:.0f} GiB, Linux {platform.release()} on {platform.machine()}; "
        f"load average {load_before:.1f} at the start.\n"
        f"- Versions: {', '.join(versions)}; all on this machine, over loopback.\n"
        "- A figure is the median of the runs that its row counts in brackets. Memory is the peak resident set."
    )


def _version(name: str, *command: str) -> str:
    found = re.search(r"\d+\.\d+\.\d+", subprocess.run(command, capture_output=True, text=True, check=False).stdout)
    return f"{name} {found[0] if found else 'of unknown version'}"
