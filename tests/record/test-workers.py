#!/usr/bin/env python3
"""Several processes in one recording, and what is left when one dies."""

import os
import random
import signal
import struct
import time

import flame_tap
from subjects import CUT, DIED, MS, OPEN, SubjectTest


class Workers(SubjectTest):
    def test_children_and_grandchildren_join_on_one_time_axis(self):
        self.play("family", output="out-%p.flame")
        (output,) = self.folder.glob("out-*")
        profile = self.read(output)
        in_order = [
            profile.scope(name) for name in ("first", "child", "grandchild", "spawned", "last")
        ]

        self.assertEqual(len(profile.scopes), 6)
        self.assertEqual(
            [process.pid for process in profile.processes], [scope.pid for scope in in_order[:4]]
        )
        self.assertEqual([process.problem for process in profile.processes], [""] * 4)
        for before, after in zip(in_order, in_order[1:]):
            self.assertLessEqual(before.start + before.duration, after.start)
        self.assertEqual(os.listdir(self.runtime), [])

    def test_requests_reach_a_worker_without_a_loop(self):
        self.play("remote-control", output=None)
        self.assertEqual(self.read("started.flame").names(), ["b"])
        stopped = self.read("stopped.flame")
        self.assertEqual(stopped.names(), ["D", "c", "inside"])
        self.assertEqual(stopped.scope("D").flags, CUT)
        self.assertEqual(self.read("later.flame").scopes, stopped.scopes)

    def test_forking_while_threads_record(self):
        self.play("fork-storm", ASAN_OPTIONS="detect_leaks=0")
        profile = self.read()
        self.assertEqual(len(profile.processes), 41)
        self.assertEqual(
            [
                (tally.name, tally.calls)
                for tally in profile.tallies
                if tally.pid != profile.processes[0].pid
            ],
            [("grandchild", 1)] * 40,
        )

    def test_a_forked_loop_takes_no_wake_up_from_its_parent(self):
        self.assertEqual(self.play("wake-up"), "")

    def test_a_worker_outlives_the_first_process(self):
        process = self.start("orphan")
        process.wait()
        self.assertRegex(self.finish(process), r"\d+")
        self.assertEqual(self.read().names(), ["parent"])
        self.assertEqual(os.listdir(self.runtime), [])

    def trouble(self, harm):
        """Gives the parent's profile after harm(pid), and what it says of the worker."""
        process = self.start("troubled-worker", mode="record", output=None)
        harm(int(process.stdout.readline()))
        self.finish(process)
        profile = self.read("live.flame")
        self.assertEqual((profile.calls("afterwards"), profile.processes[0].problem), (1, ""))
        return profile, profile.processes[1].problem

    def signal_and_wait(self, pid, number, state):
        os.kill(pid, number)
        self.wait_until(lambda: open(f"/proc/{pid}/stat").read().rsplit(") ")[1][0] == state)

    def test_a_killed_worker_s_scopes_end_at_its_death(self):
        def kill(pid):
            time.sleep(0.2)
            self.signal_and_wait(pid, signal.SIGKILL, "Z")
            time.sleep(1)

        profile, problem = self.trouble(kill)
        scope = profile.scope("B")
        self.assertEqual((problem, scope.flags), ("died of signal 9 (SIGKILL)", DIED))
        self.assertGreater(scope.duration, 200 * MS)
        self.assertLess(scope.start + scope.duration, profile.scope("afterwards").start - 500 * MS)

    def test_the_highest_signals_are_told_too(self):
        for number, words in (signal.SIGSYS, "31 (SIGSYS)"), (40, "40"):

            def kill(pid):
                self.signal_and_wait(pid, number, "Z")
                time.sleep(0.3)

            self.assertEqual(self.trouble(kill)[1], f"died of signal {words}")

    def test_a_stopped_worker_blocks_nothing(self):
        profile, problem = self.trouble(lambda pid: self.signal_and_wait(pid, signal.SIGSTOP, "T"))
        self.assertIn("is stopped", problem)
        self.assertEqual(profile.scope("B").flags, OPEN)

    def test_a_damaged_worker_spoils_nothing(self):
        for name, damage in {
            "emptied": lambda file: file.truncate(0),
            "cut short": lambda file: file.truncate(8192),
            "overwritten": lambda file: file.write(b"\xff" * 4096),
            "scrambled": lambda file: (
                file.seek(4096),
                file.write(random.Random(1).randbytes(6 << 20)),
            ),
        }.items():

            def harm(pid):
                with open(next(self.runtime.glob(f"*/*-{pid}")), "r+b") as file:
                    damage(file)

            with self.subTest(name):
                self.assertIn("damaged data", self.trouble(harm)[1])


class Deaths(SubjectTest):
    def test_a_kill_at_a_random_moment_loses_nothing(self):
        moments = random.Random(6)
        for attempt in range(15):
            count = self.folder / f"count-{attempt}"
            process = self.start("steps", count, "1000000000", min_duration="0", buffer="256K")
            pid = int(process.stdout.readline())
            self.wait_until(lambda: count.stat().st_size > 0)
            time.sleep(moments.uniform(0, 0.03))
            process.send_signal(moments.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGUSR1]))
            process.wait()

            profile = self.read(pid)
            (n_steps,) = struct.unpack("q", count.read_bytes())
            total = {tally.name: tally.total for tally in profile.tallies}
            self.assertIn(profile.calls("step") - n_steps, range(17))
            self.assertIn(profile.calls("step") - profile.calls("part"), (0, 1))
            self.assertLessEqual(total["step"], total["all"])
            self.assertEqual(profile.scope("all").flags, DIED)
            self.assertRegex(profile.processes[0].problem, "^died")
            self.assertEqual(
                profile.scope("all").start + profile.scope("all").duration,
                max(s.start + s.duration for s in profile.scopes),
            )

        self.play("plain")
        self.assertEqual(len(os.listdir(self.runtime)), 8)

    def test_recovering_removes_nothing(self):
        processes = [self.start("pause") for _ in range(10)]
        pids = [int(process.stdout.readline()) for process in processes]
        for process in processes:
            process.kill()
            process.wait()
        for pid in pids:
            self.assertEqual(self.read(pid).names(), ["before"])

    def test_a_running_program_can_be_read(self):
        process = self.start("pause")
        self.assertEqual(self.read(int(process.stdout.readline())).names(), ["before"])
        self.finish(process)
        self.assertEqual(self.read().names(), ["after", "before"])

    def test_leftovers_go_a_day_after_they_are_found(self):
        process = self.start("pause")
        process.stdout.readline()
        process.kill()
        process.wait()
        bystander = self.runtime / "flame-profiler-source"
        bystander.mkdir(0o700)

        self.play("plain")
        (mark,) = self.runtime.glob("*/found-dead")
        os.utime(mark, (0, time.time() - 25 * 3600))
        self.play("plain")
        self.assertEqual(list(self.runtime.iterdir()), [bystander])


flame_tap.main()
