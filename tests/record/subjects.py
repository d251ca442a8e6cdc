"""Runs the scenes of subject.c, and reads what they recorded."""

import collections
import os
import pathlib
import subprocess
import time
import unittest

from flame_tap import make_directory, make_runtime_directory

BUILD = pathlib.Path(os.environ["G_TEST_BUILDDIR"]) / "record"
WITHOUT_PERF = BUILD.parent / "support" / "without-perf"
MS = 1_000_000
CUT, OPEN, DIED, SPIN, AWAKE = 1, 2, 4, 16, 32

Event = collections.namedtuple("Event", "name pid start duration cpu flags")
Sample = collections.namedtuple("Sample", "name weight state outer")
KINDS = {
    "process": collections.namedtuple("Process", "problem pid"),
    "thread": collections.namedtuple("Thread", "name pid n_dropped tid"),
    "tally": collections.namedtuple("Tally", "name pid calls total cpu"),
    "scope": Event,
    "stall": Event,
    "sample": Sample,
    "total": Sample,
    "sampling": collections.namedtuple("Sampling", "name rate count missed flags"),
}


class Profile:
    def __init__(self, text):
        things = collections.defaultdict(list)
        for kind, name, *numbers in (line.split("\t") for line in text.splitlines()):
            things[kind].append(KINDS[kind](name, *map(int, numbers)))
        self.processes, self.threads = things["process"], things["thread"]
        self.tallies, self.scopes, self.stalls = things["tally"], things["scope"], things["stall"]
        self.samples, self.totals = things["sample"], things["total"]
        (self.sampling,) = things["sampling"]

    def names(self):
        return sorted(scope.name for scope in self.scopes)

    def scope(self, name):
        (scope,) = (scope for scope in self.scopes if scope.name == name)
        return scope

    def calls(self, name):
        return sum(tally.calls for tally in self.tallies if tally.name == name)


class SubjectTest(unittest.TestCase):
    def setUp(self):
        self.folder, self.runtime = make_directory(self), make_runtime_directory(self)

    def enter(self, context):
        self.addCleanup(context.__exit__, None, None, None)
        return context.__enter__()

    def environment(self, mode="1", output="out.flame", **settings):
        settings = {
            "FLAME_PROFILER": mode,
            "XDG_RUNTIME_DIR": str(self.runtime),
            "output": output,
            **settings,
        }
        return {
            **{name: value for name, value in os.environ.items() if not name.startswith("FLAME_")},
            **{
                name if name.isupper() else f"FLAME_PROFILER_{name.upper()}": value
                for name, value in settings.items()
                if value is not None
            },
        }

    def start(self, *arguments, program=(BUILD / "subject",), **settings):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self.enter(
            subprocess.Popen(
                [*program, *arguments],
                cwd=self.folder,
                env=self.environment(**settings),
                text=True,
                errors="replace",
                **pipes,
            )
        )
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0, n_messages=0):
        """Gives its output, and keeps what the profiler said in self.messages."""
        output, self.messages = process.communicate("\n", timeout=120)
        self.assertEqual(process.returncode, status, self.messages)
        self.assertEqual(self.messages.count("flame-profiler: "), n_messages, self.messages)
        return output

    def play(self, *arguments, status=0, n_messages=0, **settings):
        return self.finish(self.start(*arguments, **settings), status, n_messages)

    def read(self, file_or_pid="out.flame"):
        return Profile(self.play(str(file_or_pid), program=[BUILD / "dump"], mode="0"))

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)
        return result
