"""Builds the programs beside this file in many ways, and records them."""

import shutil
import subprocess
import unittest
from pathlib import Path

from recording import COMMAND, IS_SANITIZED, RecordingTest

SOURCES = Path(__file__).parent / "programs"


def ask_for_glib(*options):
    return subprocess.check_output(["pkg-config", *options, "gio-2.0"], text=True).split()


GLIB_DIRECTORY = ask_for_glib("--variable=libdir")[0]
GLIB = [*ask_for_glib("--cflags", "--libs"), f"-Wl,-rpath,{GLIB_DIRECTORY}"]
SANITIZERS = ["-fsanitize=address"] if IS_SANITIZED else []

unsanitized = unittest.skipIf(IS_SANITIZED, "cannot have GCC's sanitizer")


def find_line(source, text):
    lines = (SOURCES / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


class BuildingTest(RecordingTest):
    def build(self, source, *flags, output="app", compiler="gcc"):
        if not (self.directory / source).exists():
            shutil.copy(SOURCES / source, self.directory)
        common = ["-g", "-O2", "-Wl,--build-id", f"-I{SOURCES}", *SANITIZERS]
        self.execute(compiler, *common, *flags, source, "-o", output, *GLIB)

    def shell(self, script):
        return self.execute("sh", "-ec", script).stdout

    def symbolize(self, *options, **keywords):
        return self.execute(COMMAND, "symbolize", self.profile, *options, **keywords).stderr

    def culprit(self):
        """The path to the cause of the longest stall."""
        return self.stall_paths()[0]

    def stall_list(self):
        return self.execute(COMMAND, "stalls", self.profile).stdout

    def assert_fully_named(self):
        """For inlined.c."""
        self.assertEqual(self.culprit(), ["on_resize", "wrap_lines"])
        line = find_line("inlined.c", "wrap_lines (void)")
        self.assertIn(f"inlined.c:{line}]", self.stall_list())

    def assert_only_addresses(self):
        self.assertRegex(" ".join(self.culprit()), r"\A(app\+0x[0-9a-f]+ ?)+\Z")
