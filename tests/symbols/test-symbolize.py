#!/usr/bin/env python3
"""A profile of a stripped program gets its names later."""

import http.server
import re
import socket
import threading

from building import BuildingTest
from flame_tap import main
from recording import COMMAND


class StrippedTest(BuildingTest):
    """The profile is of a stripped program, which is gone. Its build is in kept/1.0."""

    def setUp(self):
        super().setUp()
        self.build("inlined.c")
        self.shell("mkdir -p kept/1.0; cp app kept/1.0/any-name; strip app")
        self.said = self.record("./app").stderr
        self.shell("rm app")


class Directories(StrippedTest):
    def test_a_note_tells_the_module_and_the_way_out(self):
        self.assert_only_addresses()
        self.assertRegex(self.said, r"is stripped: app\. .*symbolize")
        self.assertIn("is stripped: app.", self.stall_list())

    def test_the_build_is_found_among_other_files(self):
        self.build("inlined.c", "-DTIMEOUT=never_ran", output="kept/app")
        self.shell("cd kept; ln -s . loop; mkfifo pipe; touch empty; strip 1.0/any-name -o bare")
        before = self.ask("report")["scopes"]

        self.assertNotIn("lack names", self.symbolize("--debug-dir", "kept"))
        self.assert_fully_named()

        after = self.ask("report")["scopes"]
        for scope in before + after:
            for member in "name", "file", "line":
                scope.pop(member, None)
        self.assertEqual(after, before)

    def test_names_are_added_step_by_step_and_never_lost(self):
        self.shell("mkdir table; strip --strip-debug kept/1.0/any-name -o table/app")
        self.symbolize("--debug-dir", "table")
        self.assertEqual(self.culprit(), ["on_resize"])

        for options in ["--debug-dir=table", "--debug-dir=kept"], [], ["--debug-dir=table"]:
            self.symbolize(*options)
            self.assert_fully_named()

    def test_with_an_output_or_nothing_new_the_file_stays(self):
        before = self.profile.read_bytes()
        self.assertIn("No new names", self.symbolize())
        self.symbolize("--debug-dir", "kept", "-o", "named.folded")
        self.assertEqual(self.profile.read_bytes(), before)
        self.assertRegex((self.directory / "named.folded").read_text(), r"(?m)^on_resize\b")

        self.assertIn("only a .flame", self.execute(COMMAND, "symbolize", "named.folded").stderr)
        self.assertIn("nowhere", self.symbolize("--debug-dir", "nowhere", status=2))


class Debuginfod(StrippedTest):
    def setUp(self):
        super().setUp()
        notes = self.shell("LC_ALL=C readelf -n kept/1.0/any-name")
        self.wanted = f"/buildid/{re.search(r'Build ID: ([0-9a-f]+)', notes)[1]}/debuginfo"
        self.served = self.directory / "kept/1.0/any-name"
        self.requests = []
        test = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                test.requests.append(self.path)
                content = test.served.read_bytes()
                self.send_response(200 if self.path == test.wanted else 404)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *arguments):
                pass

        server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.env = {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
            "DEBUGINFOD_CACHE_PATH": str(self.directory / "cache"),
            "no_proxy": "127.0.0.1",
        }

    def test_the_server_is_asked_only_on_request(self):
        self.shell("strip kept/1.0/any-name -o app")
        self.record("./app", env=self.env)
        self.symbolize(env=self.env)
        self.assertEqual(self.requests, [])
        self.assert_only_addresses()

        self.symbolize("--debuginfod", env=self.env)
        self.assertIn(self.wanted, self.requests)
        self.assert_fully_named()

    def test_a_file_of_another_build_is_refused(self):
        self.build("inlined.c", "-DTIMEOUT=never_ran", output=self.served)
        self.symbolize("--debuginfod", env=self.env)
        self.assertIn(self.wanted, self.requests)
        self.assert_only_addresses()

    def test_trouble_is_told(self):
        deaf = socket.socket()
        self.addCleanup(deaf.close)
        deaf.bind(("127.0.0.1", 0))
        self.env["DEBUGINFOD_URLS"] = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        self.assertIn("Cannot download", self.symbolize("--debuginfod", env=self.env, status=2))

        self.env["DEBUGINFOD_URLS"] = ""
        self.assertIn("DEBUGINFOD_URLS", self.symbolize("--debuginfod", env=self.env, status=2))


main()
