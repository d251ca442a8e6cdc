#!/usr/bin/env python3
"""Python and JavaScript read as in their sources. FLAME_TEST_PYTHONS may name further interpreters,
separated by colons; they need no PyGObject."""

import os
import subprocess
import sys
from pathlib import Path

from building import SOURCES, BuildingTest, find_line, unsanitized
from flame_tap import main, needs
from recording import COMMAND

WITHOUT_PERF = Path(sys.argv[6]).absolute()
SYSTEM_PYTHON = "/usr/bin/python3"
PYTHONS = [SYSTEM_PYTHON, *filter(None, os.environ.get("FLAME_TEST_PYTHONS", "").split(":"))]


class ScriptTest(BuildingTest):
    def assert_culprit(self, *innermost):
        ends = [tuple(path[-len(innermost):]) for path in self.stall_paths()]
        self.assertIn(innermost, ends)

    def assert_scopes(self, source, beginnings):
        scopes = {scope["name"]: scope for scope in self.ask("report")["scopes"]}
        for name, text in beginnings.items():
            self.assertIn(name, list(scopes))
            location = scopes[name]["file"], scopes[name]["line"]
            self.assertEqual(location, (str(SOURCES / source), find_line(source, text)))

    def assert_behaves_as_alone(self, *command):
        alone = self.execute(*command)
        recorded = self.record(*command)
        self.assertEqual(recorded.stdout, alone.stdout)
        self.assertIn(alone.stderr, recorded.stderr)

    def stacks(self):
        command = COMMAND, "convert", self.profile, "-o", "-", "--to=folded", "--show=samples"
        return self.execute(*command).stdout


@unsanitized
@needs(SYSTEM_PYTHON)
class Python(ScriptTest):
    def record_steps(self, python, *steps, wrapper=()):
        self.execute(*wrapper, COMMAND, "record", "--", python, SOURCES / "ledger.py", *steps)

    def check_stalls(self, python, wrapper=()):
        steps = "Ledger()", "wait_for_bank()", "check_pattern()", "prüfe_合计()", "nest(800)"
        self.record_steps(python, *steps, wrapper=wrapper)
        self.assert_culprit("on_timeout", "<module>", "Ledger.__init__", "Ledger.add_up")
        self.assert_culprit("on_timeout", "<module>", "wait_for_bank")
        self.assert_culprit("check_pattern")
        self.assert_culprit("nest", "nest", "wait_for_bank")
        self.assertIn(f"ledger.py:{find_line('ledger.py', 'def add_up')}]", self.stall_list())

        stacks = self.stacks()
        self.assertRegex(stacks, r"<module>;g_main_loop_run;.*;on_timeout;<module>;prüfe_合计;g_strs")
        self.assertRegex(stacks, r"(?m)^\(stack too deep\)(;nest){199};wait_for_bank;\w*sleep")
        self.assertNotRegex(stacks, r"on_timeout;.*(_PyEval_|python3\.\d+\+0x)")

    def test_a_stall_names_its_function(self):
        for python in PYTHONS:
            with self.subTest(python=python):
                self.check_stalls(python)

    def test_under_a_seccomp_filter(self):
        self.check_stalls(SYSTEM_PYTHON, [WITHOUT_PERF])

    def test_a_worker_has_its_frames_too(self):
        self.record_steps(SYSTEM_PYTHON, "join_worker()")
        self.assert_culprit("join_worker")
        self.assertIn("Thread.run;hold;Ledger.__init__;Ledger.add_up", self.stacks())

    def test_threads_forks_and_the_exit_do_no_harm(self):
        for python in PYTHONS:
            with self.subTest(python=python):
                self.record_steps(python, "churn()")
                self.assertIn("churn.<locals>.dive", self.stacks())

    def test_an_unknown_version_is_not_guessed_at(self):
        self.build("future.c", "-rdynamic")
        self.record("./app")
        self.assertIn("version of Python or GJS", self.stall_list())
        self.assertEqual(self.culprit(), ["evaluate"])

    def test_callbacks_of_pygobject(self):
        if subprocess.run([SYSTEM_PYTHON, "-c", "import gi"]).returncode != 0:
            self.skipTest("needs PyGObject")

        self.assert_behaves_as_alone(SYSTEM_PYTHON, SOURCES / "editor.py")
        self.assert_scopes(
            "editor.py",
            {
                "Window.on_idle": "def on_idle",
                "Window.on_timeout": "def on_timeout",
                "Window.on_loaded": "def on_loaded",
                "[SLOT] Window.on_saved": "def on_saved",
                "[SLOT] Window.on_fail": "def on_fail",
                "[SLOT] Window.__init__.<locals>.<lambda>": "lambda",
            },
        )
        self.assertIn(
            "Window.on_timeout > [SIG] __main__+Document::saved > [SLOT] Window.on_saved",
            self.paths(),
        )
        self.assert_culprit("[SLOT] Window.on_saved", "Window.write_backup")
        self.assertIn("Window.write_backup (calling g_usleep)", self.stall_list())


@unsanitized
@needs("gjs")
class JavaScript(ScriptTest):
    def test_stalls_and_callbacks(self):
        self.assert_behaves_as_alone("gjs", SOURCES / "player.js")
        self.assertIn("onPlay;mélange", self.stacks())
        self.assert_culprit("mélange")
        self.assert_culprit("onTimeout", "seek", "waitForDisk")
        self.assertIn(f"player.js:{find_line('player.js', 'usleep')}]", self.stall_list())

        # The engine answers only after the regular expression, and then in another function.
        self.assertIn("onTimeout (calling (JavaScript engine))", self.stall_list())
        self.assertNotIn("showPosition", [path[-1] for path in self.stall_paths()])

        if " 1.74." in self.execute("gjs", "--version").stdout:
            beginnings = {"onTimeout": "onTimeout() {", "[SLOT] onPlay": "onPlay() {"}
            self.assert_scopes("player.js", beginnings)
            self.assertIn("onTimeout > [SIG] GSimpleAction::activate > [SLOT] onPlay", self.paths())


main()
