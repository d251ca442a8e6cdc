#!/usr/bin/env python3
"""The README and the manual hold no dead link, and no program that the tests do not run."""

import re
import unittest

from flame_tap import main
from pages import PAGES, ROOT, find_file_name, list_blocks


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


class PageTest(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
                with self.subTest(page=page.name, link=path):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, list_anchors(target))

    def test_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertTrue(f"]({page.relative_to(ROOT)}) |" in PAGES[0].read_text(), page)

    def test_code_is_an_example_that_runs_or_a_quotation_of_the_source(self):
        tests = "".join(path.read_text() for path in ROOT.glob("tests/*/*.py"))
        folders = ("demo", "gtk-viewer", "libflame")
        source = "".join(p.read_text() for name in folders for p in ROOT.glob(f"{name}/**/*.[ch]"))
        source_lines = {line.strip() for line in source.splitlines()}

        for page, language, text in list_blocks():
            with self.subTest(page=page.name, text=text):
                if find_file_name(text):
                    self.assertTrue(f'"{find_file_name(text)}"' in tests)
                elif language in ("c", "cpp", "python", "meson"):
                    self.assertFalse({line.strip() for line in text.splitlines()} - source_lines)


if __name__ == "__main__":
    main()
