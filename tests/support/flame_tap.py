"""Runs a script's unittest cases, and reports them in TAP."""

import shutil
import sys
import tempfile
import unittest
from pathlib import Path


def needs(*programs):
    missing = [program for program in programs if shutil.which(program) is None]
    return unittest.skipIf(missing, f"{' and '.join(missing)} not installed")


def make_directory(test, parent=None):
    directory = tempfile.TemporaryDirectory(dir=parent)
    test.addCleanup(directory.cleanup)
    return Path(directory.name)


def make_runtime_directory(test):
    """In memory, as a desktop's is. A capture on a disk makes its writers wait for the disk."""
    return make_directory(test, "/dev/shm")


class TapResult(unittest.TestResult):
    """A line for each test, however many of its subtests fail."""

    def __init__(self):
        super().__init__()
        self.n_reported = 0

    def report(self, name, directive=""):
        problems = self.errors + self.failures
        self.n_reported += 1
        print(f"{'not ok' if problems else 'ok'} {self.n_reported} {name}{directive}", flush=True)
        for test, trace in problems:
            print(test, trace, sep="\n", file=sys.stderr)
        self.errors, self.failures, self.skipped = [], [], []

    def stopTest(self, test):
        directive = f" # SKIP {self.skipped[0][1]}" if self.skipped else ""
        self.report(test.id().removeprefix("__main__."), directive)


def main():
    result = TapResult()
    unittest.defaultTestLoader.loadTestsFromModule(sys.modules["__main__"]).run(result)
    if result.errors:
        result.report("set-up")
    print(f"1..{result.n_reported}")
