#!/usr/bin/env python3
"""record, run and recover."""

import fcntl
import os
import pty
import re
import shutil
import signal
import sys
import termios

from flame_tap import main, make_directory
from recording import COMMAND, MODULE, PROGRAMS, SUBJECT, RecordingTest, needs_symbols

LINKED = PROGRAMS / "linked"
LABEL = "[SIG] Subject::notify::label"

# Prints each signal that it gets, until SIGTERM.
LISTENER = """
import signal
awaited = {signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGTERM}
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print("ready", flush=True)
while (received := signal.sigwait(awaited)) != signal.SIGTERM:
    print(received.name, flush=True)
"""


def take_terminal():
    os.setsid()
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class CommandTest(RecordingTest):
    def start_hung(self, *arguments, **options):
        """Returns the command, and the id of the program that is stuck under it."""
        process = self.start(COMMAND, *arguments, SUBJECT, "hang", **options)
        return process, int(process.stdout.readline())

    def open_terminal(self):
        """Returns the keyboard's side, and the options that start a command on the other."""
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        return keyboard, {"stdin": terminal, "preexec_fn": take_terminal}

    def assert_stuck_in_handler(self):
        self.assertEqual(self.stall_paths()[0][1], LABEL)
        self.assertEqual(self.calls()[LABEL], 1)


class Record(CommandTest):
    @needs_symbols
    def test_ends_with_the_file_and_the_summary(self):
        result = self.execute(COMMAND, "record", SUBJECT, "blocking")
        self.assertRegex(
            result.stderr,
            r"\Aflame-profiler: The profile is in “profile.flame”\n"
            r"Start-up .*\n\d finding.*:\n( .*\n)*"
            r"  1 stall: .* waiting.* on_label_block ← Subject::notify::label ← on_timeout .*\n"
            r"( .*\n)*\Z",
        )
        self.assertEqual(self.leftovers(), [])

    def test_the_name_of_the_file_picks_the_format(self):
        self.execute(COMMAND, "record", "-o", "a b.folded", SUBJECT, "blocking")
        self.assertIn(LABEL, (self.directory / "a b.folded").read_text())

    def test_options_reach_the_program(self):
        options = "--min-duration", "5 us", "--buffer", "1M", "--cpu-time", "--stall", "8ms"
        lines = self.execute(COMMAND, "record", *options, "env").stdout.splitlines()
        for setting in "MIN_DURATION=5 us", "BUFFER=1M", "CPU_TIME=1", "STALL=8ms":
            self.assertIn("FLAME_PROFILER_" + setting, lines)

    def test_what_cannot_work_is_refused_before_the_program_starts(self):
        for option, value in (
            ("-o", "missing/profile.flame"),
            ("-o", "profile.unknown"),
            ("--buffer", "lots"),
            ("--min-duration", "short"),
            ("--stall", "long"),
            ("--delay", "-1s"),
            ("--duration", "0"),
        ):
            with self.subTest(value):
                result = self.execute(COMMAND, "record", option, value, "touch", "ran", status=2)
                self.assertIn(value, result.stderr)
                self.assertEqual(list(self.directory.iterdir()), [])

    def test_says_why_nothing_was_recorded_and_spares_the_old_file(self):
        self.profile.write_text("old")
        self.assertIn("Nothing was recorded", self.record("sh", "-c", "exit 3", status=3).stderr)
        self.assertEqual(self.profile.read_text(), "old")

    def test_nothing_is_recorded_within_the_delay(self):
        result = self.execute(COMMAND, "record", "--delay", "1000s", SUBJECT, "reentry")
        self.assertIn("ended within the delay", result.stderr)
        self.assertFalse(self.profile.exists())

    def test_the_recording_begins_after_the_delay(self):
        script = 'sleep 0.5; "$0" reentry'
        self.execute(COMMAND, "record", "--delay", "20ms", "sh", "-c", script, SUBJECT)
        self.assertEqual(self.calls()["[SIG] Subject::poked"], 4)

    def test_the_program_runs_on_after_the_duration(self):
        process, pid = self.start_hung("record", "--duration", "2s")
        while "The profile is in" not in (line := process.stderr.readline()):
            self.assertTrue(line)
        saved = self.profile.read_bytes()
        os.kill(pid, signal.SIGKILL)
        self.finish(process, 128 + signal.SIGKILL)
        self.assertEqual(self.profile.read_bytes(), saved)
        self.assert_stuck_in_handler()

    def test_finds_a_program_behind_a_shell(self):
        self.record("sh", "-c", '"$0" reentry; exit 4', SUBJECT, status=4)
        self.assertEqual(self.calls()["[SIG] Subject::poked"], 4)

    def test_an_output_in_the_environment_does_no_harm(self):
        other = self.directory / "other.flame"
        other.write_text("old")
        self.record(LINKED, env={"FLAME_PROFILER": "1", "FLAME_PROFILER_OUTPUT": str(other)})
        self.assertEqual((self.calls()["parse"], other.read_text()), (3, "old"))

    def test_records_once_inside_another_run(self):
        self.execute(COMMAND, "run", COMMAND, "record", SUBJECT, "reentry")
        self.assertEqual(self.calls()["[SIG] Subject::poked"], 4)


