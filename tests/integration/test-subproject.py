#!/usr/bin/env python3
"""The README's application, with the profiler as a Meson subproject."""

import json

from flame_tap import main, needs
from pages import read_example
from user import HOME, PLAIN, RECORDING, UserTest, make_readme_app, make_repository
from user import needs_packages, once, run

APP = HOME / "app"
BUILT = APP / "_build/subprojects/flame-profiler"
WRAP = "subprojects/flame-profiler.wrap"


@once
def build():
    """First from the manual's wrap file, and then from the bare clone that the README asks for."""
    make_readme_app(APP)
    readme_build = (APP / "meson.build").read_text()
    scopes = "executable('scopes', 'scopes.c', dependencies: dependency('flame-profiler-1'))\n"
    options = [*PLAIN, "--force-fallback-for=flame-profiler", "-Dflame-profiler:werror=true"]

    (APP / "subprojects").mkdir()
    (APP / WRAP).write_text(read_example(WRAP).replace("/path/to", str(make_repository().parent)))
    (APP / "scopes.c").write_text(read_example("scopes.c"))
    wrap_build = readme_build.replace(", fallback: 'flame-profiler'", "") + scopes
    (APP / "meson.build").write_text(wrap_build)
    run("meson", "setup", "_build", *options, cwd=APP)
    run("meson", "compile", "-C", "_build", cwd=APP)

    (APP / WRAP).unlink()
    (APP / "meson.build").write_text(readme_build + scopes)
    run("meson", "compile", "-C", "_build", cwd=APP)


@needs("git")
@needs_packages("gtk4")
class SubprojectTest(UserTest):
    command = BUILT / "libflame/cli/flame-profiler"

    def setUp(self):
        super().setUp()
        build()

    def introspect(self, what):
        return json.loads((APP / f"_build/meson-info/intro-{what}.json").read_text())

    def test_library(self):
        self.shell(APP / "_build/scopes", APP / "scopes.c", env=RECORDING)
        self.assertEqual(self.count_calls()["hash"], 1)

    @needs("Xvfb")
    def test_panel(self):
        self.assert_readme_app_works(APP / "_build/app")

    def test_command_is_in_the_development_shell(self):
        command = ["flame-profiler", "record", "-o", self.directory / "out.flame", "./scopes"]
        self.shell("meson", "devenv", "-C", APP / "_build", *command)
        self.assertEqual(self.count_calls(), {"main": 1})

    def test_no_demo_tests_docs_or_desktop_files(self):
        targets = self.introspect("targets")
        self.assertEqual(
            {target["name"] for target in targets if target["type"] == "executable"},
            {"app", "scopes", "flame-profiler", "flame-profiler-viewer"},
        )
        self.assertEqual(self.introspect("tests") + self.introspect("benchmarks"), [])
        self.assertEqual(
            [to for to in self.introspect("installed").values() if "/share/" in to], []
        )


if __name__ == "__main__":
    main()
