#!/usr/bin/env python3
"""The HTML export in Chromium, with a real pointer and real keys."""

import re
import unittest
from contextlib import ExitStack

from browser import Browser
from flame_tap import main, needs
from samples import CAPTIONS, NOTES, export

FINDING = "2 late frames, 64 ms in all, worst 32 ms: 94% in View::gutter ← draw"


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

    def details(self):
        return self.text(".selection")

    def tab(self):
        return self.text("[aria-selected=true]")

    def focused(self):
        return self.browser.evaluate("((it) => it.id || it.innerText)(document.activeElement)")

    def box(self, selector):
        return self.browser.evaluate(
            "document.querySelector(arguments[0]).getBoundingClientRect()", selector
        )

    def resize(self, width, height):
        self.addCleanup(self.browser.emulate, "clearDeviceMetricsOverride")
        self.browser.resize(width, height)

    def selected(self):
        return self.details().split(" · ")[0]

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
        self.assertIn("only in the table", self.text("#graph-incomplete"))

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
        self.assertEqual(self.details(), "read · total 2 ms (2%) · self 2 ms · 1 call")
        self.browser.press("Enter")
        self.assertEqual(self.crumbs(), ["(all)", "save", "read"])
        self.browser.press("Backspace")
        self.assertEqual(self.crumbs(), ["(all)", "save"])
        self.browser.press("Left")
        self.assertEqual((self.selected(), self.crumbs()), ("open", ["(all)"]))

    def test_search_highlights_and_steps(self):
        self.open("calls")
        read, parse = self.color(2, 45), self.color(2, 20)
        self.browser.press("/", *" REA ")
        self.assertEqual(self.text("#matches"), "2 matches · 12 ms (12%)")
        self.assertEqual(self.color(2, 45), read)
        self.assertNotEqual(self.color(2, 20), parse)

        self.browser.press("Enter", "Enter")
        self.assertEqual(self.text("#matches"), "2 of 2 matches · 12 ms (12%)")
        self.assertIn("read · total 2 ms", self.details())
        self.browser.click("#previous")
        self.assertIn("read · total 10 ms", self.details())
        self.browser.click("#next")
        self.assertIn("read · total 2 ms", self.details())

        self.browser.press("/", "Backspace")
        self.assertEqual(self.text("#results *"), "")

    def test_search_counts_nested_matches_once(self):
        self.open("calls")
        self.browser.press("/", *"parse")
        self.assertEqual(self.text("#matches"), "3 matches · 40 ms (40%)")
        self.browser.press("x")
        self.assertEqual(self.text("#results *"), "No matches")

    def test_search_leads_to_what_the_graph_lacks(self):
        self.open("eventful")
        self.browser.press("/", *"shape", "Enter")
        self.assertEqual(self.tab(), "Stalls (2)")
        self.assertEqual(len(self.browser.texts(".row")), 1)
        self.browser.click("#stalls-view .row")
        self.assertEqual(self.text("#matches"), "1 match · 50 ms (25%)")

        self.open("sampled")
        self.browser.click("#fold")
        self.browser.press("/", *"g_merge")
        self.browser.click("#detour")
        self.assertEqual(self.text("#matches"), "1 match · 50 ms (50%)")

    def test_keys_reset_the_zoom_wherever_the_focus_is(self):
        self.open("calls")
        for key in "Escape", "0":
            with self.subTest(key):
                self.browser.press("/", *"tiny", "Enter")
                self.assertEqual(self.crumbs(), ["(all)", "save", "tiny"])
                self.browser.press(key)
                self.assertEqual(self.crumbs(), ["(all)"])

                self.point(2, 20, click=True)
                self.browser.click("#graph-tab")
                self.browser.press(key)
                self.assertEqual(self.crumbs(), ["(all)"])

        self.point(2, 20, click=True)
        self.browser.press("/", "0")
        self.assertEqual(len(self.crumbs()), 3)
        self.browser.press("Escape")
        self.assertEqual((self.crumbs(), self.text("#matches")), (["(all)"], ""))
        self.assertEqual(self.focused(), "graph")

    def test_spells_numbers_as_the_library_does(self):
        self.open("roundings")
        self.browser.click("#table-tab")
        lengths = [int(name[1:]) for name in self.names()]
        self.assertGreater(len(lengths), 30)
        self.assertEqual(
            self.browser.evaluate("arguments[0].map(formatDuration)", lengths),
            self.browser.texts("td:nth-child(5)"),
        )

        shares = re.findall(r">n(\d+)\ntotal .*\((.*)\)", export("roundings", "svg").read_text())
        self.assertGreater(len(shares), 3)
        for length, share in shares:
            spelt = self.browser.evaluate("formatShare(...arguments)", int(length), sum(lengths))
            self.assertEqual(spelt, share)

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
        self.assertIn("self 9 ms · CPU 2 ms · 1 call", self.details())

        self.open("weighted")
        self.browser.press("Down")
        self.assertEqual(self.details(), "work · total 9 ms (100%) · self 9 ms")
        self.browser.click("#table-tab")
        self.assertEqual(self.browser.texts("th"), ["Name", "Self", "Total", "Location"])

    def test_table_has_spans_which_lead_nowhere(self):
        self.open("healthy")
        self.browser.click("#table-tab")
        self.assertEqual(
            self.browser.texts("tbody tr:first-child td")[:5],
            ["download", "1", "span", "–", "700 ms"],
        )
        self.assertEqual(self.names(), ["draw"])

    def test_filter_option_chooses_the_rows(self):
        self.open("calls", "--filter=AR")
        self.browser.click("#table-tab")
        self.assertEqual(self.names(), ["parse"])
        self.assertIn("“AR”", self.text("caption"))

    def test_stalls_are_worst_first_and_a_click_zooms(self):
        self.open("eventful")
        self.browser.press("Left")
        worst, other = self.browser.texts(".row .title")
        self.assertEqual(worst, "200 ms, computing, in reflow ← on_timeout")
        self.assertRegex(other, "^60 ms, waiting")

        self.browser.click("#stalls-view .row")
        self.assertEqual(self.text("#banner-title"), worst)
        self.assertEqual(
            self.details(), "reflow · total 150 ms (75%) · self 150 ms · estimated from samples"
        )
        self.browser.click("#leave")
        self.assertIn("(all) · total 10 s", self.details())

    def test_the_table_and_back_follow_the_view(self):
        self.open("eventful")
        self.browser.click("#stalls-tab")
        self.browser.click("#stalls-view .row")
        self.browser.press("Enter")
        self.browser.click("#table-tab")
        self.assertEqual(self.names(), ["on_timeout", "reflow", "shape"])
        self.assertEqual(self.browser.texts("td.sampled"), ["reflow", "shape"])
        self.browser.click("#leave")
        self.assertEqual(self.names(), ["tick", "on_timeout"])

        self.browser.back()
        self.assertEqual(self.names(), ["on_timeout", "reflow", "shape"])
        self.browser.back()
        self.assertEqual(self.crumbs(), ["(all)", "on_timeout", "reflow"])
        self.browser.back()
        self.assertEqual(self.tab(), "Stalls (2)")
        self.assertRegex(self.focused(), "^200 ms")

    def test_opens_with_the_findings(self):
        self.open("late")
        self.assertEqual((self.tab(), self.browser.texts(".row .title")), ("Summary", [FINDING]))

        self.browser.press("Tab", "Tab", "Enter")
        self.assertEqual(self.text("#banner-title"), FINDING)
        self.assertIn("View::gutter · total 60 ms (100%)", self.details())
        self.assertEqual(self.text("#origin"), "View<int>::gutter(bool) · view.cc:7")

    def test_copies_a_finding(self):
        self.open("late")
        self.browser.click("#summary-view .action")
        self.assertRegex(self.browser.paste(), f"^{FINDING}\n(?s:.*)View::gutter +view.cc:7\n")

        # As over plain HTTP.
        self.open("eventful")
        self.browser.evaluate("navigator.clipboard.writeText = undefined")
        self.browser.click("#summary-view .row")
        self.browser.click("#copy")
        self.assertRegex(self.browser.paste(), "^1 stall. 200 ms")

    def test_a_healthy_program_gets_its_figures(self):
        self.open("healthy")
        self.assertRegex(self.text("#summary-view p"), "^Nothing found.* 30 ms. 10 frames, 0 late")
        self.browser.click("#stalls-tab")
        self.assertRegex(self.text("#stall-figures"), "^No stalls")

    def test_frames_are_split_by_phase_and_a_late_one_opens(self):
        self.open("late")
        self.browser.click("#frames-tab")
        self.assertEqual(self.browser.texts("#legend li"), ["layout", "paint", "late"])
        self.assertEqual(
            self.details(), "Frame 8 · 32 ms, late · layout 2 ms · paint 30 ms · at 800 ms"
        )
        self.browser.press("p", "Left")
        self.assertEqual(self.details(), "Frame 3 · 5 ms · layout 2 ms · paint 3 ms · at 300 ms")

        # The heights at which the colour changes in the fifth bar.
        layout, paint, interval, _ = self.browser.evaluate(
            """((copy, { canvas, barWidth }) => {
                copy.drawImage(canvas, -4.5 * barWidth, 0);
                const { data } = copy.getImageData(0, 0, 1, canvas.height);
                const pixels = [...new Uint32Array(data.buffer)].reverse();
                return pixels.flatMap((pixel, y) => (y > 0 && pixel !== pixels[y - 1] ? y : []));
            })(new OffscreenCanvas(1, 1000).getContext("2d"), framesView.chart)"""
        )
        self.assertAlmostEqual(layout, interval * 2 / 20, delta=1.5)
        self.assertAlmostEqual(paint, interval * 5 / 20, delta=1.5)

        self.browser.press("n", "Enter")
        self.assertEqual(self.text("#banner-title"), "Frame 4, 32 ms: layout 2 ms, paint 30 ms")
        self.assertIn("(all) · total 30 ms", self.details())

    def test_many_frames_keep_the_worst_in_a_small_file(self):
        page = export("often-late", "html")
        self.assertLess(page.stat().st_size, 700_000)

        self.browser.open(page)
        self.browser.click("#frames-tab")
        self.assertIn("30,000 frames, 300 late", self.text("#frame-figures"))
        self.assertRegex(self.text("#frame-limits"), "every 3 frames.* 100 worst")
        self.assertEqual(self.browser.evaluate("frameData.late.filter(Boolean).length"), 300)

        chart = self.box("#chart canvas")
        self.browser.point(chart["right"] - 2, chart["bottom"] - 2, click=True)
        self.assertRegex(self.text("#banner-title"), "^Frame 30,000, 62 ms")

    def test_a_narrow_window_cuts_names_and_no_figure(self):
        self.resize(400, 700)
        self.open("hostile")
        self.point(2, 5, click=True)
        for part in ".selection strong", ".selection span:last-child", "#crumbs :last-child":
            self.assertGreater(self.box(part)["width"], 30, part)
            self.assertLessEqual(self.box(part)["right"], 400, part)

        # A button that is wider than its cell would be drawn as a bare ellipsis.
        self.browser.click("#table-tab")
        cell, name = self.box("tr:nth-child(2) td"), self.box("tr:nth-child(2) td button")
        self.assertTrue(120 < name["width"] < cell["width"] < 300, (name, cell))
        self.assertEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 400)

    def test_a_low_window_leaves_room_for_the_graph(self):
        self.resize(640, 360)
        self.open("eventful")
        self.browser.click("#summary-view .row")
        self.browser.press("/", *"reflow")
        self.assertGreater(self.box("#graph")["height"], 5 * 24)
        self.assertLessEqual(self.box("#graph-view footer")["bottom"], 360)

    def test_the_table_scrolls_to_what_matters(self):
        self.open("names")
        self.browser.click("#table-tab")
        self.browser.evaluate("window.card = query(document, '#table-view .card')")
        for change in lambda: self.browser.click("th button"), lambda: self.browser.press("/", "1"):
            self.browser.evaluate("card.scrollTop = 2000")
            change()
            self.assertEqual(self.browser.evaluate("card.scrollTop"), 0)

        # The row after the focused one lies under the header.
        self.browser.evaluate("query(table.body.rows[8], 'button').focus()")
        self.browser.evaluate("card.scrollTop = table.body.rows[9].offsetTop")
        self.browser.press("Tab")
        self.assertGreaterEqual(self.box(":focus")["top"], self.box("th")["bottom"])

    def test_is_never_blank_without_saying_why(self):
        self.open("empty")
        self.assertEqual(self.text(".empty"), "No scopes were recorded.")
        self.browser.click("#stalls-tab")
        self.assertIn("No main loop was watched", self.text(".empty"))

        self.open("eventful")
        self.browser.click("#stalls-tab")
        self.browser.click("#stalls-view li:last-child .row")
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
