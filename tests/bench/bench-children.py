#!/usr/bin/env python3
"""What `record` adds to each small child of a shell script, beside `perf record`.

    bench-children.py COMMAND
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

N_CHILDREN = 500
N_TURNS = 7


def measure(prefix: list[str], shell: str, n_children: int, folder: str) -> tuple[float, float]:
    """The CPU time of all processes, and the time on the clock."""
    script = f"for i in $(seq {n_children}); do /bin/true; done"
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run([*prefix, shell, "-c", script], cwd=folder, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.monotonic() - start


def measure_child(prefix: list[str], shell: str, folder: str) -> list[float]:
    """Without what is paid only once, in microseconds."""
    many, few = (measure(prefix, shell, n + 50, folder) for n in (N_CHILDREN, 0))
    return [(a - b) / N_CHILDREN * 1e6 for a, b in zip(many, few)]


def main(command: str) -> None:
    ways = {"alone": [], "record": [command, "record", "--"]}
    if shutil.which("perf"):
        ways["perf"] = "perf record -F 1000 --call-graph dwarf -e cpu-clock:u --".split()

    print(f"{'a child':<16}{'CPU time':>12}{'clock':>12}")
    with tempfile.TemporaryDirectory() as folder:
        for shell in "dash", "bash":
            turns = [
                [measure_child(prefix, shell, folder) for prefix in ways.values()]
                for _ in range(N_TURNS)
            ]
            for name, figures in zip(ways, zip(*turns)):
                cpu, clock = map(statistics.median, zip(*figures))
                print(f"{shell:<8}{name:<8}{cpu:>9.0f} µs{clock:>9.0f} µs", flush=True)


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
