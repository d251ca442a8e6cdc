"""The code in the README and the manual does what they say."""

import json
import unittest

from flame_tap import needs
from installation import InstalledTest
from pages import list_blocks
from user import AVAILABLE, PROGRAMS, PYTHON, RECORDING
from user import list_needed, make_readme_app, needs_packages


class ExampleTest(InstalledTest):
    def build_example(self, name, **options):
        self.write_example(name)
        self.compile(name, **options)

    @needs("Xvfb")
    @needs_packages("gtk4")
    def test_readme_app(self):
        make_readme_app(self.directory)
        self.shell("meson", "setup", "_build")
        self.shell("meson", "compile", "-C", "_build")
        self.assert_readme_app_works("_build/app")

    @needs("Xvfb")
    @needs_packages("gtk4")
    def test_readme_commands_for_an_unchanged_program(self):
        (commands,) = [text for _, _, text in list_blocks() if "record ./app  " in text]
        self.compile(PROGRAMS / "plain-app/app.c", packages=["gtk4"])
        self.shell("mv", "program", "app")
        self.show_windows("sh", "-ec", commands, env={})
        self.assertEqual(self.count_calls("profile.flame")["[SLOT] on_activate"], 1)

    def test_scopes(self):
        self.write_example("scopes.c")
        self.write_example("try-scopes.sh")
        self.assertIn("hash", self.shell("sh", "-e", "try-scopes.sh"))
        self.assertEqual(
            self.count_calls("scopes.flame"), {"main": 1, "scopes.c": 1, "read": 1, "hash": 1}
        )

    def test_release_build_leaves_the_profiler_out(self):
        self.write_example("scopes.c")
        self.write_example("meson.build")
        for kind, is_linked in {"debug": True, "release": False}.items():
            self.shell("meson", "setup", kind, f"--buildtype={kind}")
            self.shell("meson", "compile", "-C", kind)
            needed = list_needed(self.directory / kind / "scopes")
            self.assertEqual("libflame-profiler-1" in needed, is_linked)

    def test_spans(self):
        self.build_example("spans.c")
        self.shell("./program", env={**RECORDING, "FLAME_PROFILER_OUTPUT": "out.trace.json"})
        events = json.loads((self.directory / "out.trace.json").read_text())["traceEvents"]
        self.assertLessEqual(
            {("i", "ready"), ("b", "load"), ("e", "load"), ("C", "bytes in memory")},
            {(event["ph"], event.get("name")) for event in events},
        )

    def test_requests(self):
        self.build_example("requests.c")
        self.shell("./program", env=AVAILABLE)
        self.assertEqual(self.count_calls("ids.flame"), {"make an id": 1000})

    @needs("Xvfb")
    @needs_packages("gtk4")
    def test_builder(self):
        self.build_example("builder.c", packages=["flame-profiler-gtk-1"])
        self.assertEqual(self.show_windows("./program", env=AVAILABLE), 1)

    @needs("c++")
    def test_cpp(self):
        self.build_example("numbers.cpp", compiler="c++")
        self.shell("./program", env=RECORDING)
        self.assertEqual(
            self.count_calls(), {"parse": 2, "parse twelve": 1, "recover": 1, "parse 0": 1}
        )


@needs("g-ir-scanner")
@unittest.skipUnless(PYTHON, "PyGObject not installed")
class PythonTest(InstalledTest):
    def test_with_and_decorator(self):
        self.write_example("primes.py")
        self.assertEqual(self.shell(PYTHON, "primes.py", env=AVAILABLE), "303\n")
        self.assertEqual(self.count_calls("primes.flame"), {"count primes": 1, "is_prime": 2000})
        self.assertIn("count primes;is_prime", self.read_stacks("primes.flame"))

    def test_error_becomes_an_exception(self):
        program = """if True:
            import gi
            gi.require_version("Flame", "1")
            from gi.repository import Flame, GLib
            try:
                Flame.Profile.load("missing.flame")
            except GLib.Error as error:
                print(error.matches(Flame.error_quark(), Flame.Error.IO))
        """
        self.assertEqual(self.shell(PYTHON, "-c", program), "True\n")

    @needs("Xvfb")
    @needs_packages("gtk4")
    def test_panel(self):
        self.write_example("window.py")
        self.assertEqual(self.show_windows(PYTHON, "window.py", env=AVAILABLE), 1)
