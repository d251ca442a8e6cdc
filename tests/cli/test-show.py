#!/usr/bin/env python3
"""--show. sampled.flame is profile.flame with samples."""

import json
import pstats

from command import MS, CommandTest
from flame_tap import main

SHOWS = "scopes", "samples", "both"


class Show(CommandTest):
    def convert(self, file, to, *options):
        return self.run_command("convert", file, "-o", "-", "--to", to, *options).stdout

    def test_samples_change_nothing_about_scopes(self):
        for show in SHOWS:
            with self.subTest(show):
                self.assertEqual(
                    self.convert("sampled.flame", "bfg", "--show", show),
                    self.convert("profile.flame", "bfg"),
                )
                for command in ["report"], ["diff", "sampled.flame"]:
                    self.assertEqual(
                        self.json(*command, "sampled.flame", "--show", show)["scopes"],
                        self.json(*command, "profile.flame")["scopes"],
                    )

    def test_budgets_know_only_scopes(self):
        budgets = "--budget", "parse:self<=30ms", "--budget", "next_token:total<=1s"
        text = self.text("check", "sampled.flame", *budgets, status=1)
        self.assertEqual(text.count("FAIL"), 2)
        of_scope, of_function = text.splitlines()
        self.assertIn(of_scope, self.text("check", "profile.flame", *budgets, status=1))
        self.assertIn("it was only sampled", of_function)

    def test_each_merged_format_holds_what_is_shown(self):
        for to in "folded", "speedscope", "callgrind", "pstats", "dot", "svg", "html", "text":
            with self.subTest(to):
                self.assertIn(b"next_token", self.convert("sampled.flame", to))
                self.assertEqual(
                    self.convert("sampled.flame", to, "--show", "scopes"),
                    self.convert("profile.flame", to),
                )

    def test_samples_alone_have_whole_stacks(self):
        self.assertEqual(
            self.convert("sampled.flame", "folded", "--show", "samples").decode().splitlines(),
            [
                "main;load_fonts 80000",
                "main;open;parse;next_token 30000",
                "main;open;g_file_get_contents;g_read 24000",
            ],
        )
        self.assertRegex(
            self.text("report", "sampled.flame", "--show", "Samples", "--clock", "cpu"),
            r"\n +self +total +name\n +0 \w+ +134 ms +main\n",
        )

    def test_exports_count_each_moment_once(self):
        whole_ns = (212 + 70 + 80) * MS
        document = json.loads(self.convert("sampled.flame", "speedscope"))
        profile = document["profiles"][document["activeProfileIndex"]]
        self.assertEqual(sum(profile["weights"]), whole_ns)
        self.assertEqual(len(profile["weights"]), len(profile["samples"]))

        self.run_command("convert", "sampled.flame", "-o", "both.prof")
        stats = pstats.Stats(str(self.directory / "both.prof"))
        self.assertAlmostEqual(stats.total_tt, whole_ns / 1e9)

    def test_speedscope_keeps_its_timeline(self):
        with_samples, without = (
            json.loads(self.convert(file, "speedscope"))["profiles"]
            for file in ("sampled.flame", "profile.flame")
        )
        self.assertEqual(with_samples[:-1], without)
        reports = [
            self.json("report", "-", input=self.convert(file, "speedscope"))
            for file in ("sampled.flame", "profile.flame")
        ]
        self.assertEqual(*reports)

    def test_functions_are_compared_only_if_both_have_samples(self):
        self.assertIn("next_token", self.text("diff", "sampled.flame", "sampled.flame"))
        result = self.run_command("diff", "profile.flame", "sampled.flame")
        self.assertNotIn(b"next_token", result.stdout)
        self.assertIn(b"only scopes are compared", result.stderr)

    def test_a_profile_does_not_differ_from_its_export(self):
        for file in "profile.flame", "sampled.flame":
            export = self.convert(file, "folded")
            text = self.run_command("diff", file, "-", input=export).stdout.decode()
            self.assertRegex(text, r"\n +34 ms +34 ms +0 +0% +2 +– +parse\n")
            self.assertNotRegex(text, r"\b(new|gone)\b")
            for scope in self.json("diff", "-", file, input=export)["scopes"]:
                self.assertEqual(scope["baseline_total_ns"], scope["total_ns"])

    def test_weighted_stacks_are_samples_and_stand_for_scopes(self):
        stacks = b"main;parse 2000\nmain 1000\n"
        report = self.json("report", "-", input=stacks)
        for rows in report["functions"], report["scopes"]:
            totals = [(row["name"], row["total_ns"]) for row in rows]
            self.assertEqual(totals, [("main", 3 * MS), ("parse", 2 * MS)])
        self.run_command("check", "-", "--budget", "parse:total<=2ms", input=stacks)
        self.run_command("check", "-", "--budget", "parse:total<=1ms", input=stacks, status=1)

    def test_functions_follow_sort_and_limit(self):
        functions = self.json("report", "sampled.flame", "--sort", "self", "--limit", "3")
        self.assertEqual(
            [(row["name"], row["module"], row["self_ns"]) for row in functions["functions"]],
            [
                ("load_fonts", "test", 80 * MS),
                ("next_token", "test", 30 * MS),
                ("g_read", "libglib.so", 24 * MS),
            ],
        )

    def test_lack_of_samples_is_explained(self):
        result = self.run_command("report", "profile.flame", "--show", "samples")
        self.assertIn(b"No samples were recorded", result.stdout)
        self.assertIn(b"--sampling", result.stderr)
        self.assert_refused(["report", "profile.flame", "--show", "all"], "--show", "both")


main()
