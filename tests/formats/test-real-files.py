#!/usr/bin/env python3
"""The command on files that other tools wrote, and its files as Python's parser sees them."""

import collections
import gzip
import json
import resource
import subprocess
import sys
import unittest
from pathlib import Path

import flame_tap

COMMAND = sys.argv[1]
FIXTURES = Path(__file__).parent.parent / "fixtures"
EVERYTHING = FIXTURES / "flame" / "version-1.flame"


def run(*arguments, **options):
    return subprocess.run([COMMAND, *arguments], capture_output=True, check=False, **options)


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = flame_tap.make_directory(self)

    def output(self, *arguments, **options):
        result = run(*arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        if EVERYTHING not in arguments:
            self.assertEqual(result.stderr, b"")
        return json.loads(result.stdout)

    def convert(self, path, to, *arguments, **options):
        return self.output("convert", path, "-o", "-", "--to", to, *arguments, **options)

    def report(self, path, **options):
        scopes = self.output("report", path, "--json", **options)["scopes"]
        return {scope["name"]: scope for scope in scopes}


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(member) for key, member in value.items()}
    if isinstance(value, list):
        return [rounded(element) for element in value]
    return round(value, 9) if isinstance(value, float) else value


class Writers(Case):
    def test_bfg_gives_the_tree_of_each_vector(self):
        traces = sorted((FIXTURES / "bfg").glob("*.trace.json"))
        self.assertEqual(len(traces), 7)
        for trace in traces:
            with self.subTest(trace.name):
                expected = json.loads(Path(str(trace).replace(".trace.", ".bfg.")).read_bytes())
                expected["c"]["objectName"] = ""
                written = self.convert(trace, "bfg", "--min-duration", "1ms")
                self.assertEqual(rounded(written), rounded(expected))

    def test_bfg_vectors_come_back_as_they_were(self):
        for vector in (FIXTURES / "bfg").glob("*.bfg.json"):
            with self.subTest(vector.name):
                expected = json.loads(vector.read_bytes())
                self.assertEqual(rounded(self.convert(vector, "bfg")), rounded(expected))

    def test_bfg_of_nothing_is_a_bare_root(self):
        root = self.convert("-", "bfg", input=b"[]")["c"]["callStats"]
        self.assertEqual(root, {"stack": ["", "Code: ", 0, 0], "sampleCount": 0, "children": []})

    def test_bfg_has_the_program_and_lines(self):
        stats = self.convert(EVERYTHING, "bfg")["c"]
        self.assertEqual(stats["objectName"], "editor")
        self.assertEqual(
            stats["callStats"]["children"][-1]["stack"],
            ["[SLOT] on_save", "Code: [SLOT] on_save", 42, 0.079],
        )

    def test_any_name_is_valid_json(self):
        name = "".join(map(chr, range(1, 256))) + "\u2028😀</script>"
        trace = json.dumps([{"name": name, "ph": "X", "ts": 0, "dur": 1}]).encode()
        bfg, events, speedscope = (
            self.convert("-", to, input=trace) for to in ("bfg", "trace", "speedscope")
        )
        self.assertEqual(
            bfg["c"]["callStats"]["children"][0]["stack"][:2], [name, "Code: " + name]
        )
        self.assertEqual(events["traceEvents"][-1]["name"], name)
        self.assertEqual(speedscope["shared"]["frames"], [{"name": name}])

    def test_only_scopes_are_complete_events(self):
        names = collections.defaultdict(list)
        for event in self.convert(EVERYTHING, "trace")["traceEvents"]:
            names[event["ph"]].append(event["name"])
        self.assertEqual(names["X"], ["open", "read", "[SLOT] on_save", "übersetzen"])
        self.assertEqual(names["b"], ["iteration", "frame", "paint", "download", "(stall)"])
        self.assertEqual(names["e"], names["b"])
        self.assertEqual((names["i"], names["C"]), (["saved"], ["queue"]))

    def test_a_trace_has_a_clock_of_cpu_time(self):
        scopes = [("a", 0, 10, 7), ("b", 1, 3, 2), ("c", 5, 4, 4), ("d", 20, 5, 1)]
        trace = [dict(zip(("name", "ts", "dur", "tdur"), scope), ph="X") for scope in scopes]
        events = self.convert("-", "trace", input=json.dumps(trace).encode())["traceEvents"]
        self.assertEqual(
            [(event["tts"], event["tdur"]) for event in events if event["ph"] == "X"],
            [(0, 7), (0, 2), (2, 4), (7, 1)],
        )

    def test_says_what_perfetto_will_not_show(self):
        def convert(text):
            return run("convert", "-", "-o", "-", "--to", "trace", input=text).stderr.decode()

        self.assertNotIn("Perfetto", convert(b"a;" * 511 + b"a 1"))
        self.assertRegex(convert(b"a;" * 513 + b"a 1"), r"512 deep \(2 in all\).*Perfetto")
        self.assertIn("holds no samples", convert(b"a 1 1.0: 5 cpu-clock: 1f f (/a)"))

    def test_speedscope_events_nest(self):
        written = self.convert(EVERYTHING, "speedscope")
        frames = written["shared"]["frames"]
        self.assertEqual(
            [p["name"] for p in written["profiles"]], ["main", "indexer 200: pool (201)"]
        )
        self.assertEqual(
            [
                (e["type"], frames[e["frame"]]["name"], e["at"])
                for e in written["profiles"][0]["events"][:4]
            ],
            [("O", "open", 2e6), ("O", "read", 3e6), ("C", "read", 9e6), ("C", "open", 20e6)],
        )


