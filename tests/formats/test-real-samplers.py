#!/usr/bin/env python3
"""Each function's time in another profiler's file, against what that profiler makes of it."""

import collections
import json
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

import flame_tap

COMMAND = Path(sys.argv[1]).absolute()

C_PROGRAM = """
#include <pthread.h>
volatile long sum;
void leaf (int n) { while (n--) sum++; }
void *work (void *unused) { leaf (20000000); return 0; }
void *pool (void *unused) { pthread_setname_np (pthread_self (), "pool 2"); return work (0); }
int main (void) { pthread_t t; pthread_create (&t, 0, pool, 0); work (0); pthread_join (t, 0); }
"""

PLACE_PROGRAM = """
#include <stdio.h>
void *place (void) { return __builtin_return_address (0); }
void before (void) {}
int wanted (void) { return printf ("%p\\n", place ()); }
int main (void) {
  FILE *maps = fopen ("/proc/self/maps", "r");
  wanted ();
  for (int c; (c = getc (maps)) != EOF;) putchar (c);
}
"""

JS_PROGRAM = """
function spin(ms) { for (const end = Date.now() + ms; Date.now() < end; ); }
function parse() { spin(60); }
parse();
spin(30);
"""

GO_PROGRAM = """
package main
import ("os"; "runtime/pprof"; "time")
var kept [][]byte
func spin(d time.Duration) { for end := time.Now().Add(d); time.Now().Before(end); {} }
func parse() { spin(300 * time.Millisecond) }
func main() {
  cpu, _ := os.Create("cpu.pprof")
  heap, _ := os.Create("heap.pprof")
  pprof.StartCPUProfile(cpu)
  parse()
  spin(100 * time.Millisecond)
  pprof.StopCPUProfile()
  for i := 0; i < 20; i++ { kept = append(kept, make([]byte, 1 << 20)) }
  pprof.Lookup("allocs").WriteTo(heap, 0)
}
"""


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = flame_tap.make_directory(self)

    def shell(self, *command):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def functions(self, name, member):
        times = collections.Counter()
        for function in json.loads(self.shell(COMMAND, "report", name, "--json"))["functions"]:
            times[function["name"]] += function[member]
        return times


@flame_tap.needs("perf", "cc")
class Perf(Case):
    def record(self, *options):
        (self.folder / "a.c").write_text(C_PROGRAM)
        self.shell("cc", "-D_GNU_SOURCE", "-fno-omit-frame-pointer", "-pthread", "a.c", "-omy app")
        command = ["perf", "record", "-N", "--no-bpf-event", "-operf.data", *options, "./my app"]
        if subprocess.run(command, cwd=self.folder, capture_output=True).returncode != 0:
            self.skipTest("perf may not record here" + (" without root" if os.geteuid() else ""))
        (self.folder / "a.perf").write_text(self.shell("perf", "script", "-i", "perf.data"))

    def test_self_times_are_the_periods_of_perf_report(self):
        for options in ([], ["-g"], ["--sample-cpu", "-e", "page-faults:u"]):
            with self.subTest(options):
                self.record("-e", "cpu-clock:u", *options)
                layout = ["--stdio", "--no-children", "-gnone", "-Fperiod,sym"]
                report = self.shell("perf", "report", "-i", "perf.data", *layout)
                clock = next(part for part in report.split("# Samples") if "'cpu-clock" in part)
                expected = collections.Counter()
                for period, name in re.findall(r"^ *(\d+) +\[\.\] (?!0x)(\S+)", clock, re.M):
                    expected[name] += int(period)

                times = self.functions("a.perf", "self_ns")
                self.assertGreater(expected["leaf"], 0)
                self.assertEqual({name: times[name] for name in expected}, expected)

    def test_its_own_file_is_named(self):
        self.record("-e", "cpu-clock:u")
        result = subprocess.run([COMMAND, "report", self.folder / "perf.data"], capture_output=True)
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"perf script", result.stderr)


@flame_tap.needs("node")
class Node(Case):
    def test_self_times_follow_from_the_samples(self):
        (self.folder / "a.js").write_text(JS_PROGRAM)
        self.shell("node", "--cpu-prof", "--cpu-prof-name=a.cpuprofile", "a.js")
        profile = json.loads((self.folder / "a.cpuprofile").read_text())

        names = {node["id"]: node["callFrame"]["functionName"] for node in profile["nodes"]}
        now, samples = profile["startTime"], []
        for node, delta in zip(profile["samples"], profile["timeDeltas"]):
            now += delta
            samples.append((now, names[node]))
        samples.sort(key=lambda sample: sample[0])
        expected = collections.Counter()
        for (start, name), (end, _) in zip(samples, samples[1:] + [(profile["endTime"], "")]):
            expected[name] += 1000 * max(end - start, 0)
        del expected[""]

        times = self.functions("a.cpuprofile", "self_ns")
        self.assertGreater(expected["spin"], 0)
        self.assertEqual({name: times[name] for name in expected}, expected)