class Deaths(CommandTest):
    def test_a_crash_is_saved(self):
        for kind, number in ("segfault", signal.SIGSEGV), ("abort", signal.SIGABRT):
            with self.subTest(kind):
                self.profile.unlink(missing_ok=True)
                self.record(SUBJECT, "crash", env={"CRASH": kind}, status=128 + number)
                self.assertEqual(self.calls()[LABEL], 1)
                self.assertEqual(self.leftovers(), [])

    def test_a_frozen_program_that_is_killed_shows_where_it_was(self):
        process, pid = self.start_hung("record")
        os.kill(pid, signal.SIGKILL)
        self.assertIn("notify::label", self.finish(process, 128 + signal.SIGKILL).stderr)
        self.assert_stuck_in_handler()

    def test_ctrl_c_is_saved(self):
        keyboard, options = self.open_terminal()
        process, _ = self.start_hung("record", **options)
        os.write(keyboard, b"\x03")
        self.finish(process, 128 + signal.SIGINT)
        self.assert_stuck_in_handler()

    def test_a_failed_save_can_be_made_up_for(self):
        (self.directory / "gone").mkdir()
        process, _ = self.start_hung("record", "-o", "gone/profile.flame")
        (self.directory / "gone").rmdir()
        advice = re.search(
            r"“flame-profiler (recover \d+) -o FILE”", self.finish(process, 2).stderr
        )
        self.execute(COMMAND, *advice[1].split(), "-o", self.profile)
        self.assert_stuck_in_handler()


