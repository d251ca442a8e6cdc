#!/usr/bin/env python3
"""What each command prints and writes."""

import contextlib
import os
import pty
import re
import select
import subprocess
import unicodedata

from command import COMMAND, MS, CommandTest
from flame_tap import main, needs
from samples import HOSTILE, NOTES, export

# Of the random samples, the first has CPU times and the second has two workers.
WITH_CPU_TIME, WITH_WORKERS = 1, 2
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def width(text):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


class Report(CommandTest):
    def test_json_has_exact_figures(self):
        scopes = {s["name"]: s for s in self.json("report", export("calls", "flame"))["scopes"]}
        keys = "calls", "total_ns", "self_ns", "max_ns", "p50_ns"
        self.assertEqual(
            [scopes["parse"][k] for k in keys], [3, 40 * MS, 30 * MS, 40 * MS, 30 * MS]
        )
        self.assertEqual([scopes["tiny"][k] for k in keys], [2, MS, MS, MS // 2, None])

    def test_sorts_by_any_column(self):
        for column, expected in {
            "calls": "lookup open parse on_timeout",
            "self": "on_timeout open parse lookup",
            "Self per call": "on_timeout open parse lookup",
            "total/call": "on_timeout open parse lookup",
            "p95": "on_timeout open parse lookup",
            "name": "lookup on_timeout open parse",
        }.items():
            with self.subTest(column):
                names = self.names("report", "profile.flame", "--sort", column)
                self.assertEqual(names, expected.split())

    def test_filters_in_any_case_and_locale(self):
        profile = export(WITH_CPU_TIME, "flame")
        self.assertEqual(self.names("report", profile, "--filter", "ÜBER"), ["übersetzen"])
        self.assertEqual(self.names("report", profile, "--filter", "APP.C:20"), ["walk"])
        self.assertIn("matches “zzz”", self.text("report", profile, "--filter", "zzz"))

    def test_only_the_table_is_limited_by_default(self):
        profile = export("names", "flame")
        self.assertEqual(len(self.names("report", profile)), 20000)
        self.assertEqual(len(self.names("report", profile, "--limit", "3")), 3)
        self.assertIn("19,950 more", self.text("report", profile))
        self.assertEqual(self.text("report", profile, "--limit=0").count("function_"), 20000)

    def test_columns_line_up_in_any_script(self):
        lines = self.text("report", export(WITH_CPU_TIME, "flame")).splitlines()
        starts = [width(m[1]) for line in lines if (m := re.match("(.*)(src/app|location)", line))]
        self.assertGreater(len(starts), 5)
        self.assertEqual(len(set(starts)), 1)

    def test_the_text_format_is_the_report(self):
        for name in "table.txt", "table.log":
            self.run_command("convert", "profile.flame", "-o", name)
            self.assertEqual(self.files()[name].decode(), self.text("report", "profile.flame"))

    def test_weighted_stacks_show_only_what_they_have(self):
        lines = self.text("report", "-", input=b"a;b 10\na 5\n").splitlines()
        self.assertEqual(lines[-3:], [" self  total  name", " 5 µs  15 µs  a", "10 µs  10 µs  b"])

    def test_skipped_lines_get_one_warning(self):
        result = self.run_command("report", "-", input=b"a 5\nbad\na 5\nworse\na 5\n")
        self.assertRegex(result.stderr.decode(), r"\A.*skipped 2 .*\n\Z")

    def test_empty_and_deep_profiles(self):
        empty = export("empty", "flame")
        self.assertIn("No scopes", self.text("report", empty))
        self.assertEqual(self.names("report", empty), [])
        self.assertEqual(self.names("diff", empty, empty), [])
        self.assertEqual(len(self.names("report", export("deep", "flame"))), 10)


class Selection(CommandTest):
    def count_calls(self, *arguments):
        return sum(scope["calls"] for scope in self.json("report", *arguments)["scopes"])

    def test_sources_add_up_to_all(self):
        profile = export(WITH_WORKERS, "flame")
        calls = {
            source: self.count_calls(profile, "--source", source)
            for source in ("all", "main", "workers", "100", "200", "300")
        }
        self.assertTrue(all(calls.values()))
        self.assertEqual(calls["main"], calls["100"])
        self.assertEqual(calls["workers"], calls["200"] + calls["300"])
        self.assertEqual(calls["all"], calls["main"] + calls["workers"])

    def test_threads_add_up_to_all(self):
        profile = export(WITH_CPU_TIME, "flame")
        calls = [self.count_calls(profile, "--thread", thread) for thread in ("main", "101", "102")]
        self.assertEqual(sum(calls), self.count_calls(profile))

    def test_the_cpu_clock_applies_to_reports_and_exports(self):
        profile = export(WITH_CPU_TIME, "flame")
        expected = {s["name"]: s["cpu_ns"] for s in self.json("report", profile)["scopes"]}
        self.run_command("convert", profile, "-o", "cpu.flame", "--clock", "cpu")
        for arguments in [profile, "--clock", "cpu"], ["cpu.flame"]:
            scopes = self.json("report", *arguments)["scopes"]
            self.assertEqual({s["name"]: s["total_ns"] for s in scopes}, expected)


class Stalls(CommandTest):
    def test_json_has_paths_worst_first(self):
        stalls = self.json("stalls", export("eventful", "flame"))["stalls"]
        self.assertEqual(
            [(s["start_ns"], s["duration_ns"], s["cpu_ns"], s["path"]) for s in stalls],
            [
                (2000 * MS, 200 * MS, 190 * MS, ["on_timeout", "reflow"]),
                (1000 * MS, 60 * MS, 0, []),
            ],
        )

    def test_having_none_is_told_from_not_knowing(self):
        self.assertIn("never busy for longer than 50 ms", self.text("stalls", "baseline.flame"))
        self.assertIn("no main loop was watched", self.text("stalls", export("calls", "flame")))
        self.assertEqual(self.json("stalls", "baseline.flame")["stalls"], [])


class Comparing(CommandTest):
    def test_diff_lists_the_largest_change_first(self):
        scopes = self.json("diff", "profile.flame", "baseline.flame", "--filter", "E")["scopes"]
        self.assertEqual(
            [(s["name"], s["baseline_total_ns"] / MS, s["total_ns"] / MS) for s in scopes],
            [("on_timeout", 212, 0), ("open", 70, 58), ("parse", 34, 22)],
        )

    def test_check_has_a_line_for_each_budget(self):
        kept, broken = "--budget=parse:max<=19ms", "--budget=parse:max<=18ms"
        self.assertRegex(self.text("check", "profile.flame", kept), r"\Aok .* 19 ms\n\Z")
        lines = self.text("check", "profile.flame", broken, kept, status=1).splitlines()
        self.assertEqual([line.split()[0] for line in lines], ["FAIL", "ok"])

    def test_check_takes_any_name(self):
        budget = "--budget=[SIG] GtkLabel::notify::label:calls<=100"
        self.text("check", export(WITH_CPU_TIME, "flame"), budget, "--budget=描画:max<=1s")

    def test_check_against_a_baseline(self):
        arguments = "check", "profile.flame", "--baseline", "baseline.flame"
        self.assertIn("parse", self.text(*arguments, "--max-regression", "50%", status=1))
        self.assertIn("1 ms", self.text(*arguments, "--max-regression", "60%"))
        self.text(*arguments, "--max-regression", "60%", "--budget=x:max<=1s", status=1)
        self.text("check", "baseline.flame", "--baseline", "profile.flame")

    def test_a_baseline_with_nothing_in_common_fails(self):
        arguments = "check", "profile.flame", "--baseline", export("empty", "flame")
        self.assertIn("cannot be decided", self.text(*arguments, status=1))


class Writing(CommandTest):
    def test_a_dash_is_standard_input_or_output(self):
        data = self.run_command("convert", "profile.flame", "-o", "-", "--to", "flame").stdout
        self.assertEqual(self.json("report", "-", input=data), self.json("report", "profile.flame"))

    def test_any_file_name_will_do(self):
        for name in b"-dash.flame", b"bad \xff.flame", "描画 two words.flame".encode():
            self.run_command("convert", "-o", name, "profile.flame")
            self.assertIn("reflow", self.text("stalls", "--", name))

    def test_min_duration_thins_the_timeline_only(self):
        self.run_command("convert", "profile.flame", "-o", "thin.flame", "--min-duration", "20 ms")
        parse = self.json("report", "thin.flame", "--filter", "parse")["scopes"][0]
        self.assertEqual((parse["total_ns"], parse["p50_ns"]), (34 * MS, None))

    def test_prune_reaches_the_call_graph(self):
        arguments = "convert", "profile.flame", "-o", "-", "--to", "dot"
        self.assertNotIn("lookup", self.text(*arguments))
        self.assertIn("lookup", self.text(*arguments, "--prune", "0,1%"))

    @needs("dot")
    def test_bundle_writes_a_set_for_each_process(self):
        listed = self.text("bundle", export("eventful", "flame"), "-o", "a/b").splitlines()
        written = [str(p.relative_to(self.directory)) for p in self.directory.glob("a/b/*")]
        self.assertCountEqual(listed, written)
        self.assertEqual(
            [re.sub(r"-\d{8}-\d{6}", "", path) for path in listed],
            [
                f"a/b/{process}.{suffix}"
                for process in ("test-100", "helper-200")
                for suffix in ("prof", "txt", "callgrind", "dot", "png", "html")
            ],
        )
        tables = [(self.directory / path).read_text() for path in listed if path.endswith(".txt")]
        self.assertEqual(["on_timeout" in table for table in tables], [True, False])


class EveryCommand(CommandTest):
    def test_says_what_was_dropped_and_who_died(self):
        profile = export("eventful", "flame")
        for arguments in (
            ["report", profile],
            ["report", profile, "--json"],
            ["stalls", profile],
            ["stalls", profile, "--json"],
            ["diff", "profile.flame", profile],
            ["diff", profile, "profile.flame", "--json"],
            ["check", profile, "--budget", "tick:total<=10s"],
            ["convert", profile, "-o", "copy.flame"],
        ):
            with self.subTest(arguments):
                said = self.text(*arguments, stderr=subprocess.STDOUT)
                for note in NOTES:
                    self.assertIn(note, said)

    def test_names_stay_text(self):
        profile = export("hostile", "flame")
        self.assertCountEqual(self.names("report", profile), ["main", *HOSTILE])
        self.assertCountEqual(self.names("diff", profile, profile), ["main", *HOSTILE])
        for status, *arguments in (
            [0, "report", profile],
            [0, "stalls", profile],
            [0, "diff", profile, profile],
            [1, "check", profile, "--budget", "\033[31mrod:max<=1s"],
            [2, "report", profile, "--source", "\033[2J"],
        ):
            with self.subTest(arguments):
                said = self.text(*arguments, stderr=subprocess.STDOUT, status=status)
                self.assertNotRegex(said, CONTROL)
                self.assertNotIn("\nfn=", said)

    def test_is_not_recorded_itself(self):
        before = self.files()
        env = {"FLAME_PROFILER": "record", "FLAME_PROFILER_OUTPUT": "profile.flame"}
        self.assertEqual(self.run_command("report", "profile.flame", env=env).stderr, b"")
        self.assertEqual(self.files(), before)


class Terminal(CommandTest):
    @contextlib.contextmanager
    def terminal(self):
        ours, theirs = pty.openpty()
        with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as device:
            yield screen, device

    def read_screen(self, screen, device):
        device.write(b"END")
        device.flush()
        shown = b""
        while not shown.endswith(b"END"):
            shown += screen.read(4096)
        return shown.removesuffix(b"END")

    def test_colour_is_for_terminals_that_want_it(self):
        for term, no_color, expected in (
            ("xterm", "", True),
            ("xterm", "1", False),
            ("dumb", "", False),
        ):
            with self.subTest(term=term, no_color=no_color), self.terminal() as (screen, device):
                env = {"TERM": term, "NO_COLOR": no_color}
                self.run_command("report", "profile.flame", stdout=device, env=env)
                self.assertEqual(b"\033[" in self.read_screen(screen, device), expected)

    def test_slow_input_shows_progress_and_erases_it(self):
        with self.terminal() as (screen, device), subprocess.Popen(
            [COMMAND, "report", "-"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=device,
            env={**os.environ, "TERM": "xterm"},
        ) as process:
            while not select.select([screen], [], [], 0.05)[0]:
                process.stdin.write(b"main;work 1\n" * 10_000)
            process.stdin.close()
            self.assertEqual(process.wait(), 0)
            self.assertRegex(self.read_screen(screen, device), rb"(?s)Reading.*\r\033\[K\Z")


class Summary(CommandTest):
    def test_json_has_the_startup_and_the_frames(self):
        answer = self.json("summary", "troubled.flame")
        self.assertEqual((answer["startup_ns"], answer["frames"]), (400 * MS, None))
        self.assertEqual(
            [(each["kind"], each["path"]) for each in answer["findings"]],
            [("startup", ["load_settings"]), ("stall", ["read_cache"])],
        )

    def test_frames_and_spans_come_through_other_formats(self):
        self.text("convert", "scrolling.flame", "-o", "x.trace.json")
        self.assertEqual(self.json("summary", "x.trace.json")["frames"]["count"], 24)
        self.assertEqual(
            self.json("report", "x.trace.json")["spans"],
            [{"name": "load", "calls": 1, "total_ns": 140 * MS, "max_ns": 140 * MS}],
        )


class Range(CommandTest):
    def test_it_narrows_any_answer(self):
        self.assertEqual(self.names("report", "profile.flame", "--range", "1s.."), ["on_timeout"])
        self.assertEqual(self.json("stalls", "profile.flame", "--range", " .. 1 s")["count"], 0)

    def test_a_saved_one_remembers_what_it_lacks(self):
        self.text("convert", "profile.flame", "--range", "..1s", "-o", "part.flame")
        verdict = self.text("check", "part.flame", "--budget", "lookup:calls<=0", status=1)
        self.assertIn("a range lacks", verdict)
        self.assertEqual(self.json("report", "part.flame")["duration_ns"], 1000 * MS)

    def test_bad_ones_are_refused(self):
        self.text("convert", "sampled.flame", "-o", "x.folded")
        self.assert_refused(["report", "x.folded", "--range", "..1ms"], "no timeline")
        for text, word in ("1s", "2s..3.5s"), ("2s..1s", "end"), ("1..2s", "“1”"), ("3s..", "2 s"):
            self.assert_refused(["report", "profile.flame", "--range", text], word)


class Verdicts(CommandTest):
    def test_the_text_tells_of_the_startup_a_lock_and_a_stop(self):
        self.assertEqual(
            self.text("stalls", "troubled.flame").splitlines()[:7],
            [
                "Start-up: 400 ms, of which 300 ms computing, in load_settings",
                "      300 ms, computing, in load_settings",
                "      100 ms, waiting, in doze",
                "1 stall:",
                "  200 ms, waiting for a lock, in read_cache; held by indexer, in rebuild_cache"
                "  [at 500 ms]",
                "  501 ms, but only because the process was stopped for 500 ms  [at 1 s]",
                "Sampled with timers, 250 times in a second of CPU time (1,000 asked for); "
                "4 ms of CPU time was missed.",
            ],
        )

    def test_json_has_the_same(self):
        answer = self.json("stalls", "troubled.flame")
        locked, stopped = answer["stalls"]
        self.assertEqual((answer["count"], answer["startup_ns"]), (1, 400 * MS))
        self.assertEqual(locked["blocked_by"], {"thread": "indexer", "path": ["rebuild_cache"]})
        self.assertEqual(
            locked["parts"], [{"path": ["read_cache"], "duration_ns": 200 * MS, "state": "waiting"}]
        )
        self.assertEqual(
            stopped["parts"][0], {"path": [], "duration_ns": 500 * MS, "state": "stopped"}
        )
        for note, words in zip(
            answer["notes"], ["2 processes", "stopped for 500 ms", "“jump”", "seccomp"], strict=True
        ):
            self.assertIn(words, note)

    def test_the_true_rate_is_not_made_up_for_some_threads(self):
        self.assertIn(
            "Sampled with timers (1,000 asked for).",
            self.text("report", "troubled.flame", "--thread", "main"),
        )

    def test_choosing_a_process_gets_around_those_left_out(self):
        check = ["check", "troubled.flame", "--budget", "(stall):max<=200ms"]
        self.assertIn("processes are left out", self.text(*check, status=1))
        self.assertIn("measured 200 ms", self.text(*check, "--source", "main"))


main()
