#!/usr/bin/env python3
"""The help, the manual and the man page say what the command does."""

import os
import re
import subprocess
from pathlib import Path

from command import COMMAND, CommandTest
from flame_tap import main, needs

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "command.md").read_text()
MAN_PAGE = (DOCS / "flame-profiler.1").read_text().replace("\\-", "-")

# These need a program to record, and have tests of their own.
RECORDING = "record", "run", "recover"


class Manual(CommandTest):
    def run_shell(self, line):
        return subprocess.run(
            ["sh", "-c", line],
            cwd=self.directory,
            env={**os.environ, "PATH": f"{COMMAND.parent}:{os.environ['PATH']}", "TZ": "UTC"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def get_helps(self):
        commands = re.findall(r"^  ([a-z]+)  ", self.text("--help"), re.M)
        self.assertIn("report", commands)
        return {command: self.text(command, "--help") for command in commands}

    @needs("dot")
    def test_the_manual_shows_real_output(self):
        examples = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", MANUAL, re.M)
        self.assertGreater(len(examples), 5)
        for line, expected in examples:
            with self.subTest(line):
                result = self.run_shell(line)
                self.assertEqual(result.stdout, expected)
                self.assertEqual(result.returncode, int("FAIL" in expected))

    @needs("dot")
    def test_the_examples_of_the_help_and_the_man_page_work(self):
        for command, text in {**self.get_helps(), "man": MAN_PAGE.replace("\\(aq", "'")}.items():
            examples = re.findall(
                r"^ *(flame-profiler (\w+) .*)", re.split("(?i)examples?\\b", text)[1], re.M
            )
            self.assertTrue(examples, command)
            for line in (line for line, name in examples if name not in RECORDING):
                with self.subTest(line):
                    result = self.run_shell(line)
                    self.assertEqual(result.returncode, int("FAIL" in result.stdout), result.stdout)

    def test_every_option_is_documented(self):
        for command, text in self.get_helps().items():
            self.assertIn(f".SS {command}", MAN_PAGE)
            for option in re.findall(r"^  (?:-\w, )?(--[a-z-]+)", text, re.M):
                with self.subTest(command=command, option=option):
                    self.assertIn(option, MAN_PAGE)
                    if command not in RECORDING:
                        self.assertIn(option, MANUAL)

    def test_the_help_lists_the_formats_that_there_are(self):
        refusal = self.run_command("convert", "-", "-o", "-", "--to", "?", status=2).stderr.decode()
        names = re.findall(r"\w+", refusal[refusal.index("flame, ") :])
        self.assertIn("text", names)
        for name in names:
            self.assertRegex(self.text("help", "convert"), rf"\b{name}\b")

    def test_version(self):
        self.assertRegex(self.text("--version"), r"\Aflame-profiler \d+\.\d+\.\d+\n\Z")

    @needs("groff")
    def test_the_man_page_is_well_formed(self):
        result = self.run_shell(f"groff -man -Tutf8 -ww -z '{DOCS}/flame-profiler.1'")
        self.assertEqual((result.returncode, result.stdout), (0, ""))


main()
