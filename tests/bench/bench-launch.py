#!/usr/bin/env python3
"""What linking the probe adds to a launch while the profiler is off.

    bench-launch.py PLAIN-PROGRAM LINKED-PROGRAM PROBE
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MAX_RATIO = 1.25


def measure(program: str, folder: str) -> tuple[int, int]:
    """The instructions that it executes, and the shared objects that it loads."""
    env = {"PATH": os.environ["PATH"], "LD_LIBRARY_PATH": folder}
    command = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null", program]
    log = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stderr
    objects = subprocess.check_output(["ldd", program], env=env, text=True)
    return int(re.findall(r"Collected : (\d+)", log)[0]), len(objects.splitlines())


def main(plain: str, linked: str, probe: str) -> int:
    # Both programs search the same one folder, as they would if the probe were installed.
    with tempfile.TemporaryDirectory() as folder:
        stripped = Path(folder, Path(probe).name)
        subprocess.run(["strip", "-o", stripped, probe], check=True)
        size = stripped.stat().st_size
        (before, n_before), (after, n_after) = measure(plain, folder), measure(linked, folder)

    print(f"instructions    {before:,} alone, {after:,} linked: {after / before:.2f} times")
    print(f"shared objects  {n_before} alone, {n_after} linked")
    print(f"the probe       {size / 1024:.0f} KiB, stripped")
    return after > before * MAX_RATIO or n_after != n_before + 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
