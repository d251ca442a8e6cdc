#!/usr/bin/env python3
"""The HTML export in Chromium, with a real pointer and real keys."""

import re
import unittest
from contextlib import ExitStack

from browser import Browser
from flame_tap import main, needs
from samples import CAPTIONS, NOTES, export


@needs("chromium", "chromedriver")
class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stack = ExitStack()
        cls.addClassCleanup(stack.close)
        cls.browser = stack.enter_context(Browser())

    def tearDown(self):
        self.assertEqual(self.browser.take_messages(), [])

    def open(self, sample, *options):
        self.browser.open(export(sample, "html", *options))

    def text(self, selector):
        return " ".join(self.browser.texts(selector))

    def selected(self):
        return self.text("#selection").split(" · ")[0]

    def crumbs(self):
        return self.browser.texts("#crumbs button")

    def names(self):
        return self.browser.texts("tbody button")

    def point(self, row, percent, click=False):
        box = self.browser.evaluate("graph.canvas.getBoundingClientRect()")
        y = self.browser.evaluate("MARGIN + ROW_HEIGHT * (arguments[0] + 0.5)", row)
        self.browser.point(box["x"] + box["width"] * percent / 100, box["y"] + y, click)

    def color(self, row, percent):
        """Of the canvas, above where a label would be."""
        return self.browser.evaluate(
            """((copy) => {
                const x = Math.round(graph.canvas.width * arguments[1] / 100);
                copy.drawImage(graph.canvas, -x, -(MARGIN + ROW_HEIGHT * arguments[0] + 3));
                return [...copy.getImageData(0, 0, 1, 1).data];
            })(new OffscreenCanvas(1, 1).getContext("2d"))""",
            row,
            percent,
        )

    def test_needs_no_other_file(self):
        self.open("calls")
        self.assertEqual(self.browser.evaluate("performance.getEntriesByType('resource')"), [])
        self.assertIsNone(re.search(r"https?:|\bsrc=|\bhref=", export("calls", "html").read_text()))

    def test_draws_a_box_where_there_was_time(self):
        self.open("calls")
        self.assertEqual(self.color(2, 45), self.color(2, 91), "both are called read")
        self.assertNotEqual(self.color(2, 45), self.color(2, 20))
        self.assertEqual(self.color(2, 55), [0, 0, 0, 0])

    def test_a_function_looks_unlike_the_scope_of_its_name(self):
        self.open("sampled")
        self.assertNotEqual(self.color(1, 30), self.color(2, 80))
        self.point(2, 80)
        self.assertEqual(
            self.browser.texts("#tooltip div"),
            ["open", "total 40 ms (40%)", "self 40 ms", "estimated from samples"],
        )

    def test_switches_choose_what_is_shown(self):
        self.open("calls")
        self.assertEqual(self.text("#switches"), "")
        self.open("sampled")
        self.browser.click("#table-tab")
        self.assertEqual(self.names(), ["open", "g_merge", "g_sort", "main", "open"])
        self.browser.click("#fold")
        self.assertEqual(self.names(), ["open", "g_sort", "main", "open"])
        self.browser.click("#show [value=samples]")
        self.assertEqual(self.names(), ["main", "open", "g_sort"])
        self.browser.click("#show [value=scopes]")
        self.assertEqual(self.names(), ["open"])
        self.browser.click("#graph-tab")
        self.assertEqual(self.color(2, 30), [0, 0, 0, 0])

    def test_says_when_light_functions_are_left_out(self):
        self.open("sampled-widely")
        self.assertEqual(self.browser.evaluate("graph.tree.size"), 20_000 + 2)
        self.assertIn("only in the table", self.text("footer .dim"))

    def test_tooltip_has_the_figures(self):
        self.open("calls")
        self.point(2, 92.5)
        self.assertEqual(
            self.browser.texts("#tooltip div"), ["tiny", "total 1 ms (1%)", "self 1 ms", "2 calls"]
        )
        self.point(2, 55)
        self.assertEqual(self.text("#tooltip"), "")

    def test_click_zooms_and_a_crumb_zooms_out(self):
        self.open("calls")
        self.point(1, 80, click=True)
        self.assertEqual(self.crumbs(), ["(all)", "save"])
        self.point(2, 10, click=True)
        self.assertEqual(self.crumbs(), ["(all)", "save", "write"])
        self.browser.click("#crumbs button")
        self.assertEqual(self.crumbs(), ["(all)"])

    def test_keys_move_and_zoom(self):
        self.open("calls")
        self.browser.press("Down", "Right", "Down", "Right")
        self.assertEqual(self.text("#selection"), "read · total 2 ms (2%) · self 2 ms · 1 call")
        self.browser.press("Enter")
        self.assertEqual(self.crumbs(), ["(all)", "save", "read"])
        self.browser.press("Escape")
        self.assertEqual(self.crumbs(), ["(all)", "save"])
        self.browser.press("Left")
        self.assertEqual((self.selected(), self.crumbs()), ("open", ["(all)"]))

    def test_search_highlights_and_steps(self):
        self.open("calls")
        read, parse = self.color(2, 45), self.color(2, 20)
        self.browser.press("/", *"REA")
        self.assertEqual(self.text("#matches"), "2 matches")
        self.assertEqual(self.color(2, 45), read)
        self.assertNotEqual(self.color(2, 20), parse)

        self.browser.press("Enter", "Enter")
        self.assertEqual(self.text("#matches"), "2 of 2 matches")
        self.assertIn("read · total 2 ms", self.text("#selection"))

        self.browser.press("Backspace", "Backspace", "Backspace")
        self.assertEqual(self.text("#matches"), "")

    def test_table_sorts_both_ways(self):
        self.open("calls")
        self.browser.click("#table-tab")
        self.assertEqual(self.names(), ["open", "parse", "save", "write", "eval", "read", "tiny"])
        self.assertEqual(
            self.browser.texts("tbody tr:nth-child(2) td"),
            ["parse", "3", "30 ms", "10 ms", "40 ms", "40 ms", "30 ms", "40 ms", "40 ms", ""],
        )
        self.browser.click("th:nth-child(2) button")
        self.assertEqual(self.names()[:3], ["parse", "read", "tiny"])
        self.browser.click("th:first-child button")
        self.assertEqual(self.names(), sorted(self.names()))
        self.browser.press("Enter")
        self.assertEqual(self.names(), sorted(self.names(), reverse=True))

    def test_table_filters_by_location_and_leads_to_the_graph(self):
        self.open("eventful")
        self.browser.click("#table-tab")
        self.browser.press("/", *"Clock.c")
        self.assertEqual(self.names(), ["tick"])
        self.browser.click("tbody button")
        self.assertEqual(self.selected(), "tick")

    def test_shows_only_the_figures_that_the_profile_has(self):
        self.open("cpu")
        self.browser.press("Down")
        self.assertIn("self 9 ms · CPU 2 ms · 1 call", self.text("#selection"))

        self.open("weighted")
        self.browser.press("Down")
        self.assertEqual(self.text("#selection"), "work · total 9 ms (100%) · self 9 ms")
        self.browser.click("#table-tab")
        self.assertEqual(self.browser.texts("th"), ["Name", "Self", "Total", "Location"])

    def test_filter_option_chooses_the_rows(self):
        self.open("calls", "--filter=AR")
        self.browser.click("#table-tab")
        self.assertEqual(self.names(), ["parse"])
        self.assertIn("“AR”", self.text("caption"))

    def test_stalls_are_worst_first_and_a_click_zooms(self):
        self.open("eventful")
        self.browser.click("#graph-tab")
        self.browser.press("Left")
        worst, other = self.browser.texts("ol span:first-child")
        self.assertEqual(worst, "200 ms, computing, in reflow ← on_timeout")
        self.assertRegex(other, "^60 ms, waiting")

        self.browser.click("ol button")
        self.assertEqual(self.text("#stall-title"), worst)
        self.assertIn("reflow · total 150 ms (75%)", self.text("#selection"))
        self.browser.click("#leave-stall")
        self.assertIn("(all) · total 10 s", self.text("#selection"))

    def test_is_never_blank_without_saying_why(self):
        self.open("empty")
        self.assertEqual(self.text(".empty"), "No scopes were recorded")
        self.browser.click("#stalls-tab")
        self.assertIn("No main loop was watched", self.text(".empty"))

        self.open("eventful")
        self.browser.click("#stalls-tab")
        self.browser.click("ol li:last-child button")
        self.assertIn("no stack was sampled", self.text(".empty"))

    def test_says_what_was_dropped(self):
        self.open("eventful")
        for note in NOTES:
            self.assertIn(note, self.text("#notes"))

    def test_names_stay_text(self):
        self.open("hostile")
        self.point(2, 5, click=True)
        self.browser.click("#table-tab")
        self.assertEqual(self.names(), ["main", *CAPTIONS[::-1]])
        self.assertEqual(self.browser.evaluate("document.title"), f"{CAPTIONS[0]} – profile")
        self.assertEqual(
            self.browser.evaluate("document.querySelectorAll('script, img, b').length"), 2
        )

    def test_follows_the_color_scheme(self):
        self.open("calls")
        self.addCleanup(self.browser.set_color_scheme, "light")
        light = self.color(1, 30)
        self.browser.set_color_scheme("dark")

        # The page hears of the change in one frame, and draws in a later one.
        for _ in range(300):
            if self.color(1, 30) != light:
                break
            self.browser.wait_for_frame()
        self.assertLess(sum(self.color(1, 30)[:3]), sum(light[:3]) / 1.5)

    def test_reaches_the_bottom_of_a_deep_profile(self):
        self.open("deep")
        self.browser.evaluate("graph.scroller.scrollTo(0, graph.scroller.scrollHeight)")
        self.browser.wait_for_frame()
        self.assertLess(self.browser.evaluate("graph.canvas.height"), 1000)

        self.browser.evaluate("graph.reveal(graph.tree.size - 2)")
        self.browser.press("Down", "Enter")
        self.assertEqual(self.browser.evaluate("graph.tree.depth(graph.zoomed)"), 20_000)
        self.assertLess(len(self.crumbs()), 10)

    def test_work_follows_the_window_with_many_names(self):
        self.open("names")
        self.browser.evaluate("(window.n = 0, graph.drawBox = () => n++, graph.draw())")
        self.assertIn(self.browser.evaluate("n"), range(100, 1200))

        self.browser.click("#table-tab")
        self.assertEqual(len(self.names()), 200)
        self.browser.click(".more")
        self.assertEqual(len(self.names()), 400)


main()
