#!/usr/bin/env python3
"""A program prints the same under the module as it does alone."""

import re
import shutil

from flame_tap import main, make_directory, needs
from recording import COMMAND, MODULE, PROGRAMS, SUBJECT, RecordingTest

# Each scenario, with a line that shows that it did what it is there for.
SCENARIOS = {
    "order": "swap 4 on a Subject",
    "answers": "total: 2120",
    "matching": "by function: 1",
    "objects": "GObject, Subject with 2 references",
    "closures": "marshalled 1 values for meta",
    "watch-while-running": "1 reference",
    "deep": "301 calls",
    "reentry": "depth 3",
    "notify": "notified of count",
    "late-listener": "thawed\nnotified of label",
    "mistakes": "invalid signal spec",
    "errno": "the emitter sees 33",
    "threads": "poked 8000 times",
    "defaults": "overridden\nactivated",
    "groups": "poked after\nthe data is gone",
    "bindings": "copied: 7, doubled: 14",
    "gio": "loaded 1; data kept: 1",
    "idles": "by kind: 1",
    "tables": "idle borrowed",
    "unix": "the child exited with 7",
    "tasks": "Subject gave 42; data kept: 1",
    "blocking": "nanosleep: 0\npoll: 0\nselect: 0",
    "churn": "interrupted 0 times",
    "fork": "the child exited with 5",
    "close-all": "spun: 0",
    "look-for-gtk": "GTK 4: 0",
}


class Compared(RecordingTest):
    def compare(self, *command, expected, env=None):
        """Returns what the profiler said while it was recording."""
        env = {"G_ENABLE_DIAGNOSTIC": "1", **(env or {})}
        alone = self.execute(*command, env=env)
        self.assertIn(expected, alone.stdout)

        preloaded = {"LD_PRELOAD": str(MODULE), "ASAN_OPTIONS": "verify_asan_link_order=0", **env}
        off = self.execute(*command, env=preloaded)
        self.assertEqual((off.stdout, off.stderr), (alone.stdout, alone.stderr))

        self.assertEqual(self.execute(COMMAND, "run", *command, env=env).stdout, alone.stdout)

        recorded = self.record(*command, env=env)
        self.assertEqual(recorded.stdout, alone.stdout)
        return recorded.stderr


class Scenarios(Compared):
    pass


def make_test(scenario, expected):
    def test(self):
        said = self.compare(SUBJECT, scenario, expected=expected)
        self.assertRegex(said, r"\Aflame-profiler: The profile is in")

    return test


for name, line in SCENARIOS.items():
    setattr(Scenarios, "test_" + name.replace("-", "_"), make_test(name, line))


class OtherPrograms(Compared):
    HOST = PROGRAMS / "host"
    PLUGIN = PROGRAMS / "libplugin.so"
    PRIVATE_PLUGIN = PROGRAMS / "libprivate-plugin.so"

    def test_one_without_glib_gets_none(self):
        self.compare(self.HOST, expected="GLib at first: 0")

    def test_glib_that_is_loaded_late_is_watched(self):
        self.compare(self.HOST, self.PLUGIN, expected="served by GLib")
        self.assertEqual(list(self.calls().values()), [2])

    def test_a_private_glib_keeps_its_calls(self):
        said = self.compare(self.HOST, self.PRIVATE_PLUGIN, expected="served by the private copy")
        self.assertEqual(said.count("host: it uses a private copy of GLib"), 1)

    def test_two_glibs_each_keep_their_calls(self):
        both = [self.PLUGIN, self.PRIVATE_PLUGIN]
        for plugins in both, both[::-1]:
            self.compare(self.HOST, *plugins, expected="served by the private copy\nserved by GLib")
            self.assertEqual(list(self.calls().values()), [2])

    @needs("ldd")
    def test_a_bundled_glib_is_not_mixed_with_another(self):
        bundle = make_directory(self)
        listing = self.execute("ldd", SUBJECT).stdout
        for path in re.findall(r"=> (/\S+)", listing):
            shutil.copy(path, bundle)

        # Only GLib itself is loaded from the bundle, and by its path; the rest has to follow it.
        plugins = bundle / "libglib-2.0.so.0", self.PLUGIN
        loading = self.record(self.HOST, *plugins, env={"LD_DEBUG": "files"}).stderr
        loading = loading.partition("transferring control: " + str(self.HOST))[2]
        self.assertIn(f"calling init: {bundle}/libgobject-2.0.so.0", loading)
        self.assertIn(f"calling init: {bundle}/libgio-2.0.so.0", loading)
        self.assertEqual(list(self.calls().values()), [2])


main()
