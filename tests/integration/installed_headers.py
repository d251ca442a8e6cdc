"""The headers under the strict warnings of each compiler and language."""

import re

from flame_tap import needs
from installation import InstalledTest
from user import PROGRAMS, RECORDING, list_needed, needs_packages

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wundef", "-Werror"]
LANGUAGES = {
    "gcc": ["-xc", "-std=c11", "-Wdeclaration-after-statement"],
    "clang": ["-xc", "-std=c11", "-Wdeclaration-after-statement"],
    "g++": ["-xc++", "-std=c++17"],
    "clang++": ["-xc++", "-std=c++17"],
}


@needs(*LANGUAGES)
class HeaderTest(InstalledTest):
    def compile_strictly(self, compiler, *arguments, package="flame-profiler-1"):
        """Other libraries' headers count as the system's, so that the warnings are about ours."""
        flags = self.shell("pkg-config", "--cflags", package).split()
        flags = [flag if "flame" in flag else re.sub("^-I", "-isystem", flag) for flag in flags]
        self.shell(compiler, *LANGUAGES[compiler], *STRICT, *flags, *arguments)

    def build_and_record(self, compiler, source):
        libraries = self.shell("pkg-config", "--libs", "flame-profiler-1").split()
        self.compile_strictly(compiler, "-O2", source, "-o", "program", *libraries)
        self.shell("./program", env=RECORDING)

    def test_every_macro_records(self):
        for compiler in LANGUAGES:
            with self.subTest(compiler):
                self.build_and_record(compiler, PROGRAMS / "macros.c")
                self.assertEqual(
                    self.count_calls(),
                    {
                        **dict.fromkeys(["main", "first", "second", "[SIG] changed"], 1),
                        **dict.fromkeys(["[SLOT] on_changed", "[SLOT] named", "even", "odd"], 1),
                        "round": 2,
                    },
                )

    def test_exception_ends_the_scopes_that_it_passes(self):
        for compiler in ("g++", "clang++"):
            with self.subTest(compiler):
                self.build_and_record(compiler, PROGRAMS / "exceptions.cpp")
                stacks = self.read_stacks()
                self.assertIn("main;operator();lambda;fail", stacks)
                self.assertEqual([stack for stack in stacks if "caught" in stack], ["main;caught"])

    def test_disabled_macros_need_no_library_and_leave_no_trace(self):
        source = (PROGRAMS / "macros.c").read_text()
        bare = re.sub(r"FLAME_(SCOPE|PROFILE)\w* \(.*?\);|#include <libflame/.*", "", source)

        def build(compiler, text, *flags):
            (self.directory / "source.c").write_text(text)
            self.compile_strictly(compiler, "source.c", "-o", "program", *flags)
            return (self.directory / "program").read_bytes()

        for compiler in LANGUAGES:
            with self.subTest(compiler):
                unoptimised = build(compiler, source, "-DFLAME_DISABLE", "-O0")
                self.assertNotIn(b"flame", unoptimised.lower())
                self.assertNotIn("libflame-profiler-1", list_needed(self.directory / "program"))
                self.shell("./program")
                self.assertTrue(
                    build(compiler, source, "-DFLAME_DISABLE", "-O2")
                    == build(compiler, bare, "-w", "-O2")
                )

    def test_constants_in_programs_keep_their_values(self):
        self.compile_strictly("gcc", "-fsyntax-only", PROGRAMS / "constants.c")

    @needs_packages("gtk4")
    def test_panel_header(self):
        (self.directory / "source.c").write_text("#include <libflame/flame-gtk.h>\n")
        for compiler in LANGUAGES:
            with self.subTest(compiler):
                self.compile_strictly(
                    compiler, "-fsyntax-only", "source.c", package="flame-profiler-gtk-1"
                )
