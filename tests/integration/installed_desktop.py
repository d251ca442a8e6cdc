"""The viewer's desktop files, by their validators and by GIO, and the translation template."""

import re

from flame_tap import needs
from installation import PREFIX, InstalledTest
from pages import ROOT
from user import AVAILABLE, UserTest, make_repository, needs_packages, run

ID = "org.flameprofiler.Viewer"
SHARE = PREFIX / "share"


@needs_packages("gtk4")
class DesktopTest(InstalledTest):
    @needs("desktop-file-validate")
    def test_desktop_file(self):
        self.assertEqual(run("desktop-file-validate", SHARE / f"applications/{ID}.desktop"), "")

    @needs("appstreamcli")
    def test_metainfo(self):
        """The project has no home page to name, which only later validators mind."""
        metainfo = SHARE / f"metainfo/{ID}.metainfo.xml"
        output = run("appstreamcli", "validate", "--no-net", "--no-color", metainfo, status=None)
        problems = re.findall(r"^[EW]: \S+ (\S+)", output, re.MULTILINE)
        self.assertIn("Validation", output)
        self.assertLessEqual(set(problems), {"url-homepage-missing"}, output)

    @needs("gio", "update-mime-database", "update-desktop-database")
    def test_profile_opens_in_the_viewer_by_name_or_by_content(self):
        self.write_example("requests.c")
        self.compile("requests.c")
        self.shell("./program", env=AVAILABLE)
        self.shell("cp", "ids.flame", "no-suffix")

        for name in ("ids.flame", "no-suffix"):
            info = self.shell("gio", "info", "-a", "standard::content-type,standard::icon", name)
            self.assertIn("content-type: application/x-flame-profile", info)
            self.assertIn(ID, info)
        self.assertIn(f"{ID}.desktop", self.shell("gio", "mime", "application/x-flame-profile"))

    @needs("rsvg-convert")
    def test_icons_can_be_drawn(self):
        for icon in (f"scalable/apps/{ID}.svg", f"symbolic/apps/{ID}-symbolic.svg"):
            self.shell("rsvg-convert", SHARE / "icons/hicolor" / icon, "-o", "icon.png")


@needs("git", "xgettext", "msgfmt")
class TranslationTest(UserTest):
    def test_every_file_with_messages_is_listed(self):
        pattern = r'\b(N|C|NC)?_ \(|ngettext \(|translatable="'
        found = run("git", "grep", "-lE", pattern, "libflame", "gtk-viewer", cwd=make_repository())
        self.assertLessEqual(set(found.split()), set((ROOT / "po/POTFILES").read_text().split()))

    def test_template_is_valid_and_can_be_made_anew(self):
        run("msgfmt", "--check-format", ROOT / "po/flame-profiler.pot")
        self.shell("git", "clone", make_repository(), ".")
        self.shell("rm", "po/flame-profiler.pot")
        self.shell("meson", "setup", "_build", "--auto-features=disabled", "-Dtests=false")
        self.shell("meson", "compile", "-C", "_build", "flame-profiler-pot")

        template = (self.directory / "po/flame-profiler.pot").read_text()
        for message in ("Profile Viewer", "Stalls"):
            self.assertIn(f'msgid "{message}"', template)
