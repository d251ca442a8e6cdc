#!/usr/bin/env python3
"""A program for another CPU, under the `record` of the build that FLAME_TEST_NATIVE_BUILD names."""

import os
import pathlib
import re
import sys

import flame_tap
from subjects import BUILD, MS, Profile, SubjectTest

NATIVE = pathlib.Path(os.environ["FLAME_TEST_NATIVE_BUILD"])
SUBJECT = [*sys.argv[1:], BUILD / "subject"]
COMMAND = [*SUBJECT[:-1], BUILD.parent.parent / "libflame/cli/flame-profiler"]


class PortTest(SubjectTest):
    def read(self, file="out.flame"):
        return Profile(self.play(file, program=[NATIVE / "tests/record/dump"], mode="0"))

    def record(self, *arguments, **settings):
        """The preload module is for this CPU, so it is taken out again."""
        record = [NATIVE / "libflame/cli/flame-profiler", "record", "-o", "out.flame", "--"]
        process = self.start(
            *arguments,
            program=[*record, "env", "-u", "LD_PRELOAD", *SUBJECT],
            **{"mode": None, "output": None, **settings},
        )
        self.output, self.warnings = process.communicate(timeout=120)
        self.assertEqual(process.returncode, 0, self.warnings)
        return self.read()


class AnyCpu(PortTest):
    def test_its_capture_has_the_same_layout_and_clock(self):
        profile = self.record("cpu-time", cpu_time="1")
        both, waiting, computing = map(profile.scope, ("both", "waiting", "computing"))

        self.assertTrue(0 < both.start <= waiting.start < computing.start < 60_000 * MS)
        self.assertTrue(99 * MS < waiting.duration < both.duration < 60_000 * MS)
        self.assertTrue(waiting.cpu < 48 * MS < computing.cpu)

    def test_it_writes_and_reads_a_profile_by_itself(self):
        self.play("compute", program=SUBJECT)
        self.assertRegex(self.read().stalls[0].name, "^handler")
        self.assertIn("handler", self.play("stalls", "out.flame", program=COMMAND, mode=None))


if os.environ["FLAME_TEST_HAS_STACKS"] == "true":

    class WithStacks(PortTest):
        def test_a_stall_names_its_function_and_none_outside_its_scope(self):
            self.assertEqual(self.record("compute").stalls[0].name, "handler > delegate > crunch")

        def test_stacks_that_do_not_unwind_are_marked(self):
            names = [total.name for total in self.record("odd-stacks").totals]
            for name, pattern in {
                "alpha": r"main/ > \(stack too deep\)( > descend)+ > alpha",
                "bravo": r"main/ > \(callers unknown\) > call_without_rules > be_cut_off > bravo",
                "charlie": r"main/ > _start .* > play_odd_stacks > .* > on_signal > charlie",
            }.items():
                stacks = [each for each in names if each.endswith(name)]
                self.assertNotEqual(stacks, [], names)
                self.assertEqual([each for each in stacks if not re.search(pattern, each)], [])

else:

    class WithoutStacks(PortTest):
        def test_a_stall_has_its_scope(self):
            profile = self.record("compute")
            self.assertEqual(profile.stalls[0].name, "handler")
            self.assertGreater(profile.stalls[0].cpu, 290 * MS)

        def test_it_is_not_said_to_be_sampled(self):
            """Not under `record`, where `env` may run for long enough to be sampled itself."""
            self.play("compute", program=SUBJECT, sampling="1kHz")
            profile = self.read()
            self.assertEqual((profile.sampling.rate, profile.sampling.flags), (1000, 0))

        def test_there_is_no_signal_handler_and_no_stack_for_one(self):
            self.record("signal-state")
            self.assertEqual(self.output, "default handler, no stack\n")

        def test_a_buffer_is_cut_to_what_its_addresses_allow(self):
            self.assertEqual(self.record("compute", buffer="8G").stalls[0].name, "handler")
            self.assertIn("address space is limited", self.warnings)


flame_tap.main()
