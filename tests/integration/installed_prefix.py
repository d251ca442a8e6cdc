"""What is in the prefix, and whether the programs find their parts in it."""

import re

from flame_tap import needs
from installation import PREFIX, InstalledTest
from user import ENVIRONMENT, PROGRAMS, list_needed, needs_packages, run


def list_functions(header):
    declared = re.findall(r"^FLAME_AVAILABLE_IN_ALL\n.*?\b(flame_\w+)", header.read_text(), re.M)
    is_type = "G_DECLARE_FINAL_TYPE" in header.read_text()
    return {declared[0] + "_get_type", *declared[1:]} if is_type else set(declared)


@needs_packages("gtk4")
class PrefixTest(InstalledTest):
    def test_names(self):
        self.assertEqual(
            {path.name for path in PREFIX.glob("bin/*")},
            {"flame-profiler", "flame-profiler-viewer"},
        )
        self.assertEqual([path.name for path in PREFIX.glob("include/*")], ["flame-profiler-1"])
        self.assertEqual(
            {path.name for path in PREFIX.glob("lib/*.so.0")},
            {"libflame-profiler-1.so.0", "libflame-profiler-gtk-1.so.0"},
        )
        self.assertTrue((PREFIX / "share/man/man1/flame-profiler.1").exists())

    def test_library_and_command_need_no_gtk(self):
        for binary in ("bin/flame-profiler", "lib/libflame-profiler-1.so.0"):
            self.assertNotIn("libgtk-4", list_needed(PREFIX / binary))
        self.assertNotIn("gtk", self.shell("pkg-config", "--libs", "--static", "flame-profiler-1"))

    def test_the_probe_needs_only_libc(self):
        needed = list_needed(PREFIX / "lib/libflame-profiler-1.so.0")
        self.assertEqual({name for name in needed if "ld-" not in name}, {"libc"})
        self.assertIn("gio-2.0", self.shell("pkg-config", "--print-requires", "flame-profiler-1"))

    def test_stable_symbols_are_those_in_the_headers(self):
        headers = PREFIX.glob("include/flame-profiler-1/libflame/*.h")
        symbols = run(
            "nm", "-D", "--defined-only", "--with-symbol-versions", *PREFIX.glob("lib/*.so.0")
        )
        exported = re.findall(r"^\w+ [^A] (\S+)$", symbols, re.MULTILINE)

        self.assertEqual(
            {name.split("@")[0] for name in exported if not name.endswith("@FLAME_PRIVATE")},
            set().union(*map(list_functions, headers)),
        )

    def test_programs_find_their_parts_in_a_moved_prefix(self):
        self.write_example("requests.c")
        self.compile("requests.c")
        moved = PREFIX.rename(PREFIX.with_name("moved prefix"))
        self.addCleanup(moved.rename, PREFIX)
        self.environment = ENVIRONMENT
        self.command = moved / "bin/flame-profiler"

        found = {"FLAME_PROFILER": "1", "LD_LIBRARY_PATH": str(moved / "lib")}
        self.shell("./program", env=found)
        self.assertEqual(self.count_calls("ids.flame"), {"make an id": 1000})

        self.compile(PROGRAMS / "unmodified.c", packages=["gio-2.0"])
        self.shell(self.command, "record", "-o", "out.flame", "./program")
        self.assertEqual(self.count_calls()["[SIG] GCancellable::cancelled"], 1)
        self.assertIn("BASELINE", self.shell(moved / "bin/flame-profiler-viewer", "--help"))

    @needs("gi-docgen", "g-ir-scanner")
    def test_reference_has_the_doc_comments(self):
        for page, words in {
            "flame-profiler-1/func.SCOPE.html": "enclosing block",
            "flame-profiler-1/func.span_begin.html": "asynchronous work",
            "flame-profiler-1/method.Profile.save.html": "whole or not at all",
            "flame-profiler-gtk-1/class.Panel.html": "flame.export-to",
        }.items():
            self.assertIn(words, (PREFIX / "share/doc" / page).read_text())