class Passing(CommandTest):
    def test_the_status(self):
        for name in "record", "run":
            self.execute(COMMAND, name, "sh", "-c", "exit 42", status=42)
            self.execute(COMMAND, name, "sh", "-c", "kill -TERM $$", status=128 + signal.SIGTERM)
            self.assertIn("absent", self.execute(COMMAND, name, "./absent", status=127).stderr)
            self.execute(COMMAND, name, self.directory, status=126)
        self.assertEqual(self.leftovers(), [])

    def test_input_and_other_descriptors(self):
        with open(self.directory / "log", "w") as log:
            script = f"cat; echo logged >/dev/fd/{log.fileno()}"
            process = self.start(COMMAND, "run", "sh", "-c", script, pass_fds=[log.fileno()])
        self.assertEqual(self.finish(process, text="typed").stdout, "typed")
        self.assertEqual((self.directory / "log").read_text(), "logged\n")

    def test_ignored_and_blocked_signals(self):
        def change_signals():
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

        probe = "grep", "^Sig[BI]", "/proc/self/status"
        self.assertEqual(
            self.execute(COMMAND, "record", *probe, preexec_fn=change_signals).stdout,
            self.execute(*probe, preexec_fn=change_signals).stdout,
        )

    def test_each_signal_arrives_once(self):
        keyboard, options = self.open_terminal()
        process = self.start(COMMAND, "run", sys.executable, "-c", LISTENER, **options)
        self.assertEqual(process.stdout.readline(), "ready\n")

        # While the command is stopped, an echo of the key cannot merge with the key's own signal.
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        os.write(keyboard, b"\x03")
        self.assertEqual(process.stdout.readline(), "SIGINT\n")
        process.send_signal(signal.SIGCONT)

        for sent in signal.SIGUSR1, signal.SIGHUP, signal.SIGINT:
            process.send_signal(sent)
            self.assertEqual(process.stdout.readline(), sent.name + "\n")
        process.terminate()
        self.assertEqual(self.finish(process).stdout, "")

    def test_what_the_user_preloads(self):
        env = {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"}
        result = self.execute(COMMAND, "run", "printenv", "LD_PRELOAD", env=env)
        self.assertRegex(result.stdout, r"\Alibm.so.6:[^:]*/libflame-preload.so\n\Z")


class Places(CommandTest):
    def copy_tree(self, name, with_module):
        """The command, the library and the module, laid out as they were built."""
        tree = make_directory(self) / name
        built = COMMAND.parent.parent
        files = [COMMAND, built / "libflame-profiler-1.so.0", built / "libflame-tools.so"]
        for path in files + (list(MODULE.parent.glob("*.so")) if with_module else []):
            (tree / path.relative_to(built)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, tree / path.relative_to(built))
        return tree / COMMAND.relative_to(built)

    def test_a_path_with_spaces_and_colons(self):
        scratch = make_directory(self)
        command = self.copy_tree("my tools: 2", with_module=True)
        self.execute(command, "record", SUBJECT, "reentry", env={"TMPDIR": str(scratch)})
        self.assertEqual(self.calls()["[SIG] Subject::poked"], 4)
        self.assertEqual(list(scratch.iterdir()), [])

    def test_without_the_module_written_scopes_are_still_recorded(self):
        result = self.execute(self.copy_tree("plain", with_module=False), "record", LINKED)
        self.assertIn("preload module is not installed", result.stderr)
        self.assertEqual(self.calls(), {"[SLOT] on_marked": 3, "[SLOT] save": 3, "parse": 3})


class Run(CommandTest):
    def test_is_ready_but_not_recording(self):
        env = {"FLAME_PROFILER": "record", "FLAME_PROFILER_OUTPUT": "other.flame"}
        result = self.execute(COMMAND, "run", LINKED, env=env)
        self.assertEqual((result.stdout, result.stderr), ("enabled 1, recording 0\n", ""))
        self.assertEqual(list(self.directory.iterdir()) + self.leftovers(), [])


class Recover(CommandTest):
    def test_a_running_program_is_not_disturbed(self):
        process, pid = self.start_hung("record", "-o", "whole.flame")
        result = self.execute(COMMAND, "recover", str(pid), "-o", self.profile)
        self.assertIn("notify::label", result.stderr)
        self.assert_stuck_in_handler()
        self.finish(process)

    def test_a_program_that_was_killed_with_its_recorder(self):
        process, _ = self.start_hung("record", start_new_session=True)
        os.killpg(process.pid, signal.SIGKILL)
        self.finish(process, -signal.SIGKILL)
        self.execute(COMMAND, "recover", "-o", self.profile)
        self.assert_stuck_in_handler()

    def test_refusals(self):
        for arguments in (
            ["-o", self.profile],
            ["1", "-o", self.profile],
            ["x", "-o", "a.flame"],
            [],
        ):
            with self.subTest(arguments):
                result = self.execute(COMMAND, "recover", *arguments, status=2)
                self.assertRegex(result.stderr, r"\Aflame-profiler: [^\n]+\n\Z")
                self.assertEqual(list(self.directory.iterdir()), [])


main()
