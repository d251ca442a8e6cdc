#!/usr/bin/env python3
"""What a scope costs, beside the floor and beside other profilers.

Usage: bench-scope.py BENCH-SCOPE

Each contender is a process of its own, and they take turns at short batches, so that the machine's
moods fall on all alike. Tracy runs only in an empty network namespace, since it listens and
broadcasts; put the folder of its libTracyClient.so in LD_LIBRARY_PATH.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile

N_ROUNDS = 40
N_STEPS = 100_000
PROGRAM = os.path.abspath(sys.argv[1])


class Contender:
    def __init__(self, title, case, *wrapper, **settings):
        environment = {
            k: v for k, v in os.environ.items() if not k.startswith(("FLAME_", "MALLOC_"))
        }
        environment.update(
            {f"FLAME_PROFILER_{k.upper()}".removesuffix("_MODE"): v for k, v in settings.items()}
        )
        self.title, self.times, self.worst, self.process, self.greeting = title, [], [], None, []
        if all(shutil.which(program) for program in wrapper[:1]):
            self.process = subprocess.Popen(
                [*wrapper, PROGRAM, case],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=environment,
            )
            self.greeting = self.process.stdout.readline().split()

    def send(self, command, n_steps):
        print(command, n_steps, file=self.process.stdin, flush=True)

    def receive(self):
        return [float(word) for word in self.process.stdout.readline().split()]

    def ask(self, command, n_steps):
        self.send(command, n_steps)
        return self.receive()

    def close(self):
        if self.process:
            self.process.communicate()


def row(*cells):
    print(f"{cells[0]:<58}" + "".join(f"{cell:>11}" for cell in cells[1:]))


def compare_contenders():
    keep_all = {"mode": "record", "min_duration": "0"}
    floor = Contender("floor: two counter reads", "floor")
    wrapped = Contender("kept, the ring has wrapped", "scope", **keep_all)
    tracy = Contender("Tracy, C API", "tracy", "unshare", "--map-root-user", "--net")
    tracy.title += (
        ", queued with no viewer" if "recording" in tracy.greeting else ", on demand, not recording"
    )
    dropped = Contender("dropped and counted", "scope", mode="record")
    contenders = [
        Contender("no macro", "empty"),
        Contender("off", "scope"),
        Contender("available, not recording", "scope", mode="1"),
        floor,
        dropped,
        wrapped,
        Contender("kept, on fresh pages", "scope", buffer="1G", **keep_all),
        Contender("dynamic name, dropped", "dynamic", mode="record"),
        Contender("with CPU time, dropped", "scope", mode="record", cpu_time="1"),
        Contender("Sysprof, a mark written to a file", "sysprof"),
        Contender(
            "uftrace -t 1ms, a function, dropped and not counted",
            "traced",
            "uftrace",
            "record",
            "-t1ms",
            "--no-libcall",
            "--no-event",
        ),
        tracy,
    ]
    present = [contender for contender in contenders if contender.greeting]

    wrapped.ask("time", 5_000_000)
    for _ in range(N_ROUNDS):
        for contender in present:
            contender.times += contender.ask("time", N_STEPS)
            contender.worst.append(contender.ask("worst", N_STEPS))

    row("a scope", "ns", "× floor", "p99.99 µs", "max µs", "worst µs")
    for contender in contenders:
        if contender in present:
            ratio = statistics.median(a / b for a, b in zip(contender.times, floor.times))
            tails, maxima = zip(*contender.worst)
            figures = (
                statistics.median(contender.times),
                ratio,
                statistics.median(tails) / 1e3,
                statistics.median(maxima) / 1e3,
                max(maxima) / 1e3,
            )
            row(contender.title, *(f"{figure:.2f}" for figure in figures))
        else:
            row(contender.title.split(",")[0], "missing")
        contender.close()
    row(
        "the process's first scope, which sets all up, µs",
        f"{float(dropped.greeting[0]) / 1e3:.0f}",
    )


def compare_parallel():
    row("kept, two at once: the slower against one alone", "threads", "processes")
    for title, case in ("floor", "floor"), ("us", "scope"):
        first = Contender(title, case, mode="record", min_duration="0")
        session = [entry.path for entry in os.scandir(os.environ["XDG_RUNTIME_DIR"])]
        second = Contender(title, case, mode="record", min_duration="0", session=session[0])
        threads, processes = [], []
        first.ask("time", 5_000_000)
        second.ask("time", 5_000_000)
        for _ in range(N_ROUNDS):
            (alone,) = first.ask("time", 10 * N_STEPS)
            threads.append(first.ask("threads", 10 * N_STEPS)[0] / alone)
            first.send("time", 10 * N_STEPS)
            processes.append(max(second.ask("time", 10 * N_STEPS) + first.receive()) / alone)
        row(title, f"{statistics.median(threads):.2f} ×", f"{statistics.median(processes):.2f} ×")
        second.close()
        first.close()


def measure_handling():
    contender = Contender("", "scope", mode="record", min_duration="0")
    runs = [
        [contender.ask("handle", n_scopes) for _ in range(5)] for n_scopes in (100_000, 1_000_000)
    ]
    contender.close()

    row("a recording of this many scopes, ms", "100,000", "1,000,000")
    titles = (
        "collect",
        "collect again, after 1,000 more",
        "save .flame",
        "load .flame",
        "save Trace Event JSON",
        "load Trace Event JSON",
    )
    for i, title in enumerate(titles):
        row(title, *(f"{statistics.median(laps[i] for laps in run) / 1e6:.2f}" for run in runs))


# Every contender writes to memory, where a recording is kept.
with tempfile.TemporaryDirectory(dir="/dev/shm") as files, tempfile.TemporaryDirectory(
    dir="/dev/shm"
) as runtime:
    os.chdir(files)
    os.environ["XDG_RUNTIME_DIR"] = runtime
    for part in compare_contenders, compare_parallel, measure_handling:
        part()
        print()
