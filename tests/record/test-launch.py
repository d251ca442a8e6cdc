#!/usr/bin/env python3
"""The variables, and a program's launch and exit."""

import os
import shutil
import subprocess
import unittest

import flame_tap
from subjects import BUILD, CUT, MS, SubjectTest


class Variables(SubjectTest):
    def test_the_gate(self):
        states = {
            None: "0 0",
            "": "0 0",
            "0": "0 0",
            "False": "0 0",
            "NO": "0 0",
            "oFF": "0 0",
            "1": "1 0",
            "yes please": "1 0",
            "record": "1 1",
        }
        for mode, state in states.items():
            with self.subTest(mode):
                self.assertEqual(self.play("plain", mode=mode, output=None).strip(), state)
                self.assertEqual(os.listdir(self.runtime), [])

    def test_nothing_exists_when_off(self):
        self.assertEqual(
            self.play("footprint", mode="0", buffer="nonsense").split(), ["0", "1", "3", "0"]
        )
        self.assertEqual(os.listdir(self.folder), [])
        self.assertEqual(self.play("footprint").split()[1:], ["2", "4", "1"])

    def test_a_bad_value_gets_one_warning_and_the_default(self):
        for name in "min_duration", "buffer", "stall", "auto", "cpu_time":
            with self.subTest(name):
                self.play("pause", n_messages=1, **{name: "12 parsecs"})
                self.assertIn(f"FLAME_PROFILER_{name.upper()}:", self.messages)
                self.assertEqual(self.read().names(), ["after", "before"])

    def test_the_minimum_duration(self):
        self.play("plain", min_duration="0")
        self.assertEqual(self.read().names(), ["instant"])
        self.play("pause", min_duration="60,5 S")
        self.assertEqual((self.read().names(), self.read().calls("after")), ([], 1))

    def test_the_output_takes_the_pid_and_its_format_from_its_name(self):
        pid = self.play("pause", output="run-%p.folded").strip()
        self.assertRegex((self.folder / f"run-{pid}.folded").read_text(), r"before \d+")
        self.play("pause", output="out.unheard-of", n_messages=1)
        self.assertEqual(self.read("out.unheard-of.flame").names(), ["after", "before"])

    def test_cpu_time_tells_waiting_from_computing(self):
        self.play("cpu-time", cpu_time="1")
        waiting, computing, both = map(self.read().scope, ("waiting", "computing", "both"))
        self.assertLess(waiting.cpu, waiting.duration / 4)
        self.assertGreater(computing.cpu, 48 * MS)
        self.assertGreaterEqual(both.cpu, waiting.cpu + computing.cpu)
        self.assertIn(computing.cpu, [tally.cpu for tally in self.read().tallies])


class Edges(SubjectTest):
    def test_scopes_before_and_after_main(self):
        self.play("edges", status=7, SUBJECT_EDGES="1")
        profile = self.read()
        self.assertEqual(
            profile.names(),
            ["atexit", "constructor", "destructor", "exits", "left open", "thread destructor"],
        )
        self.assertEqual(
            [profile.scope(name).flags for name in ("exits", "left open", "atexit")], [CUT, CUT, 0]
        )
        self.assertEqual([thread.name for thread in profile.threads], ["main", "helper"])
        self.assertEqual(os.listdir(self.runtime), [])

    def test_a_program_that_closes_every_descriptor(self):
        self.play("closefrom")
        self.assertEqual((self.folder / "data").read_bytes(), b"")
        self.assertEqual(self.read().names(), ["after", "before"])

    def test_our_threads_do_not_keep_a_process_alive(self):
        for _ in range(10):
            self.assertEqual(self.play("pthread-exit", ASAN_OPTIONS="detect_leaks=0"), "buffered\n")
        self.assertEqual(self.read().names(), ["work"])

    def test_names_outlive_their_plug_in(self):
        self.play("plug-in", BUILD / "libplug-in.so")
        self.assertEqual(self.read().names(), ["plug_in_run"])

    def test_the_library_may_be_loaded_late(self):
        self.play(BUILD / "libplug-in.so", program=[BUILD / "host"])
        self.assertEqual(self.read().names(), ["plug_in_run"])


