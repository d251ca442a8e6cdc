#!/usr/bin/env python3
"""What `record` costs a Python program, with its frames sampled and its callbacks named.

    bench-python.py COMMAND WITHOUT-PERF

The figure is the CPU time of all its threads, the profiler's included. The contenders take turns.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

COMMAND, WITHOUT_PERF = (str(Path(path).absolute()) for path in sys.argv[1:])
PROGRAM = ["/usr/bin/python3", Path(__file__).absolute().with_name("bench-python-work.py")]
N_TURNS = 15
TARGET = 0.10
RECORD = [COMMAND, "record", "--"]
CONTENDERS = {"alone": [], "recorded": RECORD, "under seccomp": [WITHOUT_PERF, *RECORD]}

# The last shows what a callback itself costs, and is no program that anyone runs.
WORKLOADS = {"recursive": TARGET, "handlers": TARGET, "empty": None}


def run(contender, workload):
    with tempfile.TemporaryDirectory() as folder:
        command = [*CONTENDERS[contender], *PROGRAM, workload]
        return float(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)


def main():
    is_met = True
    for workload, target in WORKLOADS.items():
        turns = [{title: run(title, workload) for title in CONTENDERS} for _ in range(N_TURNS)]
        row = f"{workload:<10} {statistics.median(turn['alone'] for turn in turns):.2f} s alone"
        for title in list(CONTENDERS)[1:]:
            added = statistics.median(turn[title] / turn["alone"] - 1 for turn in turns)
            is_over = target is not None and added > target
            row += f"   {title} {added:+6.1%}" + (f" (over {target:.0%})" if is_over else "")
            is_met &= not is_over
        print(row, flush=True)
    return 0 if is_met else 1


sys.exit(main())
