"""What a user has: a copy of the project, an empty folder, and none of this build's settings."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import Future
from pathlib import Path

from pages import ROOT, apply_readme_diff, read_example

PROGRAMS = Path(__file__).resolve().parent / "programs"
WITH_DISPLAY = ROOT / "tests/support/with-display"
SCRATCH = tempfile.TemporaryDirectory(prefix="flame-")
HOME = Path(SCRATCH.name)

ENVIRONMENT = {
    **{name: os.environ[name] for name in ("PATH", "TMPDIR") if name in os.environ},
    "HOME": str(HOME),
    "LC_ALL": "C.UTF-8",
    "CCACHE_DIR": os.environ.get("CCACHE_DIR", str(Path.home() / ".cache/ccache")),
    "CCACHE_BASEDIR": str(HOME),
}
AVAILABLE = {"FLAME_PROFILER": "1", "G_DEBUG": "fatal-warnings"}
RECORDING = {**AVAILABLE, "FLAME_PROFILER_OUTPUT": "out.flame"}

# The quickest build.
PLAIN = ["--buildtype=plain", "--werror"]


def once(function):
    """Like functools.cache, but a build that has failed is not tried again for every test."""
    outcome = Future()

    def get_outcome():
        if not outcome.done():
            try:
                outcome.set_result(function())
            except Exception as error:
                outcome.set_exception(error)
        return outcome.result()

    return get_outcome


def run(*command, cwd=HOME, env=None, status=0):
    """Returns what the command printed, on both streams."""
    result = subprocess.run(
        command,
        cwd=cwd,
        env={**ENVIRONMENT, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if status is not None and result.returncode != status:
        raise AssertionError(f"{command} ended with {result.returncode}:\n{result.stdout}")
    return result.stdout


def succeeds(*command):
    found = shutil.which(command[0]) is not None
    return found and subprocess.run(command, env=ENVIRONMENT, capture_output=True).returncode == 0


def needs_packages(*names):
    found = succeeds("pkg-config", *names)
    return unittest.skipUnless(found, f"{' or '.join(names)} not installed")


# The first python3 on the path may be pyenv's, which does not see the system's modules.
PYTHON = next(
    (path for path in (sys.executable, "/usr/bin/python3") if succeeds(path, "-c", "import gi")),
    None,
)


def list_needed(binary):
    return set(re.findall(r"NEEDED +(\S+?)\.so", run("objdump", "-p", binary)))


@once
def make_repository():
    """A Git repository of the source as it is now, committed or not."""

    def find_builds(directory, names):
        return [
            name
            for name in names
            if name in (".git", "_build-ci") or Path(directory, name, "meson-private").exists()
        ]

    repository = HOME / "flame-profiler"
    shutil.copytree(ROOT, repository, ignore=find_builds, symlinks=True)
    run("git", "init", cwd=repository)
    run("git", "add", ".", cwd=repository)
    run("git", "-c", "user.name=Test", "-c", "user.email=", "commit", "-m", "All", cwd=repository)
    return repository


@once
def build_window_closer():
    flags = run("pkg-config", "--cflags", "--libs", "gtk4").split()
    run("cc", "-shared", "-fPIC", PROGRAMS / "close-windows.c", "-o", "close-windows.so", *flags)
    return HOME / "close-windows.so"


def make_readme_app(directory):
    shutil.copytree(PROGRAMS / "plain-app", directory, dirs_exist_ok=True)
    apply_readme_diff(directory)


class UserTest(unittest.TestCase):
    """Runs in an empty folder."""

    maxDiff = None
    environment = {}
    command = "flame-profiler"

    def setUp(self):
        self.directory = Path(tempfile.mkdtemp(dir=HOME))

    def shell(self, *command, env=None, **options):
        return run(*command, cwd=self.directory, env={**self.environment, **(env or {})}, **options)

    def write_example(self, name):
        (self.directory / name).write_text(read_example(name))

    def compile(self, source, *flags, compiler="cc", packages=("flame-profiler-1",)):
        flags += (*self.shell("pkg-config", "--cflags", "--libs", *packages).split(),)
        self.shell(compiler, "-Wall", "-Werror", source, "-o", "program", *flags)

    def show_windows(self, *command, env):
        """Runs a GTK program until its windows have appeared, and returns the number of panels."""
        preload = f"LD_PRELOAD={build_window_closer()}"
        output = self.shell(WITH_DISPLAY, "env", preload, *command, env=env)
        return output.splitlines().count("a panel is shown")

    def count_calls(self, profile="out.flame"):
        report = json.loads(self.shell(self.command, "report", "--json", profile))
        return {scope["name"]: scope["calls"] for scope in report["scopes"]}

    def read_stacks(self, profile="out.flame"):
        lines = self.shell(self.command, "convert", profile, "--to", "folded", "-o", "-")
        return {line.rsplit(" ", 1)[0] for line in lines.splitlines()}

    def assert_readme_app_works(self, program):
        self.assertEqual(self.show_windows(program, env={}), 0)
        self.assertEqual(self.show_windows(program, env=RECORDING), 1)
        self.assertEqual(self.count_calls()["on_activate"], 1)
