#!/usr/bin/env python3
"""What the module records, and what it calls it."""

import unittest

from flame_tap import main, needs
from recording import GLIB_MINOR_VERSION, IS_SANITIZED, MS, PROGRAMS, SUBJECT
from recording import RecordingTest, needs_symbols

LABEL = "[SIG] Subject::notify::label"
POKED = "[SIG] Subject::poked"
SYSTEM_PYTHON = "/usr/bin/python3"


@needs_symbols
class Signals(RecordingTest):
    def test_handlers_are_children_of_their_emission(self):
        self.record(SUBJECT, "order")
        changed = "[SIG] Subject::changed"
        self.assertEqual(
            self.paths(),
            {
                changed: 2,
                f"{changed} > [SLOT] on_changed": 4,
                f"{changed} > [SLOT] on_changed_swapped": 2,
                f"{changed} > [SLOT] subject_changed": 2,
                f"{changed}::size": 1,
                f"{changed}::size > [SLOT] subject_changed": 1,
                f"{changed}::size > [SLOT] on_changed": 3,
                f"{changed}::size > [SLOT] on_changed_swapped": 1,
                f"{changed}::stop": 1,
                f"{changed}::stop > [SLOT] on_changed": 1,
                f"{changed}::stop > [SLOT] on_changed_stop": 1,
            },
        )

    def test_a_notification_is_one_scope_around_all_its_handlers(self):
        self.record(SUBJECT, "notify")
        self.assertEqual(
            self.paths(),
            {
                LABEL: 3,
                f"{LABEL} > [SLOT] on_notify": 3,
                f"{LABEL} > [SLOT] on_label": 3,
                "[SIG] Subject::notify::count": 2,
                "[SIG] Subject::notify::count > [SLOT] on_notify": 2,
            },
        )

    def test_every_way_to_connect_is_seen(self):
        self.record(SUBJECT, "objects")
        self.assertEqual(
            self.calls(), {POKED: 2, "[SLOT] on_poked_with_object": 5, "[SLOT] on_poked": 4}
        )

    def test_the_applications_default_handlers_have_scopes(self):
        self.record(SUBJECT, "defaults")
        self.assertEqual(
            {path: n for path, n in self.paths().items() if "SLOT" in path},
            {
                "[SIG] TestApp::activate > [SLOT] on_overridden": 1,
                "[SIG] TestApp::activate > [SLOT] on_overridden > [SLOT] test_app_activate": 1,
                "[SIG] TestApp::startup > [SLOT] test_app_startup": 1,
                "[SIG] TestApp::action-added > [SLOT] test_app_action_added": 1,
            },
        )

    def test_the_handlers_of_a_group_have_scopes(self):
        self.record(SUBJECT, "groups")
        self.assertEqual(self.paths(), {POKED: 3, f"{POKED} > [SLOT] on_poked": 9})

    def test_a_binding_lasts_until_its_target_is_set(self):
        self.record(SUBJECT, "bindings")
        count = "[SIG] Subject::notify::count"
        binding = f"{count} > [SLOT] GBinding to Subject:count"
        paths = self.paths()
        self.assertEqual(paths[f"{binding} > {count} > [SLOT] on_count"], 1)
        self.assertEqual(paths[f"{count} > [SLOT] GBinding to Subject:label"], 2)

    def test_a_foreign_closure_is_named_after_its_marshaller(self):
        self.record(SUBJECT, "closures")
        self.assertEqual(
            self.calls(), {POKED: 3, "[SLOT] marshal_by_hand": 4, "[SLOT] on_poked": 3}
        )

    def test_a_handler_is_seen_inside_itself(self):
        self.record(SUBJECT, "reentry")
        self.assertEqual(self.paths()[" > ".join([POKED, "[SLOT] on_poked_again"] * 3)], 1)

    def test_threads_connect_and_emit_at_once(self):
        self.record(SUBJECT, "threads")
        calls = self.calls()
        self.assertEqual((calls[POKED], calls["[SLOT] on_poked_own"]), (16000, 8000))

    def test_handlers_past_the_depth_limit_leave_the_rest_in_order(self):
        self.record(SUBJECT, "deep")
        self.assertEqual(self.calls(), {POKED: 301, "[SLOT] on_poked_dive": 257})

    def test_a_forked_child_goes_on_recording(self):
        self.record(SUBJECT, "fork")
        expected = {f"{POKED}::{detail}": 1 for detail in (1, 2, 3)}
        self.assertEqual(self.calls(), {**expected, "[SLOT] on_poked_quietly": 3})

    def test_details_past_the_cap_count_under_their_signal(self):
        # GLib leaks its table of quarks on purpose whenever that grows.
        self.record(SUBJECT, "many-details", env={"LSAN_OPTIONS": "detect_leaks=0"})
        calls = self.calls()
        self.assertEqual((calls[f"{POKED}::8191"], calls[POKED]), (1, 10000 - 8192))

    def test_a_slot_of_its_own_is_not_doubled(self):
        self.record(PROGRAMS / "linked")
        emission = "on_idle > [SIG] GSimpleAction::activate"
        self.assertEqual(
            self.paths(),
            {
                "on_idle": 1,
                emission: 3,
                f"{emission} > [SLOT] on_marked": 3,
                f"{emission} > [SLOT] save": 3,
                f"{emission} > [SLOT] on_plain": 3,
                f"{emission} > [SLOT] on_plain > parse": 3,
            },
        )


