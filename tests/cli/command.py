"""Runs the real command. Each test takes the paths of write-sample, write-examples and it."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from samples import SCRATCH

WRITE_EXAMPLES, COMMAND = (Path(argument).absolute() for argument in sys.argv[2:4])
MS = 1_000_000


class CommandTest(unittest.TestCase):
    """Runs in a directory of its own, which has the files of write-examples."""

    maxDiff = None

    def setUp(self):
        self.directory = Path(tempfile.mkdtemp(dir=SCRATCH.name))
        subprocess.run([WRITE_EXAMPLES], cwd=self.directory, check=True)

    def run_command(self, *arguments, status=0, env=None, **options):
        result = subprocess.run(
            [COMMAND, *arguments],
            cwd=self.directory,
            env={**os.environ, "LC_ALL": "C", "TZ": "UTC", **(env or {})},
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def text(self, *arguments, **options):
        return self.run_command(*arguments, **options).stdout.decode()

    def json(self, *arguments, **options):
        return json.loads(self.text(*arguments, "--json", **options))

    def names(self, *arguments, **options):
        return [scope["name"] for scope in self.json(*arguments, **options)["scopes"]]

    def assert_refused(self, arguments, *words, **options):
        """Status 2, no output, and one line that has all of the words."""
        result = self.run_command(*arguments, status=2, **options)
        self.assertFalse(result.stdout)
        self.assertRegex(result.stderr.decode(), r"\Aflame-profiler: [^\n]+\n\Z")
        for word in words:
            self.assertIn(word, result.stderr.decode())

    def files(self):
        return {path.name: path.read_bytes() for path in self.directory.iterdir()}
