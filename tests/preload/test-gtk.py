#!/usr/bin/env python3
"""Real windows under the command."""

import re
import time
import unittest

from flame_tap import main, needs
from recording import COMMAND, MS, PROGRAMS, TIMEOUT, RecordingTest, needs_symbols

WINDOW_3, WINDOW_4, WITH_LIBRARY = (PROGRAMS / f"window-{name}" for name in ("3", "4", "linked"))
CULPRIT = ["on_timeout", "[SIG] GtkLabel::notify::label", "[SLOT] on_label_changed"]


class Stalls(RecordingTest):
    @needs_symbols
    def test_one_command_names_the_handler(self):
        result = self.execute(COMMAND, "record", WINDOW_4, "stall")
        self.assertRegex(
            result.stderr, r"on_label_changed .*← GtkLabel::notify::label ← on_timeout"
        )
        stall = next(s for s in self.ask("stalls")["stalls"] if s["path"][:3] == CULPRIT)
        self.assertGreaterEqual(stall["duration_ns"] - stall["cpu_ns"], 70 * MS)

    @unittest.skipUnless(WINDOW_3.exists(), "GTK 3 is not installed, or needs another GLib")
    def test_gtk_3_is_recorded_and_gets_no_gtk_4(self):
        for name in "run", "record":
            self.assertIn("GTK 4: 0", self.execute(COMMAND, name, WINDOW_3, "stall").stdout)
        self.assertEqual(self.calls()[CULPRIT[1]], 1)


class Widgets(RecordingTest):
    def test_each_call_is_one_scope_under_the_instances_type(self):
        observed, n_measures = self.record(PROGRAMS / "widgets").stdout.splitlines()
        self.assertEqual(observed, "natural: 42; overrides measure: 1, snapshot: 0")
        self.assertEqual(self.calls()["MyRow.measure"], int(n_measures))

        paths = self.paths()
        for end in [
            "GtkBoxLayout.measure > MyCell.measure > MyLayout.measure > MyRow.measure",
            "GtkWindow.allocate > GtkBox.allocate > GtkBoxLayout.allocate > MyCell.allocate"
            " > MyLayout.allocate > MyRow.allocate",
            "GtkWindow.snapshot > GtkBox.snapshot > Latecomer.snapshot",
        ]:
            self.assertTrue(any(path.endswith(end) for path in paths), end)
        self.assertTrue(any("Latecomer.snapshot" in path for path in self.stall_paths()))

    def test_none_without_automatic_scopes(self):
        self.record(PROGRAMS / "widgets", env={"FLAME_PROFILER_AUTO": "0"})
        self.assertEqual(self.calls(), {})


class Frames(RecordingTest):
    def events(self, category):
        """Those that begin, each with its duration."""
        edges = [event for event in self.trace() if event.get("cat") == "flame." + category]
        ends = {edge["id"]: edge["ts"] for edge in edges if edge["ph"] == "e"}
        return [{**e, "dur": ends[e["id"]] - e["ts"]} for e in edges if e["ph"] == "b"]

    def assert_has_frames(self):
        frames, phases = self.events("frame"), self.events("phase")
        self.assertEqual({phase["name"] for phase in phases}, {"update", "layout", "paint"})
        for phase in phases:
            self.assertTrue(any(0 <= phase["ts"] - f["ts"] <= f["dur"] for f in frames), phase)

        # The program's last frame spends 40 ms in a tick callback.
        last_frame = max(frames, key=lambda frame: frame["ts"])
        last_update = max((p for p in phases if p["name"] == "update"), key=lambda p: p["ts"])
        self.assertGreaterEqual(last_update["dur"], 40_000)
        self.assertTrue(last_frame["args"]["late"])

    def test_in_an_unmodified_program(self):
        self.record(WINDOW_4, "stall")
        self.assert_has_frames()

    def test_in_a_program_that_links_the_library(self):
        env = {"FLAME_PROFILER": "1", "FLAME_PROFILER_OUTPUT": str(self.profile)}
        self.execute(WITH_LIBRARY, "stall", env=env)
        self.assert_has_frames()

    def test_once_in_a_program_that_has_both(self):
        self.record(WITH_LIBRARY, "stall")
        self.assertEqual(
            sum(phase["name"] == "paint" for phase in self.events("phase")),
            self.calls()["[SIG] GdkFrameClockIdle::paint"],
        )

    @needs_symbols
    def test_our_own_handlers_are_not_the_programs(self):
        self.record(WINDOW_4, "stall")
        self.assertIn("(profiler)", self.calls())
        self.assertNotIn("[SLOT] on_frame_ended", self.calls())

    def test_none_without_automatic_scopes(self):
        self.record(WINDOW_4, "stall", env={"FLAME_PROFILER_AUTO": "0"})
        self.assertEqual(self.events("frame") + self.events("phase"), [])


@needs("xdotool")
class Shortcut(RecordingTest):
    def press_shortcut(self, *arguments, **options):
        process = self.start(COMMAND, *arguments, WINDOW_4, "wait", **options)
        self.assertEqual(process.stdout.readline(), "shown\n")
        window = self.execute("xdotool", "search", "--sync", "--onlyvisible", "--name", "^subject$")
        self.execute("xdotool", "windowfocus", "--sync", window.stdout.strip())
        self.execute("xdotool", "key", "ctrl+shift+F12")
        return process

    def get_reaction(self, name, **options):
        process = self.press_shortcut(name, **options)
        reaction = process.stdout.readline()
        self.assertNotIn("Gtk-", self.finish(process).stderr)
        return reaction

    def test_opens_the_panel_under_run(self):
        self.assertEqual(self.get_reaction("run"), "2 windows\n")

    def test_needs_no_automatic_scopes(self):
        env = {"FLAME_PROFILER_AUTO": "0"}
        self.assertEqual(self.get_reaction("run", env=env), "2 windows\n")

    def test_belongs_to_the_program_under_record(self):
        self.assertEqual(self.get_reaction("record"), "the program got the key\n")

    def test_the_panels_window_is_not_the_programs(self):
        process = self.press_shortcut("record", "--min-duration=0", "env", "FLAME_PROFILER=1")
        deadline = time.monotonic() + TIMEOUT
        paths = {}
        while not any(re.fullmatch(r".*paint_idle > \(profiler\)", path) for path in paths):
            self.assertLess(time.monotonic(), deadline)
            self.execute(COMMAND, "recover", "-o", self.profile)
            paths = self.paths()

        self.finish(process)
        self.assertEqual([name for name in self.calls() if "flame_" in name.lower()], [])
        self.assertEqual([name for name in self.calls() if re.match(r"(.*] )?Flame", name)], [])


main()
