#!/usr/bin/env python3
"""`report` on a trace of a million scopes, beside Node.js's bare JSON.parse of the same file.

Each is a whole process, start-up included. The runs are interleaved, and the best of each counts.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

N_SCOPES = 1_000_000
N_ROUNDS = 5
MAX_DEPTH = 8
PARSE = "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))"


def generate_edges():
    """(phase, function, start, now), in the order of time: a program with 40 functions."""
    rand = random.Random(1)
    stack = []
    now = n_begun = 0
    while n_begun < N_SCOPES or stack:
        now += rand.randrange(1, 300)
        if n_begun < N_SCOPES and len(stack) < MAX_DEPTH and (not stack or rand.random() < 0.5):
            function = ((stack[-1][0] if stack else 0) * 7 + rand.randrange(3)) % 40
            stack.append((function, now))
            n_begun += 1
            yield "B", function, now, now
        else:
            function, start = stack.pop()
            yield "E", function, start, now


def complete_events():
    """As a tracer writes them: each when it ends, so after its children."""
    for phase, function, start, end in generate_edges():
        if phase == "E":
            times = f'"ts":{start},"dur":{end - start}'
            yield f'{{"name":"function_{function}","ph":"X",{times},"pid":1,"tid":1}}'


def paired_events():
    for phase, function, _, now in generate_edges():
        yield f'{{"name":"function_{function}","ph":"{phase}","ts":{now},"pid":1,"tid":1}}'


def write_trace(path, events):
    with open(path, "w", encoding="utf-8") as file:
        file.write('{"traceEvents":[\n' + next(events))
        file.writelines(",\n" + event for event in events)
        file.write("\n]}\n")


def measure(command):
    """Wall time and CPU time in milliseconds, and the peak of resident memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{command} failed")
    return 1e3 * wall, 1e3 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss * 1024 / 1e6


def compare(title, trace, flame, command, loader):
    node = shutil.which("node")
    commands = {"Node.js JSON.parse": [node, "-e", PARSE, trace]} if node else {}
    commands["report"] = [command, "report", trace]
    commands["load as .flame"] = [loader, flame]
    commands["report as .flame"] = [command, "report", flame]

    rounds = [[measure(each) for each in commands.values()] for _ in range(N_ROUNDS)]
    bests = [[min(column) for column in zip(*runs)] for runs in zip(*rounds)]

    print(f"\n{title}, {trace.stat().st_size / 1e6:.0f} MB; ratios are to the first row")
    print(f"{'':20}{'wall ms':>16}{'CPU ms':>16}{'peak MB':>16}")
    for name, best in zip(commands, bests):
        cells = (f"{value:9.0f} {value / first:6.3f}" for value, first in zip(best, bests[0]))
        print(f"{name:20}{''.join(cells)}", flush=True)
    if not node:
        print(f"{'Node.js JSON.parse':20}  missing")


def main():
    command, loader = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        trace, flame = Path(folder, "a.trace.json"), Path(folder, "a.flame")

        write_trace(trace, complete_events())
        subprocess.run([command, "convert", trace, "-o", flame], check=True)
        compare("X events, children first", trace, flame, command, loader)

        subprocess.run([command, "convert", flame, "-o", trace], check=True)
        compare("X events, parents first (our export)", trace, flame, command, loader)

        write_trace(trace, paired_events())
        compare("B and E events", trace, flame, command, loader)


if __name__ == "__main__":
    main()
