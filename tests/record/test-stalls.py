#!/usr/bin/env python3
"""Stalls on the real clock, with their sampled stacks."""

import os
import pathlib
import time
import unittest

import flame_tap
from subjects import AWAKE, BUILD, DIED, MS, OPEN, SPIN, WITHOUT_PERF, SubjectTest

needs_stacks = unittest.skipUnless(
    os.environ["FLAME_TEST_HAS_STACKS"] == "true", "built without libdw, or no stacks on this CPU"
)
BUILDS = [BUILD / "subject"], [BUILD / "subject-unoptimized"]
BUILDS += tuple([WITHOUT_PERF, *program] for program in BUILDS)


class Stalls(SubjectTest):
    def worst(self, scene, *arguments, **settings):
        self.play(scene, *arguments, **settings)
        return self.read().stalls[0]

    @needs_stacks
    def test_a_computing_function_is_named(self):
        for program in BUILDS:
            stall = self.worst("compute", program=program)
            self.assertRegex(stall.name, r"^handler > .*delegate > crunch$")
            self.assertGreater(stall.cpu, 290 * MS)
            self.assertEqual(stall.flags, AWAKE)

    @needs_stacks
    def test_a_waiting_function_is_named_and_not_interrupted(self):
        for program in BUILDS:
            stall = self.worst("wait", program=program)
            self.assertEqual(stall.name, "on_wait > delegate > doze")
            self.assertGreaterEqual(stall.duration, 399 * MS)
            self.assertLess(stall.cpu, 50 * MS)
            self.assertEqual(stall.flags, 0)

    @needs_stacks
    def test_work_before_beside_and_after_the_loop_is_no_stall(self):
        self.play("no-stall", stall="400ms")
        self.assertEqual(self.read().stalls, [])

    def test_a_spinning_loop_is_reported_as_that(self):
        self.assertEqual(self.worst("spin", stall="200ms").flags & SPIN, SPIN)

    def test_sampling_is_safe_in_malloc_dlopen_and_system_calls(self):
        for program in BUILDS[0], BUILDS[2]:
            stall = self.worst("everything", BUILD / "libplug-in.so", program=program, stall="5ms")
            self.assertGreater(stall.cpu, 990 * MS)

    def test_a_program_s_own_handler_gets_no_signal(self):
        self.assertEqual(self.worst("own-handler", program=BUILDS[2]).name, "handler")

    @needs_stacks
    def test_a_hang_shows_where_it_is_stuck_alive_and_dead(self):
        process = self.start("hang")
        pid = int(process.stdout.readline())
        self.wait_until(lambda: self.read(pid).processes[0].problem.startswith("hangs"))
        self.assertEqual(self.read(pid).stalls[0].flags, OPEN)
        process.kill()
        process.wait()

        profile = self.read(pid)
        self.assertRegex(profile.stalls[0].name, r"^stuck > .*delegate > doze$")
        self.assertEqual((profile.stalls[0].flags, profile.scope("stuck").flags), (DIED, DIED))
        self.assertGreater(profile.scope("stuck").duration, 1000 * MS)

    def test_an_idle_program_never_wakes(self):
        processes = [
            self.start("idle", program=program, sampling=sampling)
            for program in (BUILDS[0], BUILDS[2])
            for sampling in (None, "1000")
        ]
        folders = [pathlib.Path(f"/proc/{int(each.stdout.readline())}/task") for each in processes]

        def count_switches():
            return [
                line
                for tasks in folders
                for status in sorted(tasks.glob("*/status"))
                for line in status.read_text().splitlines()
                if "ctxt" in line
            ]

        def is_quiet_for_a_while():
            before = count_switches()
            time.sleep(1.5)
            return count_switches() == before

        self.wait_until(is_quiet_for_a_while)
        for tasks in folders:
            self.assertIn("flame-watcher\n", [comm.read_text() for comm in tasks.glob("*/comm")])


flame_tap.main()
