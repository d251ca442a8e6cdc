#!/usr/bin/env python3
"""A failure gives status 2 and one clear line, and harms nothing."""

import os
import resource
import subprocess

from command import COMMAND, CommandTest
from flame_tap import main
from samples import export

PRINTING = [
    ["--help"],
    ["--version"],
    ["report", "--help"],
    ["report", "profile.flame"],
    ["report", "profile.flame", "--json"],
    ["stalls", "profile.flame"],
    ["diff", "baseline.flame", "profile.flame"],
    ["check", "profile.flame", "--budget", "parse:max<=1ms"],
    ["convert", "profile.flame", "-o", "-", "--to", "svg"],
]


class Faults(CommandTest):
    def test_wrong_usage_names_the_mistake(self):
        before = self.files()
        for line, word in {
            "": "--help",
            "repor": "repor",
            "report": "FILE",
            "report profile.flame extra": "extra",
            "report profile.flame --colour": "--colour",
            "report profile.flame --sort": "--sort",
            "report profile.flame --sort size": "self/call",
            "report profile.flame --limit -1": "-1",
            "report profile.flame --clock lunar": "lunar",
            "report profile.flame --clock cpu": "--cpu-time",
            "report profile.flame --source workers": "4711 (editor)",
            "report profile.flame --thread pool": "4711 (main)",
            "diff profile.flame": "BASELINE FILE",
            "convert profile.flame": "-o",
            "convert profile.flame -o -": "--to",
            "convert profile.flame -o out.xyz": ".html",
            "convert profile.flame -o out --to xyz": "callgrind",
            "convert profile.flame -o out.dot --prune 200": "100%",
            "convert profile.flame -o out.txt --min-duration 5": "--min-duration",
            "check profile.flame": "--budget",
            "check profile.flame --budget parse": "NAME:STAT<=LIMIT",
            "check profile.flame --max-regression 5%": "--baseline",
            "check profile.flame --baseline baseline.flame --max-regression some": "some",
            "bundle profile.flame": "-o",
            "bundle profile.flame -o baseline.flame": "Not a directory",
        }.items():
            with self.subTest(line):
                self.assert_refused(line.split(), word)
        self.assertEqual(self.files(), before)

    def test_unreadable_input_is_named(self):
        (self.directory / "short.flame").write_bytes(self.files()["profile.flame"][:100])
        before = self.files()
        for name in "missing.flame", "short.flame":
            for arguments in (
                ["report", name],
                ["stalls", name],
                ["diff", "profile.flame", name],
                ["check", "profile.flame", "--baseline", name],
                ["convert", name, "-o", "profile.flame"],
                ["bundle", name, "-o", "reports"],
            ):
                with self.subTest(arguments):
                    self.assert_refused(arguments, name)
        self.assertEqual(self.files(), before)

    def test_standard_input_holds_one_profile(self):
        self.assert_refused(["diff", "-", "-"], "Only one", input=self.files()["profile.flame"])

    def test_a_full_disk_is_a_failure(self):
        for arguments in PRINTING:
            with self.subTest(arguments), open("/dev/full", "wb") as full:
                self.assert_refused(arguments, "No space left", stdout=full)

    def test_a_closed_pipe_is_a_failure(self):
        reader, writer = os.pipe()
        os.close(reader)
        for arguments in PRINTING:
            with self.subTest(arguments):
                self.assert_refused(arguments, "Broken pipe", stdout=writer)
        os.close(writer)

    def test_a_write_that_fails_midway_keeps_the_old_file(self):
        (self.directory / "old.txt").write_text("precious")
        before = self.files()
        self.assert_refused(
            ["convert", export("names", "flame"), "-o", "old.txt"],
            "old.txt",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        )
        self.assertEqual(self.files(), before)

    def test_an_import_that_runs_out_of_memory_says_so(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (48 << 20, 48 << 20))

        if subprocess.run([COMMAND, "--version"], preexec_fn=limit, capture_output=True).returncode:
            self.skipTest("a sanitizer needs more address space")

        names = [f"{index:0200}" for index in range(200_000)]
        events = (f'{{"ph":"X","name":"{name}","ts":0,"dur":0}}' for name in names)
        for file, text in {
            "big.folded": "".join(f"{name} 1\n" for name in names),
            "big.trace.json": f"[{','.join(events)}]",
        }.items():
            (self.directory / file).write_text(text)
            self.assert_refused(["report", file], "not enough memory", file, preexec_fn=limit)

    def test_what_an_import_skipped_fails_budgets_even_after_conversion(self):
        (self.directory / "bad.folded").write_text("save 1000\nno weight here\n")
        self.run_command("convert", "bad.folded", "-o", "bad.flame")
        self.run_command("convert", "bad.flame", "-o", "bad.trace.json")
        for file in "bad.folded", "bad.flame", "bad.trace.json":
            verdict = self.text("check", file, "--budget", "save:total<=1s", status=1)
            self.assertIn("could not be read", verdict)

    def test_bundle_without_graphviz_writes_the_rest_and_replaces_nothing(self):
        for n_files in 5, 10:
            result = self.run_command(
                "bundle", "profile.flame", "-o", ".", status=2, env={"PATH": "."}
            )
            self.assertRegex(result.stderr.decode(), r"\A.*[Gg]raphviz.*\n\Z")
            self.assertEqual(
                len(list(self.directory.glob("editor-4711-20240131-120000*"))), n_files
            )

    def test_a_name_cannot_lead_a_bundle_out_of_its_directory(self):
        self.run_command(
            "bundle", export("hostile", "flame"), "-o", "in", status=2, env={"PATH": "."}
        )
        self.assertEqual(len(list(self.directory.glob("in/__script__script_*"))), 5)


main()
