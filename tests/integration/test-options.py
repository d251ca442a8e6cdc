#!/usr/bin/env python3
"""Builds with every feature off, and with one at a time on top of that."""

import shutil
import unittest

from flame_tap import main, needs
from user import AVAILABLE, HOME, PLAIN, PROGRAMS, PYTHON, UserTest, list_needed
from user import make_repository, needs_packages, once, run

BUILD = HOME / "build"
PREFIX = HOME / "prefix"
FEATURES = ["gtk", "json-import", "pprof", "sysprof", "symbols", "preload", "introspection", "docs"]

TOOLS = PREFIX / "lib/flame-profiler-1/libflame-tools.so"


@once
def set_up():
    run("meson", "setup", BUILD, make_repository(), *PLAIN, f"--prefix={PREFIX}", "--libdir=lib")


def configure(*wanted, tests="false"):
    set_up()
    features = [f"-D{name}={'enabled' if name in wanted else 'disabled'}" for name in FEATURES]
    run("meson", "configure", BUILD, *features, f"-Dtests={tests}")


def install(*wanted):
    configure(*wanted)
    shutil.rmtree(PREFIX, ignore_errors=True)
    run("meson", "install", "-C", BUILD)


@needs("git")
class OptionTest(UserTest):
    """In the order of their names, which builds the least: the last changes the library."""

    command = PREFIX / "bin/flame-profiler"
    environment = {
        "PKG_CONFIG_PATH": f"{PREFIX}/lib/pkgconfig",
        "LD_LIBRARY_PATH": f"{PREFIX}/lib",
        "GI_TYPELIB_PATH": f"{PREFIX}/lib/girepository-1.0",
    }

    def assert_records(self):
        self.write_example("requests.c")
        self.compile("requests.c")
        self.shell("./program", env=AVAILABLE)
        self.assertEqual(self.count_calls("ids.flame"), {"make an id": 1000})

    def test_all_off(self):
        install()
        self.assert_records()
        self.assertLessEqual(
            {name for name in list_needed(TOOLS) if "ld-" not in name},
            {"libc", "libm", "libgcc_s"}
            | {"libglib-2.0", "libgobject-2.0", "libgio-2.0", "libjson-glib-1.0"},
        )
        self.assertEqual(
            {path.name for path in PREFIX.glob("lib/**/*.so*")},
            {"libflame-profiler-1.so", "libflame-profiler-1.so.0", TOOLS.name},
        )

        self.shell(self.command, "convert", "ids.flame", "-o", "ids.trace.json")
        self.assertIn("yajl", self.shell(self.command, "report", "ids.trace.json", status=2))

    def test_all_off_passes_its_own_test(self):
        configure(tests="true")
        run("meson", "test", "-C", BUILD, "--print-errorlogs", "no-json")

    @needs("Xvfb")
    @needs_packages("gtk4")
    def test_gtk(self):
        install("gtk")
        self.write_example("builder.c")
        self.compile("builder.c", packages=["flame-profiler-gtk-1"])
        self.assertEqual(self.show_windows("./program", env=AVAILABLE), 1)

    @needs("g-ir-scanner", "gi-docgen")
    @unittest.skipUnless(PYTHON, "PyGObject not installed")
    def test_introspection_and_docs(self):
        install("introspection", "docs")
        self.write_example("primes.py")
        self.shell(PYTHON, "primes.py", env=AVAILABLE)
        self.assertEqual(self.count_calls("primes.flame")["is_prime"], 2000)
        self.assertEqual([path.name for path in PREFIX.glob("share/doc/*")], ["flame-profiler-1"])

    def test_preload(self):
        install("preload")
        self.compile(PROGRAMS / "unmodified.c", packages=["gio-2.0"])
        self.shell(self.command, "record", "-o", "out.flame", "./program")
        self.assertEqual(self.count_calls()["[SIG] GCancellable::cancelled"], 1)

    @needs_packages("libdw")
    def test_symbols(self):
        install("symbols")
        self.assert_records()
        needed = list_needed(TOOLS)
        self.assertEqual(needed & {"libdw", "libyajl"}, {"libdw"})


if __name__ == "__main__":
    main()
