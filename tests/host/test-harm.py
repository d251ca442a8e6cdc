#!/usr/bin/env python3
"""Programs that pass their own assertions alone do so when they are profiled."""

import os
import unittest

import flame_tap
from ways import (
    BOTH_SOURCES,
    ITSELF,
    ITSELF_OFF,
    ITSELF_RATE_TIMERS,
    ITSELF_TIMERS,
    RECORD,
    RECORD_OFF,
    RECORD_STALLS,
    RECORD_STALLS_TIMERS,
    RECORD_TIMERS,
    UNDER_RECORD,
    USUAL,
    HostTest,
    needs_namespaces,
    unsanitized,
)


class HarmTest(HostTest):
    def survives(self, ways, *scene, judge=None, **options):
        self.play([None, *ways], *scene, judge=judge or self.blames_long_work, **options)


class Loops(HarmTest):
    def test_a_loop_around_poll(self):
        self.survives([RECORD, ITSELF], "foreign_loop", "poll")

    def test_a_loop_around_epoll(self):
        self.survives([RECORD_TIMERS, RECORD_OFF, ITSELF], "foreign_loop", "epoll")

    def test_the_poll_function_stays_glibs(self):
        def was_watched(run):
            self.assertTrue(run.ask_json("stalls")["watched"])

        self.survives([RECORD, ITSELF], "poll_function", judge=was_watched)

    def test_closed_descriptors(self):
        self.survives([*USUAL, ITSELF_TIMERS], "closed_descriptors")


class Signals(HarmTest):
    @unsanitized
    def test_a_small_fiber(self):
        self.survives([*USUAL, ITSELF_TIMERS], "small_fiber", judge=self.has_long_stall)

    @unsanitized
    def test_a_small_fiber_on_a_worker(self):
        ways = [*BOTH_SOURCES, ITSELF_RATE_TIMERS]
        self.survives(ways, "small_fiber", "worker", judge=self.has_long_stall)

    def test_sigurg_is_taken_in_a_stall(self):
        self.survives(UNDER_RECORD, "own_sigurg", judge=self.has_long_stall)

    def test_sigprof_is_taken_in_a_stall(self):
        self.survives([*BOTH_SOURCES, ITSELF_TIMERS], "own_sigprof")

    def test_signals_are_blocked_and_awaited_in_a_stall(self):
        for how in ("sigtimedwait", "signalfd"):
            self.survives([RECORD_TIMERS], "blocked_signals", how, judge=self.has_long_stall)

    def test_a_thread_waits_for_all_signals(self):
        self.survives([*BOTH_SOURCES, ITSELF_TIMERS], "signal_thread", judge=self.has_long_stall)


class Confinement(HarmTest):
    def test_a_filter_at_launch_costs_no_stacks(self):
        self.survives([RECORD_TIMERS, RECORD_STALLS_TIMERS, ITSELF_TIMERS], "stall")

    def test_a_filter_against_debugging(self):
        for when in ("early", "late", "early all-threads", "late all-threads"):
            ways = [*BOTH_SOURCES, ITSELF, ITSELF_TIMERS]
            self.survives(ways, "lenient_filter", when, judge=self.has_long_stall)

    @unsanitized
    def test_a_filter_that_allows_little(self):
        for when in ("early", "late", "early all-threads", "late all-threads"):
            ways = [*BOTH_SOURCES, RECORD_STALLS]
            self.survives(ways, "strict_filter", when, judge=self.has_long_stall)

    @needs_namespaces
    def test_a_user_namespace(self):
        self.survives([*BOTH_SOURCES, ITSELF_OFF], "user_namespace", "early")
        self.survives(BOTH_SOURCES, "user_namespace", "syscall")

    @needs_namespaces
    def test_a_user_namespace_in_a_child_that_fork_did_not_make(self):
        self.survives(BOTH_SOURCES, "user_namespace_in_clone")

    @unittest.skipUnless(os.getuid() == 0, "only root has capabilities")
    def test_a_capability_is_kept_across_setuid(self):
        self.survives(BOTH_SOURCES, "kept_capability", judge=self.has_long_stall)

    @unsanitized
    def test_a_limit_on_address_space(self):
        def says_so(run):
            self.assertIn("address space is limited", run.errors)
            self.has_long_stall(run)

        self.survives(UNDER_RECORD, "address_limit", "early", judge=says_so)
        self.survives([RECORD], "address_limit", "late", judge=says_so)

        prefix = ["sh", "-c", 'ulimit -v 163840; exec "$@"', "sh"]
        self.survives([ITSELF], "address_limit", judge=says_so, prefix=prefix)


flame_tap.main()
