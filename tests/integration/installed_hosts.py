"""The panel inside a libadwaita application, on X11 and on Wayland."""

from flame_tap import needs
from installation import InstalledTest
from user import AVAILABLE, PROGRAMS, WITH_DISPLAY, needs_packages

WITH_WAYLAND = WITH_DISPLAY.with_name("with-wayland")


@needs_packages("libadwaita-1")
class HostTest(InstalledTest):
    def assert_records(self, launcher, display_type):
        self.compile(PROGRAMS / "adwaita-app.c", packages=["flame-profiler-gtk-1", "libadwaita-1"])
        self.assertIn(display_type, self.shell(launcher, "./program", env=AVAILABLE))
        self.assertEqual(self.count_calls()["hash"], 10)

    @needs("Xvfb")
    def test_x11(self):
        self.assert_records(WITH_DISPLAY, "GdkX11Display")

    @needs("weston")
    def test_wayland(self):
        self.assert_records(WITH_WAYLAND, "GdkWaylandDisplay")
