#!/usr/bin/env python3
"""`report` on a million samples in each of the sampled formats, beside the tool that they come
from, and on a tenth of them.

Each is a whole process, start-up included. The runs are interleaved, and the best CPU time counts.
"""

import gzip
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

N_SAMPLES = 1_000_000
N_ROUNDS = 3
N_FUNCTIONS = 400
N_STACKS = 5000
PARSE = "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))"
SPIN = "import time\nwhile time.process_time() < 11: sum(range(1000))"

Stack = tuple[int, ...]
Command = list[str | Path]


def make_stacks() -> list[Stack]:
    """A call tree, about nine deep on average; each stack comes after its caller's."""
    rand = random.Random(1)
    stacks: list[Stack] = [(1,)]
    while len(stacks) < N_STACKS:
        stacks.append(rand.choice(stacks) + (rand.randrange(1, N_FUNCTIONS + 1),))
    return list(dict.fromkeys(stacks))


STACKS = make_stacks()


def pick(count: int) -> list[int]:
    return random.Random(2).choices(range(len(STACKS)), k=count)


def write_perf(path: Path, count: int) -> None:
    chains = [
        "".join(f"\t{16 * n:16x} function_{n}+0x13 (/usr/bin/app)\n" for n in reversed(stack))
        for stack in STACKS
    ]
    with open(path, "w", encoding="utf-8") as file:
        for i, stack in enumerate(pick(count)):
            file.write(f"app  12 {100 + i / 1000:.6f}:    1000000 cpu-clock: \n{chains[stack]}\n")


def write_cpuprofile(path: Path, count: int) -> None:
    children: dict[Stack, list[int]] = {stack: [] for stack in [(), *STACKS]}
    for i, stack in enumerate(STACKS):
        children[stack[:-1]].append(i + 1)
    names = ["(root)"] + [f"function_{stack[-1]}" for stack in STACKS]
    nodes = [
        {"id": i, "callFrame": {"functionName": name, "url": "a.js"}, "children": below}
        for i, (name, below) in enumerate(zip(names, children.values()))
    ]
    lists = {"samples": [i + 1 for i in pick(count)], "timeDeltas": [1000] * count}
    profile = {"nodes": nodes, "startTime": 0, "endTime": 1000 * count, **lists}
    path.write_text(json.dumps(profile, separators=(",", ":")), encoding="utf-8")


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + varint(value // 128)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(8 * number) + varint(value)
    return varint(8 * number + 2) + varint(len(value)) + value


def pack_sample(stack: Stack) -> bytes:
    return field(2, field(1, b"".join(map(varint, reversed(stack)))) + field(2, 1_000_000))


def write_packed(path: Path, samples: list[bytes], n_functions: int) -> None:
    parts = [field(1, field(1, 1) + field(2, 2)), *samples]
    parts += [field(6, text) for text in (b"", b"cpu", b"nanoseconds")]
    for n in range(1, n_functions + 1):
        parts.append(field(6, b"function_%d" % n) + field(5, field(1, n) + field(2, n + 2)))
        parts.append(field(4, field(1, n) + field(4, field(1, n))))
    path.write_bytes(gzip.compress(b"".join(parts), 1))


def write_pprof(path: Path, count: int) -> None:
    samples = [pack_sample(stack) for stack in STACKS]
    write_packed(path, [samples[i] for i in pick(count)], N_FUNCTIONS)


def write_many_names(path: Path, count: int) -> None:
    """Each sample is in a function of its own."""
    samples = [pack_sample((1, 2 + i % N_FUNCTIONS, i + 1)) for i in range(count)]
    write_packed(path, samples, count)


def measure(command: Command) -> float:
    """CPU time in milliseconds."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{command} failed")
    return 1e3 * (usage.ru_utime + usage.ru_stime)


def compare(title: str, commands: dict[str, Command]) -> None:
    commands = {name: each for name, each in commands.items() if shutil.which(each[0])}
    rounds = [[measure(each) for each in commands.values()] for _ in range(N_ROUNDS)]
    bests = [min(runs) for runs in zip(*rounds)]

    print(f"\n{title}, with a load of {os.getloadavg()[0]:.1f}")
    print(f"{'':32}{'CPU ms':>8}{'first row / this':>18}")
    for name, cpu in zip(commands, bests):
        print(f"{name:32}{cpu:8.0f}{bests[0] / cpu:18.2f}", flush=True)


def compare_with_perf(command: str, data: Path, text: Path) -> None:
    """perf cannot read its own text, so here each reads its form of one recording."""
    record: Command = ["perf", "record", "-qN", "-g", "-ecpu-clock", "-c10000", "-o", data]
    if not shutil.which("perf") or subprocess.run([*record, sys.executable, "-c", SPIN]).returncode:
        print("\nperf cannot record here")
        return
    with open(text, "wb") as file:
        subprocess.run(["perf", "script", "-i", data], stdout=file, check=True)
    with open(text, "rb") as lines:
        count = sum(b"cpu-clock" in line for line in lines)
    peer: Command = ["perf", "report", "-i", data, "--stdio", "--no-children", "-gnone"]
    compare(f"A recording of {count} samples", {"report": [command, "report", text], "perf": peer})


def main() -> None:
    command, *formats = sys.argv[1:]
    sysprof = os.getenv("SYSPROF", "")
    with tempfile.TemporaryDirectory() as folder:
        large, small, text = (Path(folder, name) for name in ("large", "small", "text"))

        def write_sysprof(path: Path, count: int) -> None:
            write_perf(text, count)
            subprocess.run([command, "convert", text, "--to", "sysprof", "-o", path], check=True)

        cases: dict[str, tuple[Callable[[Path, int], None], dict[str, Command]]] = {
            "perf": (write_perf, {}),
            "cpuprofile": (write_cpuprofile, {"JSON.parse": ["node", "-e", PARSE, large]}),
            "pprof": (write_pprof, {"go tool pprof -top": ["go", "tool", "pprof", "-top", large]}),
            "pprof, many names": (write_many_names, {}),
            "sysprof": (
                write_sysprof,
                {f"Sysprof's {job}": [sysprof, job, large] for job in ("graph", "walk")},
            ),
        }
        for name, (write, peers) in cases.items():
            if name.split(",")[0] not in formats:
                continue
            write(large, N_SAMPLES)
            write(small, N_SAMPLES // 10)
            ours: dict[str, Command] = {
                "report": [command, "report", large],
                "report on a tenth": [command, "report", small],
            }
            compare(f"{name}, {large.stat().st_size / 1e6:.0f} MB", ours | peers)

        if "perf" in formats:
            compare_with_perf(command, large, text)


if __name__ == "__main__":
    main()
