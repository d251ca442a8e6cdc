#!/usr/bin/env python3
"""Sampling every thread, with each of the two sources."""

import os
import re
import unittest

import flame_tap
from subjects import BUILD, MS, WITHOUT_PERF, SubjectTest

COMPUTING, WAITING, BLOCKED, STOPPED, BLOCKER, LIKELY_BLOCKER = range(1, 7)
PERF_EVENTS, CPU_TIMERS = 8, 16


def weigh(samples, pattern, states=(COMPUTING,)):
    chosen = [each for each in samples if re.search(pattern, each.name) and each.state in states]
    return sum(each.weight for each in chosen) / MS


@unittest.skipUnless(os.environ["FLAME_TEST_HAS_STACKS"] == "true", "no libdw, or no stacks here")
class Timers(SubjectTest):
    PROGRAM = [WITHOUT_PERF, BUILD / "subject"]
    SOURCE = CPU_TIMERS

    def sample(self, *arguments, **settings):
        self.play(*arguments, program=self.PROGRAM, sampling="1kHz", **settings)
        profile = self.read()
        self.assertEqual((profile.sampling.flags, profile.sampling.rate), (self.SOURCE, 1000))
        return profile

    def test_each_function_gets_its_cpu_time(self):
        profile = self.sample("shares")
        missed = profile.sampling.missed / MS
        truth = {"^main/.*alpha": 400, "^main/.*bravo": 200, "^late/.*work_late > charlie": 300}

        # What a watcher without a processor misses is owned up to, and never given to another.
        for pattern, ms in truth.items():
            self.assertLess(weigh(profile.totals, pattern), ms * 1.1, pattern)
            self.assertGreater(weigh(profile.totals, pattern) + missed, ms * 0.9, pattern)
            self.assertGreater(weigh(profile.totals, pattern), ms / 2, pattern)
        self.assertGreater(weigh(profile.totals, "call_system"), 200)

    def test_threads_that_compute_together_keep_their_stacks(self):
        totals = self.sample("together").totals
        self.assertGreater(weigh(totals, "alpha|bravo"), 1000)
        self.assertLess(weigh(totals, "^[^>]*$"), 50)

    def test_a_sleeping_thread_is_no_work(self):
        totals = self.sample("shares").totals
        self.assertLess(weigh(totals, "", (WAITING, BLOCKED)), 50)

    def test_waits_that_are_shorter_than_a_turn_add_up(self):
        waited = weigh(self.sample("short-waits").totals, "doze_briefly", (WAITING,))
        self.assertTrue(250 < waited < 800, waited)

    def test_a_wait_that_follows_a_long_one_is_told_from_it(self):
        self.assertGreater(weigh(self.sample("two-waits").totals, "wait_next", (WAITING,)), 320)

    def test_a_sample_has_the_scope_that_was_open(self):
        totals = self.sample("short-scopes").totals
        self.assertGreater(weigh(totals, "^main/a .*alpha"), 100)
        self.assertGreater(weigh(totals, "^main/b .*bravo"), 100)
        self.assertEqual(weigh(totals, "^main/[^a].*alpha|^main/[^b].*bravo"), 0)
        for total in totals:
            if re.search("alpha|bravo", total.name):
                self.assertEqual(total.name.split(" > ")[total.outer], "hold_scopes")

    def test_stacks_that_do_not_unwind_are_marked(self):
        totals = self.sample("odd-stacks").totals
        for name, pattern in {
            "alpha": r"^main/ > \(stack too deep\)( > descend)+ > alpha",
            "bravo": r"^main/ > \(callers unknown\) > call_without_rules > be_cut_off > bravo",
            "charlie": r"^main/ > _start .* > play_odd_stacks > .* > on_signal > charlie",
        }.items():
            self.assertGreater(weigh(totals, name), 50)
            self.assertEqual(weigh(totals, pattern), weigh(totals, name), name)

    def test_totals_and_stalls_outlive_the_ring_and_a_kill(self):
        process = self.start("long-run", program=self.PROGRAM, sampling="1000", buffer="256K")
        pid = int(process.stdout.readline())
        process.kill()
        process.wait()

        profile = self.read(pid)
        missed = profile.sampling.missed / MS
        self.assertLess(weigh(profile.samples, "bravo"), 1750)
        self.assertGreater(weigh(profile.totals, "bravo") + missed, 1800)
        self.assertLess(weigh(profile.totals, "bravo"), 2200)
        self.assertRegex(profile.stalls[0].name, "stall_in_alpha > alpha$")

    def test_the_thread_that_the_loop_waits_for_is_named(self):
        for kind, certainty in {
            "pthread": BLOCKER,
            "pthread-asleep": BLOCKER,
            "join": BLOCKER,
            "gmutex": LIKELY_BLOCKER,
            "gmutex-asleep": LIKELY_BLOCKER,
            "condition": LIKELY_BLOCKER,
        }.items():
            with self.subTest(kind):
                profile = self.sample("blocked", kind)
                (tid,) = (thread.tid for thread in profile.threads if thread.name == "blocker")
                blockers = [sample for sample in profile.samples if sample.state >= BLOCKER]
                found = {(each.state, each.outer) for each in blockers}
                self.assertEqual(found, {(certainty, tid)})
                self.assertGreater(weigh(blockers, "hold_up", (certainty,)), 100)
                self.assertGreater(weigh(profile.totals, "be_blocked", (BLOCKED,)), 100)


class PerfEvents(Timers):
    PROGRAM = [BUILD / "subject"]
    SOURCE = PERF_EVENTS

    def setUp(self):
        super().setUp()
        self.play("compute", program=self.PROGRAM)
        if self.read().sampling.flags == CPU_TIMERS:
            self.skipTest("this system forbids perf events")


class Settings(SubjectTest):
    def test_a_linked_program_samples_only_stalls(self):
        self.play("compute")
        self.assertEqual((self.read().totals, self.read().sampling.rate), ([], 0))
        self.assertNotEqual(self.read().samples, [])

    def test_off_takes_no_sample_and_no_thread(self):
        self.play("compute", sampling="OFF")
        self.assertEqual((self.read().samples, self.read().stalls[0].name), ([], "handler"))
        self.assertEqual(self.play("footprint", sampling="off").split()[1], "1")

    def test_rates(self):
        for text, rate in {"250": 250, " 2 KHZ ": 2000, "1,5k": 1500, "99Hz": 99}.items():
            self.play("cpu-time", sampling=text)
            self.assertEqual(self.read().sampling.rate, rate)
        for text in "0", "1,000", "-5", "1MHz", "fast":
            self.play("plain", sampling=text, n_messages=1)


flame_tap.main()