class Tools(SubjectTest):
    def test_they_are_loaded_only_when_needed(self):
        for scene, mode, is_loaded in ("plain", "0", 0), ("plain", "1", 1), ("load", "0", 1):
            self.play(scene, mode=mode, output=None, LD_DEBUG="files")
            self.assertEqual("libflame-tools.so" in self.messages, is_loaded)

    def test_profiles_load_with_the_profiler_off(self):
        self.assertEqual(self.play("load", mode="0"), "FlameProfile\n")

    def test_without_them_the_program_runs_on(self):
        shutil.copy(BUILD / "../../libflame/libflame-profiler-1.so.0", self.folder)
        for mode in "0", "1":
            output = self.play("load", mode=mode, n_messages=1, LD_LIBRARY_PATH=str(self.folder))
            self.assertIn("libflame-tools.so", self.messages)
            self.assertIn("libflame-tools.so is missing", output)


class Faults(SubjectTest):
    def test_a_missing_run_time_directory_means_private_memory(self):
        self.play("family", XDG_RUNTIME_DIR=str(self.folder / "missing"), n_messages=1)
        self.assertIn("missing: No such file or directory", self.messages)
        self.assertEqual(self.read().names(), ["first", "last", "parent"])

    def test_the_run_time_directory_may_be_on_a_disk(self):
        self.play("family", XDG_RUNTIME_DIR=str(self.folder))
        self.assertEqual(len(self.read().scopes), 6)

    def test_another_user_s_run_time_directory_is_refused(self):
        if os.geteuid() == 0:
            os.chown(self.runtime, 12345, -1)
        self.play(
            "pause",
            XDG_RUNTIME_DIR=str(self.runtime) if os.geteuid() == 0 else "/tmp",
            n_messages=1,
        )
        self.assertIn("belongs to another user", self.messages)
        self.assertEqual(self.read().names(), ["after", "before"])

    def test_only_the_user_can_read_the_storage(self):
        self.start(
            "pause", program=["sh", "-c", 'umask 0; exec "$0" "$1"', BUILD / "subject"]
        ).stdout.readline()
        self.assertEqual(
            [path.stat().st_mode & 0o077 for path in self.runtime.rglob("*")], [0, 0, 0]
        )

    def test_a_run_time_directory_that_vanishes(self):
        process = self.start("pause")
        process.stdout.readline()
        subprocess.run(["rm", "-r", self.runtime], check=True)
        self.finish(process)
        self.assertEqual(self.read().names(), ["after", "before"])

    def test_a_limit_on_file_size(self):
        self.play("pause", program=["prlimit", "--fsize=100000", BUILD / "subject"], n_messages=1)
        self.assertEqual(self.read().names(), ["after", "before"])

    def test_an_output_that_cannot_be_written_can_be_recovered(self):
        pid = self.play("pause", output="missing/out.flame", n_messages=1).strip()
        self.assertIn(f"recover {pid}", self.messages)
        self.assertEqual(self.read(pid).names(), ["after", "before"])

    def test_a_closed_standard_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        result = subprocess.run(
            [BUILD / "subject", "plain"],
            env=self.environment(output=None, buffer="?"),
            stdout=subprocess.PIPE,
            stderr=writer,
        )
        os.close(writer)
        self.assertEqual((result.returncode, result.stdout), (0, b"1 0\n"))

    def test_a_full_disk(self):
        script = 'mount -t tmpfs -o size=$0,mode=700 none "$XDG_RUNTIME_DIR" && exec "$@"'
        unshare = [
            "unshare",
            *(["--map-root-user"] if os.geteuid() else []),
            "--mount",
            "sh",
            "-c",
            script,
        ]
        if (
            subprocess.run(
                [*unshare, "4k", "true"], env=self.environment(), capture_output=True
            ).returncode
            != 0
        ):
            raise unittest.SkipTest("cannot mount a small file system")

        for size in "4k", "32k", "72k", "500k":
            with self.subTest(size):
                self.play(
                    "steps",
                    "count",
                    "100000",
                    program=[*unshare, size, BUILD / "subject"],
                    min_duration="0",
                    n_messages=1,
                )
                profile = self.read()
                self.assertEqual((profile.calls("step"), profile.calls("part")), (100000, 100000))
                self.assertEqual(len(profile.scopes) + profile.threads[0].n_dropped, 200001)
                self.assertGreater(len(profile.scopes), 1000)


flame_tap.main()
