"""Runs programs under the real command. Each test takes the command's path, the directory of the
programs, "symbols" if functions can be named, and the version of GLib."""

import json
import os
import subprocess
import sys
import threading
import unittest
from collections import Counter
from pathlib import Path

from flame_tap import make_directory, make_runtime_directory

COMMAND, PROGRAMS = (Path(argument).absolute() for argument in sys.argv[1:3])
SUBJECT = PROGRAMS / "subject"
MODULE = COMMAND.parent.parent / "preload" / "libflame-preload.so"
GLIB_MINOR_VERSION = sys.argv[4].split(".")[1]
TIMEOUT = 120
MS = 1_000_000

needs_symbols = unittest.skipUnless(sys.argv[3] == "symbols", "built without libdw")

# A library that was built with AddressSanitizer can only go into a program that was.
IS_SANITIZED = b"__asan_init" in COMMAND.read_bytes()


class RecordingTest(unittest.TestCase):
    """Runs in a directory of its own, with a run-time directory of its own."""

    maxDiff = None

    def setUp(self):
        self.directory, self.runtime = make_directory(self), make_runtime_directory(self)
        self.profile = self.directory / "profile.flame"

    def start(self, *command, env=None, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = subprocess.Popen(
            command,
            cwd=self.directory,
            env={**os.environ, "XDG_RUNTIME_DIR": str(self.runtime), **(env or {})},
            encoding="utf-8",
            **{**pipes, **options},
        )

        # So that a test which waits for a line fails, and does not hang.
        watchdog = threading.Timer(TIMEOUT, process.terminate)
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0, text=None):
        output, errors = process.communicate(text, timeout=TIMEOUT)
        self.assertEqual(process.returncode, status, errors)
        return subprocess.CompletedProcess(process.args, status, output, errors)

    def execute(self, *command, status=0, **options):
        return self.finish(self.start(*command, **options), status)

    def record(self, *command, **options):
        return self.execute(COMMAND, "record", "--min-duration=0", "--", *command, **options)

    def ask(self, question):
        return json.loads(self.execute(COMMAND, question, self.profile, "--json").stdout)

    def calls(self):
        return {scope["name"]: scope["calls"] for scope in self.ask("report")["scopes"]}

    def stall_paths(self):
        return [stall["path"] for stall in self.ask("stalls")["stalls"]]

    def trace(self):
        text = self.execute(COMMAND, "convert", self.profile, "-o", "-", "--to", "trace").stdout
        return json.loads(text)["traceEvents"]

    def paths(self):
        """How often each stack of scopes ran, as "outer > inner"."""
        text = self.execute(
            COMMAND, "convert", self.profile, "-o", "-", "--to", "speedscope"
        ).stdout
        document = json.loads(text)
        counts = Counter()
        for thread in document["profiles"]:
            stack = []
            for event in thread.get("events", []):
                if event["type"] == "O":
                    stack.append(document["shared"]["frames"][event["frame"]]["name"])
                    counts[" > ".join(stack)] += 1
                else:
                    stack.pop()
        return dict(counts)

    def leftovers(self):
        return [path for path in self.runtime.rglob("*") if path.is_file()]