@needs_symbols
class Sources(RecordingTest):
    def test_a_source_goes_by_its_name_or_its_callback(self):
        self.record(SUBJECT, "idles")
        self.assertEqual(
            self.paths(), {"on_idle": 2, "save the document": 1, "on_timeout_thrice": 3}
        )

    def test_constant_copied_and_borrowed_tables_count_once(self):
        self.record(SUBJECT, "tables")
        self.assertEqual(self.paths(), {"dispatch_without_callback": 3, "copied": 1, "borrowed": 1})

    def test_descriptors_signals_and_children(self):
        self.record(SUBJECT, "unix")
        self.assertEqual(set(self.paths()), {"on_readable", "on_signalled", "on_child_exited"})

    def test_a_task_shows_its_callback(self):
        self.record(SUBJECT, "tasks")
        self.assertEqual(self.calls()["on_task_done"], 1)

    def test_so_does_one_that_gio_made(self):
        self.record(SUBJECT, "gio")
        self.assertEqual(self.calls()["on_loaded"], 1)

    def test_names_past_the_cap_give_way_to_the_callback(self):
        self.record(SUBJECT, "many-names")
        calls = self.calls()
        self.assertEqual((calls["request 8191"], calls["on_request"]), (1, 10000 - 8192))


class Settings(RecordingTest):
    def test_without_automatic_scopes_only_the_written_ones_remain(self):
        self.record(PROGRAMS / "linked", env={"FLAME_PROFILER_AUTO": "0"})
        self.assertEqual(self.calls(), {"[SLOT] on_marked": 3, "[SLOT] save": 3, "parse": 3})

    def test_without_automatic_scopes_stalls_are_still_found(self):
        self.record(SUBJECT, "blocking", env={"FLAME_PROFILER_AUTO": "0"})
        self.assertEqual(self.calls(), {})
        self.assertGreaterEqual(self.ask("stalls")["stalls"][0]["duration_ns"], 240 * MS)


@needs_symbols
@needs("objcopy", "nm")
class Stripped(RecordingTest):
    def test_a_function_goes_by_module_and_offset(self):
        symbols = [line.split() for line in self.execute("nm", SUBJECT).stdout.splitlines()]
        offset = next(int(words[0], 16) for words in symbols if words[-1] == "on_poked_again")
        self.execute("objcopy", "--strip-all", SUBJECT, "bare")
        self.record("./bare", "reentry")
        self.assertEqual(self.calls(), {POKED: 4, f"[SLOT] bare+{offset:#x}": 3})

    def test_a_separate_debug_file_gives_the_name_back(self):
        self.execute("objcopy", "--only-keep-debug", SUBJECT, "bare.debug")
        self.execute("objcopy", "--strip-all", "--add-gnu-debuglink=bare.debug", SUBJECT, "bare")
        self.record("./bare", "reentry")
        self.assertEqual(self.calls(), {POKED: 4, "[SLOT] on_poked_again": 3})


@unittest.skipIf(IS_SANITIZED, "Python is not built with the sanitizer")
@needs(SYSTEM_PYTHON)
class Bindings(RecordingTest):
    def setUp(self):
        super().setUp()
        script = "from gi.repository import GLib; print(GLib.MINOR_VERSION)"
        version = self.start(SYSTEM_PYTHON, "-c", script).communicate()[0].strip()
        if version != GLIB_MINOR_VERSION:
            self.skipTest("PyGObject uses another GLib" if version else "PyGObject not installed")

    def test_a_script_that_only_runs_a_loop_has_its_stall_found(self):
        script = (
            "import time; from gi.repository import GLib; loop = GLib.MainLoop();"
            "GLib.idle_add(lambda: time.sleep(0.08) or loop.quit()); loop.run()"
        )
        self.record(SYSTEM_PYTHON, "-c", script)
        self.assertEqual(self.stall_paths()[0][0], "<lambda>")


main()
