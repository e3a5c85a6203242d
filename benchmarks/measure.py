"""Time whole commands."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
PEERS = Path(__file__).with_name("peers")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float  # Peak of the largest single process.
    cpu_seconds: float | None = None  # Of the command and the workers that it waited for.


# A child starts with its parent's peak memory on record, so a small process of its own starts and measures it.
LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), sum(usage[:2]))
sys.exit(bool(status))
"""


def timed(*command):
    return Timing(*map(float, subprocess.check_output([sys.executable, "-c", LAUNCHER, *map(str, command)]).split()))


def ours(warehouse, *arguments):
    return timed(sys.executable, "-m", "biowarehouse", "-w", warehouse, *arguments)


def report(what, mine, peer, more=""):
    both = "; peer ".join(f"{side.seconds:.1f} s, {side.megabytes:.0f} MB" for side in (mine, peer))
    print(f"{what}: {both}; {peer.seconds / mine.seconds:.1f} times as fast{more}", flush=True)
