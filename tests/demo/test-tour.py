#!/usr/bin/env python3
"""The demo's tour exports what ran, and the manual's walk through it works. Needs a display.

    test-tour.py DEMO MENDED-DEMO COMMAND PAGE [symbols]
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from flame_tap import main

DEMO, MENDED_DEMO, COMMAND, PAGE = (os.path.abspath(path) for path in sys.argv[1:5])
HAS_SYMBOLS = "symbols" in sys.argv[5:]
SCRATCH = tempfile.TemporaryDirectory(prefix="flame-demo-")

# The tour moves a slider 8 times and asks for one scene, and each time the picture is developed.
N_MOVES = 8
N_DEVELOPED = N_MOVES + 1
N_ROWS = 480


def run_demo(*arguments, demo=DEMO, **settings):
    env = {**os.environ, "FLAME_PROFILER": "1", **settings}
    return subprocess.run(
        [demo, *arguments], capture_output=True, text=True, env=env, cwd=SCRATCH.name
    )


class Tour(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        # A lower limit, so that picking the palette is a stall on the fastest machine too.
        cls.result = run_demo("--tour", FLAME_PROFILER_STALL="20ms")

    def ask(self, command, *options):
        output = subprocess.check_output(
            [COMMAND, command, "demo.flame", *options], cwd=SCRATCH.name
        )
        return json.loads(output)

    def calls(self, *options):
        scopes = self.ask("report", "--json", *options)["scopes"]
        return {scope["name"]: scope["calls"] for scope in scopes}

    def test_says_where_the_profile_is(self):
        self.assertEqual(self.result.returncode, 0, self.result.stderr)
        self.assertEqual(self.result.stdout, "The profile is in demo.flame\n")

    def test_every_call_is_counted(self):
        expected = {
            "[SLOT] on_slider_moved": N_MOVES,
            "[SLOT] on_new_scene": 1,
            "[SLOT] on_scene_painted": 1,
            "[SLOT] on_measure": 1,
            "[SLOT] on_measured": 1,
            "apply filters": N_DEVELOPED,
            "add_glow": N_DEVELOPED,
            "blur": N_DEVELOPED,
            "adjust_colors": N_DEVELOPED,
            "build_tone_curve": N_DEVELOPED * N_ROWS,
            "add_vignette": N_DEVELOPED,
            "[SIG] changed": N_DEVELOPED,
            "[SLOT] update_preview": N_DEVELOPED,
            "[SLOT] update_histogram": N_DEVELOPED,
            "[SLOT] forget_file_size": N_DEVELOPED,
            "paint_scene": 1,
            "paint_sky": 1,
            "paint_ridge": 4,
            "paint_lake": 1,
        }
        calls = self.calls("--source=main")
        for once_a_frame in ("(profiler)", "draw_histogram"):
            calls.pop(once_a_frame, None)
        self.assertEqual(calls, expected)

    def test_the_scene_is_painted_on_another_thread(self):
        calls = self.calls("--source=main", "--thread=main")
        self.assertIn("apply filters", calls)
        self.assertNotIn("paint_scene", calls)

    def test_the_worker_process_is_there(self):
        expected = {"encoder": 1, "read_pixels": 1, "encode_png": 1}
        self.assertEqual(self.calls("--source=workers"), expected)

    def test_has_spans_a_mark_and_a_counter(self):
        events = self.ask("convert", "--to=trace", "-o", "-")["traceEvents"]

        def names(*phases):
            return [event["name"] for event in events if event["ph"] in phases]

        self.assertLessEqual({"new scene", "measure PNG"}, set(names("b")))
        self.assertEqual(names("i", "I"), ["scene ready"])
        self.assertEqual(names("C"), ["warmth"] * N_MOVES)

    @unittest.skipUnless(HAS_SYMBOLS, "built without libdw")
    def test_names_the_stall_that_has_no_macro(self):
        paths = [stall["path"] for stall in self.ask("stalls", "--json")["stalls"]]
        self.assertTrue(any({"on_pick_palette", "refine_swatches"} <= set(p) for p in paths), paths)

    def test_the_manual_mends_the_bug_and_proves_it(self):
        shutil.copy(Path(SCRATCH.name, "demo.flame"), Path(SCRATCH.name, "before.flame"))
        mended = run_demo("--tour", "--output", "after.flame", demo=MENDED_DEMO)
        self.assertEqual(mended.returncode, 0, mended.stderr)

        def status(line):
            command = [COMMAND, *shlex.split(line)]
            return subprocess.run(command, cwd=SCRATCH.name, stdout=subprocess.DEVNULL).returncode

        lines = re.findall(r"^flame-profiler (.*)", Path(PAGE).read_text("utf-8"), re.MULTILINE)
        self.assertEqual([status(line) for line in lines], [0, 0, 0, 0])

        (check,) = (line for line in lines if line.startswith("check"))
        self.assertEqual(status(check.replace("after", "before")), 1)


class Failures(unittest.TestCase):
    def test_the_tour_needs_the_profiler(self):
        result = run_demo("--tour", FLAME_PROFILER="0")
        self.assertEqual(result.returncode, 1)
        self.assertIn("FLAME_PROFILER=1", result.stderr)

    def test_a_failed_export_is_a_failure(self):
        path = Path(SCRATCH.name, "missing", "tour.json")
        result = run_demo("--tour", "--output", path)
        self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
        self.assertIn(str(path), result.stderr)


main()
