#!/usr/bin/env python3
"""`record` lasts as long as the application, and what it stores does no harm."""

import os
import shutil
import time

import flame_tap
from ways import (
    BOTH_SOURCES,
    ITSELF,
    LINKED,
    PLAIN,
    RECORD,
    RECORD_STALLS,
    HostTest,
    Run,
)

LEFT_BEHIND = "run on unrecorded"


class Ends(HostTest):
    def is_whole(self, run):
        self.blames_long_work(run)
        self.assertNotIn(LEFT_BEHIND, run.errors)

    def test_a_daemon_is_recorded_to_its_end(self):
        self.play([*BOTH_SOURCES, RECORD_STALLS], "daemon", judge=self.is_whole)

    def test_a_launchers_child_is_recorded_to_its_end(self):
        self.play([RECORD, RECORD_STALLS], "launcher", judge=self.is_whole)

    def test_a_script_may_start_its_program_after_its_own_end(self):
        script = '(sleep 0.7; exec "$0" stall) & exit 3'
        self.is_whole(Run(self, RECORD, ["sh", "-c", script, PLAIN]).finish(3))

    def test_a_service_that_the_application_left_is_not_waited_for(self):
        run = self.start(RECORD, "client")
        self.assertEqual(run.read_lines(2), ["serving", "waiting"])
        run.answer()
        self.blames_long_work(run.finish())
        self.assertIn(LEFT_BEHIND, run.errors)

    def test_nor_is_a_process_that_never_joins(self):
        script = "exec 3<&0; cat <&3 &"
        self.assertIn(LEFT_BEHIND, Run(self, RECORD, ["sh", "-c", script]).finish().errors)

    def test_nor_is_anything_once_record_was_told_to_end(self):
        run = self.start(RECORD, "supervisor")
        self.assertEqual(run.read_lines(1), ["serving"])
        run.process.terminate()
        self.assertIn(LEFT_BEHIND, run.finish().errors)
        self.assertTrue(run.ask_json("stalls")["watched"])


class Storage(HostTest):
    def test_a_child_writes_the_output_that_its_parent_asked_for(self):
        def judge(run):
            self.blames(run, "long_work", profile=run.directory / "child.flame")

        self.play([RECORD], "child_with_output", judge=judge, program=LINKED)

    def test_a_run_time_directory_that_is_removed_is_told_of(self):
        run = self.start(RECORD, "wait")
        self.assertEqual(run.read_lines(1), ["waiting"])
        shutil.rmtree(run.runtime)
        run.answer()
        self.assertRegex(run.finish(2).errors, f"{run.runtime}.* was removed")
        self.assertFalse(run.profile.exists())

    def test_leftovers_are_bounded_by_size(self):
        runtime = self.start(None, "helper").finish().runtime
        space = os.statvfs(runtime)
        bound = min(256 << 20, space.f_blocks * space.f_frsize // 10)

        def leave(size):
            before = set(runtime.iterdir())
            self.start(ITSELF, "hang", XDG_RUNTIME_DIR=str(runtime)).finish(-9)
            (leftover,) = set(runtime.iterdir()) - before
            with open(leftover / "9-9", "wb") as capture:
                os.posix_fallocate(capture.fileno(), 0, size)
            time.sleep(0.02)
            return leftover

        def find_survivors():
            self.start(ITSELF, "helper", XDG_RUNTIME_DIR=str(runtime)).finish()
            return set(runtime.iterdir())

        leftovers = [leave(bound * 2 // 5) for _ in range(3)]
        self.assertEqual(find_survivors(), set(leftovers[1:]))

        # The newest may be the crash that the user is about to recover.
        newest = leave(bound + 1)
        self.assertEqual(find_survivors(), {newest})


flame_tap.main()