class Readers(Case):
    def assert_counts(self, path, phase):
        document = json.loads(path.read_bytes())
        events = document["traceEvents"] if isinstance(document, dict) else document
        expected = collections.Counter(event["name"] for event in events if event["ph"] == phase)
        scopes = self.report(path)
        self.assertGreater(len(expected), 5)
        self.assertEqual({name: scope["calls"] for name, scope in scopes.items()}, expected)
        self.assertEqual(self.report("-", input=gzip.compress(path.read_bytes())), scopes)
        return events, scopes

    @flame_tap.needs("clang")
    def test_clang(self):
        (self.folder / "a.c").write_text('#include <stdio.h>\nint main () { return puts (""); }\n')
        subprocess.run(
            ["clang", "-O1", "-c", "-ftime-trace", "-ftime-trace-granularity=0", "a.c"],
            cwd=self.folder,
            check=True,
        )
        events, scopes = self.assert_counts(self.folder / "a.json", "X")

        whole = next(event for event in events if event["name"] == "ExecuteCompiler")
        self.assertEqual(scopes["ExecuteCompiler"]["total_ns"], 1000 * whole["dur"])
        root = self.convert(self.folder / "a.json", "bfg")["c"]["callStats"]
        self.assertIn("ExecuteCompiler", [child["stack"][0] for child in root["children"]])

    @flame_tap.needs("cmake", "make")
    def test_cmake(self):
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.18)\nproject(sample NONE)\n"
        )
        subprocess.run(
            ["cmake", "-B", "out", "--profiling-format=google-trace", "--profiling-output=trace"],
            cwd=self.folder,
            check=True,
            capture_output=True,
        )
        _, scopes = self.assert_counts(self.folder / "trace", "B")

        self.assertGreater(scopes["project"]["total_ns"], scopes["include"]["max_ns"])
        self.assertIn(b"CMakeLists.txt:2", run("report", self.folder / "trace").stdout)


class Limits(Case):
    """Each input would take gigabytes if it were read to its end."""

    def assert_refused(self, start, repeated, limit):
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (512 << 20, 512 << 20))

        if run("--version", preexec_fn=cap).returncode != 0:
            self.skipTest("a sanitizer does not run under a cap on memory")

        block = repeated * ((1 << 20) // len(repeated))
        with subprocess.Popen(
            [COMMAND, "report", "-"],
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            preexec_fn=cap,
        ) as process:
            with self.assertRaises(BrokenPipeError):
                process.stdin.write(start)
                for _ in range(100):
                    process.stdin.write(block)
            self.assertRegex(process.stderr.read().decode(), f"standard input.*limit of {limit}")
            self.assertEqual(process.wait(), 2)

    def test_endless_nesting(self):
        self.assert_refused(b"", b"[", "100000")
        self.assert_refused(b'{"c":{"callStats":', b'{"children":[', "100000")

    def test_endless_value(self):
        self.assert_refused(b'[{"name":"', b"x", "16 MiB")
        self.assert_refused(b"[", b" ", "16 MiB")
        self.assert_refused(b"", b"frame;", "16 MiB")

    def test_endless_profiles(self):
        self.assert_refused(b'{"profiles":[', b"{},", "100000 threads")

    def test_endless_binary_files(self):
        header = b"\x5e\x97\xca\xfd\1\1".ljust(256, b"\0")
        sample = b"\x20".ljust(16, b"\0") + b"\2".ljust(16, b"\0")
        if len(sys.argv) == 2:
            self.skipTest("built without protobuf-c and libsysprof-capture")
        cases = {"pprof": (b"\n\2\x08\1", b"\x12\0"), "sysprof": (header, sample)}
        for name in sys.argv[2:]:
            with self.subTest(name):
                start, repeated = cases[name]
                member = gzip.compress(repeated * (1 << 18))
                self.assert_refused(gzip.compress(start), member, "200 times")

    def test_gzip_bombs(self):
        for start, repeated in (
            (b"[", b'{"ph":"X","ts":0,"dur":0},'),
            (b"[", b'{"ph":"B","ts":0},'),
            (b'[{"args":{"a":[', b"0,"),
            (b'{"c":{"callStats":{"children":[', b"{},"),
            (b'{"profiles":[{"weights":[', b"0,"),
            (b"", b"a;b 1\n"),
            (b"", b"a 1 1.0: 5 cycles: 1f f (a)\n"),
            (b'{"timeDeltas":[', b"0,"),
        ):
            with self.subTest(start + repeated):
                member = gzip.compress(repeated * (1 << 18))
                self.assert_refused(gzip.compress(start), member, "200 times")


if __name__ == "__main__":
    flame_tap.main()