@flame_tap.needs("go")
class Go(Case):
    def top(self, name, unit):
        """Each function's self and total, as pprof has them."""
        options = ["-top", "-nodefraction=0", "-symbolize=none", f"-unit={unit}"]
        text = self.shell("go", "tool", "pprof", *options, name)
        rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(\S+)", text, re.M)
        return {name: (int(flat), int(cum)) for flat, cum, name in rows}

    def report(self, name, ns_per_unit):
        own, total = (self.functions(name, member) for member in ("self_ns", "total_ns"))
        return {name: (own[name] // ns_per_unit, total[name] // ns_per_unit) for name in total}

    def test_times_are_those_of_pprof_both_ways(self):
        if "pprof" not in sys.argv[2:]:
            self.skipTest("built without protobuf-c")
        (self.folder / "a.go").write_text(GO_PROGRAM)
        self.shell("env", f"GOCACHE={self.folder}/cache", "go", "run", "a.go")

        expected = self.top("cpu.pprof", "ns")
        self.assertGreater(expected["main.parse"][1], 0)
        self.assertEqual(self.report("cpu.pprof", 1), expected)
        self.assertEqual(self.report("heap.pprof", 1000), self.top("heap.pprof", "B"))

        self.shell(COMMAND, "convert", "cpu.pprof", "-o", "ours.pb.gz")
        self.assertEqual(self.top("ours.pb.gz", "ns"), expected)


def varint(value):
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + varint(value // 128)


def field(number, value):
    if isinstance(value, int):
        return varint(8 * number) + varint(value)
    return varint(8 * number + 2) + varint(len(value)) + value


@flame_tap.needs("cc", "objcopy")
class Addresses(Case):
    def write_profile(self, *options):
        """One sample in wanted(), with no name, where the running program says that it is."""
        build_id = b"0123456789abcdef"
        (self.folder / "a.c").write_text(PLACE_PROGRAM)
        self.shell("cc", "-g", f"-Wl,--build-id=0x{build_id.decode()}", *options, "a.c", "-oapp")
        output = self.shell("./app")
        start, offset = re.search(r"^(\w+)-\w+ r-xp (\w+) .*/app$", output, re.M).groups()
        texts = b"", b"cpu", b"ns", bytes(self.folder / "app"), build_id
        mapping = field(2, int(start, 16)) + field(4, int(offset, 16)) + field(5, 3) + field(6, 4)
        (self.folder / "a.pprof").write_bytes(
            field(1, field(1, 1) + field(2, 2))
            + field(2, field(1, 1) + field(2, 500))
            + field(3, field(1, 1) + mapping)
            + field(4, field(1, 1) + field(2, 1) + field(3, int(output.split()[0], 16)))
            + b"".join(field(6, text) for text in texts)
        )

    def test_symbolize_names_them(self):
        if not {"pprof", "libdw"} <= set(sys.argv[2:]):
            self.skipTest("built without protobuf-c or libdw")
        for options in (["-pie", "-fPIE"], ["-no-pie"], ["-Wl,--section-start=.init=0x900500"]):
            with self.subTest(options):
                self.write_profile(*options)
                self.assertEqual(self.functions("a.pprof", "self_ns"), {"[app]": 500})
                self.shell(COMMAND, "symbolize", "a.pprof", "-o", "a.flame")
                self.assertEqual(self.functions("a.flame", "self_ns"), {"wanted": 500})

                refused = subprocess.run(
                    [COMMAND, "symbolize", self.folder / "a.pprof"], capture_output=True
                )
                self.assertEqual(refused.returncode, 2)
                self.assertIn(b"with -o", refused.stderr)

                self.shell("objcopy", "--only-keep-debug", "app", "app.debug")
                (self.folder / "app").unlink()
                self.shell(COMMAND, "symbolize", "a.pprof", "--debug-dir=.", "-o", "a.flame")
                self.assertEqual(self.functions("a.flame", "self_ns"), {"wanted": 500})


if __name__ == "__main__":
    flame_tap.main()
