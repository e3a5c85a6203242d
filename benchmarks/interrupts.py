"""How soon Ctrl-C stops each kind of work: python -m benchmarks.interrupts WAREHOUSE

WAREHOUSE is the one named `shared` that benchmarks.survey leaves. Each command is interrupted at a seeded moment.
"""

import os
import random
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil

from benchmarks.measure import DATA

TRAITS = "train --view species_texts --model"
COMMANDS = (
    f"-w {{scratch}}/new ingest {DATA}/pmc {DATA}/pubmed",
    "sql 'SELECT count(DISTINCT md5(a.text || b.text)) FROM passages AS a, passages AS b'",
    "sql 'FROM tokens' --output {scratch}/tokens.csv",
    "train --view all_corpus",
    "train --view all_corpus --model glove",
    "train --view specific_corpus --set loss=hierarchical",
    "train --view specific_corpus --model elmo",
    "train --view all_corpus --model dictionary",
    "train --view all_corpus --model taxon-finder",
    f"{TRAITS} phenotype",
    f"{TRAITS} pooled --set embedding=micro --set classifier=rbf-svm",
    f"{TRAITS} lstm --set embedding=micro",
    "train --view craft_train --model tagger --set annotations=GO_BP",
    "train --view craft_train --model rnn-tagger --set annotations=GO_BP",
    "study pooling --quick",
)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def interrupt(warehouse, arguments, after):
    command = [sys.executable, "-m", "biowarehouse", "-w", warehouse, *arguments]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    process = psutil.Popen(command, start_new_session=True, **quiet)
    time.sleep(after)
    family, started = [process, *process.children(recursive=True)], time.perf_counter()
    os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
    while any(map(is_alive, family)):
        time.sleep(0.01)
    seconds, said = time.perf_counter() - started, process.communicate()[1].strip().splitlines()
    return f"{seconds:.2f} s for {len(family)} processes to end; status {process.returncode}; {said[-1:]}"


if __name__ == "__main__":
    moments = random.Random(1)
    with TemporaryDirectory() as scratch:
        for line in COMMANDS:
            outcome = interrupt(sys.argv[1], shlex.split(line.format(scratch=scratch)), moments.uniform(1.5, 5))
            print(f"{outcome}: {line}", flush=True)
