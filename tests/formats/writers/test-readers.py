#!/usr/bin/env python3
"""Each export, as the tool that it is meant for reads it."""

import io
import os
import pstats
import re
import struct
import subprocess
import unittest
from xml.etree import ElementTree

from flame_tap import main, needs
from samples import CAPTIONS, HOSTILE, NOTES, SCRATCH, export

SVG = "{http://www.w3.org/2000/svg}"
SEEDS = range(1, 9)


def run(*command, **options):
    """The output of a reader, which must have nothing to complain of."""
    result = subprocess.run(command, capture_output=True, check=True, cwd=SCRATCH.name, **options)
    assert result.stderr == b"", result.stderr
    return result.stdout.decode()


def load_pstats(sample):
    """{name: (outermost calls, calls, self ms, total ms, {caller: its four figures})}"""

    def in_ms(figures):
        return (*figures[:2], round(figures[2] * 1000, 6), round(figures[3] * 1000, 6))

    return {
        name: (*in_ms(row), {key[2]: in_ms(edge) for key, edge in row[4].items()})
        for (_, _, name), row in pstats.Stats(str(export(sample, "prof"))).stats.items()
    }


class Pstats(unittest.TestCase):
    def test_figures_and_callers_are_exact(self):
        self.assertEqual(
            load_pstats("calls"),
            {
                "(all)": (1, 1, 0, 100, {}),
                "open": (1, 1, 10, 60, {"(all)": (1, 1, 10, 60)}),
                "save": (1, 1, 7, 40, {"(all)": (1, 1, 7, 40)}),
                "read": (2, 2, 12, 12, {"open": (1, 1, 10, 10), "save": (1, 1, 2, 2)}),
                "tiny": (2, 2, 1, 1, {"save": (2, 2, 1, 1)}),
                "write": (1, 1, 30, 30, {"save": (1, 1, 30, 30)}),
                "eval": (1, 1, 10, 20, {"parse": (1, 1, 10, 20)}),
                "parse": (
                    *(1, 3, 30, 40),
                    {"open": (1, 1, 10, 40), "parse": (1, 0, 10, 30), "eval": (1, 0, 10, 10)},
                ),
            },
        )

    def test_prints_recursion_and_callees(self):
        text = io.StringIO()
        stats = pstats.Stats(str(export("calls", "prof")), stream=text)
        stats.sort_stats("cumulative").print_stats().print_callers().print_callees()
        self.assertRegex(text.getvalue(), r"3/1 +0\.030 +0\.010 +0\.040 +0\.040 parse")

    def test_has_locations_and_counts_past_32_bits(self):
        stats = pstats.Stats(str(export("eventful", "prof"))).stats
        self.assertEqual(stats["src/clock.c", 12, "tick"][:2], (5_000_000_000, 5_000_000_000))

    def test_names_are_unchanged_and_the_root_has_its_own(self):
        self.assertEqual(set(load_pstats("hostile")), {*HOSTILE, "main", "(all 2)"})

    def test_empty_profile_loads(self):
        self.assertEqual(load_pstats("empty"), {"(all)": (1, 1, 0, 0, {})})

    def test_callers_account_for_every_call(self):
        for seed in SEEDS:
            for name, (outermost, calls, _, _, callers) in load_pstats(seed).items():
                if name != "(all)":
                    self.assertEqual(sum(edge[0] for edge in callers.values()), calls)
                    self.assertEqual(sum(edge[1] for edge in callers.values()), outermost)


def annotate(sample, *options):
    path = export(sample, "callgrind")
    return run("callgrind_annotate", "--auto=no", "--threshold=100", *options, path)


def costs_in_ms(report):
    rows = re.findall(r"^ *([\d,]+) \( *[\d.]+%\)  [^:\n]*:(.*)$", report, re.MULTILINE)
    return {name: int(cost.replace(",", "")) / 1e6 for cost, name in rows}


@needs("callgrind_annotate")
class Callgrind(unittest.TestCase):
    def test_self_costs_add_up_to_the_total(self):
        report = annotate("calls")
        self.assertRegex(report, r"100,000,000 \(100.0%\)  PROGRAM TOTALS\n")
        self.assertEqual(
            costs_in_ms(report),
            {"parse": 30, "write": 30, "read": 12, "open": 10, "eval": 10, "save": 7, "tiny": 1},
        )

    def test_recursion_counts_once_in_inclusive_costs(self):
        costs = costs_in_ms(annotate("calls", "--inclusive=yes"))
        self.assertEqual([costs[name] for name in ("(all)", "parse", "eval")], [100, 40, 20])

    def test_callers_have_their_counts(self):
        callers = {}
        for block in annotate("calls", "--tree=caller").split("\n\n"):
            if name := re.search(r"\*  \?\?\?:(.*)", block):
                callers[name[1]] = dict(re.findall(r"< \?\?\?:(\S+) \((\d+)x\)", block))
        self.assertEqual(callers["parse"], {"open": "1", "parse": "1", "eval": "1"})
        self.assertEqual(callers["tiny"], {"save": "2"})
        self.assertEqual(callers["open"], {"(all)": "1"})

    def test_names_stay_text(self):
        expected = {caption: 10 * (i + 1) for i, caption in enumerate(CAPTIONS)}
        self.assertEqual(costs_in_ms(annotate("hostile")), expected)

    def test_says_what_was_dropped(self):
        report = annotate("eventful", "--tree=calling")
        for text in (*NOTES, "src/clock.c:tick (5,000,000,000x)"):
            self.assertIn(text, report)

    def test_empty_profile_loads(self):
        self.assertRegex(annotate("empty"), r"\n0 +PROGRAM TOTALS")

    def test_totals_agree_with_pstats(self):
        for seed in SEEDS:
            totals = [row[3] for row in load_pstats(seed).values() if row[3] > 0]
            costs = costs_in_ms(annotate(seed, "--inclusive=yes"))
            self.assertEqual(sorted(costs.values()), sorted(totals))


class Drawing:
    """The text and the colours that Graphviz draws for a .dot export."""

    def __init__(self, sample, *options):
        svg = ElementTree.fromstring(run("dot", "-Tsvg", export(sample, "dot", *options)))
        graph = svg.find(f"{SVG}g")
        self.caption = " ".join(self.lines(graph))
        self.nodes, self.fills, self.edges, names = {}, {}, {}, {}

        for node in graph.findall(f"{SVG}g[@class='node']"):
            name, *figures = self.lines(node)
            self.nodes[name] = figures
            self.fills[name] = node.find(f"{SVG}path").get("fill")
            names[node.findtext(f"{SVG}title")] = name
        for edge in graph.findall(f"{SVG}g[@class='edge']"):
            ends = edge.findtext(f"{SVG}title").split("->")
            self.edges[names[ends[0]], names[ends[1]]] = self.lines(edge)

    @staticmethod
    def lines(group):
        return [text.text.strip() for text in group.findall(f"{SVG}text")]


@needs("dot")
class Graphviz(unittest.TestCase):
    def test_nodes_and_edges_have_their_figures(self):
        drawing = Drawing("calls")
        self.assertEqual(
            drawing.nodes["parse"], ["total 40 ms (40%)", "self 30 ms (30%)", "3 calls"]
        )
        self.assertEqual(drawing.edges["parse", "parse"], ["30 ms (30%)", "1 call"])

    def test_prunes_nodes_and_edges_under_five_percent(self):
        drawing = Drawing("calls")
        self.assertEqual(set(drawing.nodes), {"open", "save", "read", "write", "parse", "eval"})
        self.assertIn(("open", "read"), drawing.edges)
        self.assertNotIn(("save", "read"), drawing.edges)
        self.assertIn("under 5% of the total are left out", drawing.caption)

    def test_pruning_is_an_option(self):
        whole = Drawing("calls", "--prune=0")
        self.assertEqual((len(whole.nodes), len(whole.edges)), (7, 8))
        self.assertNotIn("left out", whole.caption)
        self.assertEqual(set(Drawing("calls", "--prune=40").nodes), {"open", "save", "parse"})

    def test_heavier_is_redder(self):
        fills = Drawing("calls").fills
        greens = [int(fills[name][3:5], 16) for name in ("open", "parse", "write", "eval", "read")]
        self.assertEqual(greens, sorted(set(greens)))

    def test_names_stay_text(self):
        drawing = Drawing("hostile", "--prune=0")
        self.assertEqual(set(drawing.nodes), {"main", *CAPTIONS[:-1], '"' * 79 + "…"})
        self.assertIn(CAPTIONS[0], drawing.caption)

    def test_says_what_was_dropped(self):
        for note in NOTES:
            self.assertIn(note, Drawing("eventful").caption)

    def test_empty_profile_draws(self):
        self.assertIn("0 ns in scopes", Drawing("empty").caption)

    def test_png_is_the_picture_of_the_dot_file(self):
        for sample in ("calls", "hostile", "empty"):
            drawn = subprocess.check_output(["dot", "-Tpng", export(sample, "dot")])
            self.assertEqual(export(sample, "png").read_bytes(), drawn)

    def test_png_of_many_names_has_a_limit(self):
        header = export("names", "png", "--prune=0").read_bytes()[:24]
        self.assertEqual(header[:8], b"\x89PNG\r\n\x1a\n")
        self.assertLess(struct.unpack(">I", header[16:20])[0], 25_000)


def load_svg(sample):
    """The lines above the graph, and each box with the lines of its tooltip."""
    svg = ElementTree.parse(export(sample, "svg")).getroot()
    boxes = [(box, box.findtext(f"{SVG}title").split("\n")) for box in svg.findall(f"{SVG}svg")]
    return " ".join(text.text for text in svg.findall(f"{SVG}text")), boxes


class Svg(unittest.TestCase):
    def test_boxes_are_as_wide_as_their_time(self):
        _, boxes = load_svg("calls")
        left, top, width, height = (
            float(boxes[0][0].get(k)) for k in ("x", "y", "width", "height")
        )

        def place(box):
            x, y, span = (float(box.get(key)) for key in ("x", "y", "width"))
            return (y - top) / height, round((x - left) / width * 100), round(span / width * 100)

        self.assertEqual(
            [(tooltip[0], *place(box)) for box, tooltip in boxes],
            [("(all)", 0, 0, 100), ("open", 1, 0, 60), ("save", 1, 60, 40)]
            + [("parse", 2, 0, 40), ("read", 2, 40, 10)]
            + [("write", 2, 60, 30), ("read", 2, 90, 2), ("tiny", 2, 92, 1)]
            + [("parse", 3, 0, 30), ("eval", 4, 0, 20), ("parse", 5, 0, 10)],
        )

    def test_tooltips_have_figures_and_locations(self):
        self.assertEqual(
            load_svg("eventful")[1][1][1],
            [
                "tick",
                "total 9.8 s (98%)",
                "self 9.8 s (98%)",
                "5,000,000,000 calls",
                "src/clock.c:12",
            ],
        )

    def test_names_stay_text(self):
        heading, boxes = load_svg("hostile")
        self.assertEqual([tooltip[0] for _, tooltip in boxes[2:]], CAPTIONS[::-1])
        self.assertIn(CAPTIONS[0], heading)

    def test_says_what_was_dropped(self):
        for note in NOTES:
            self.assertIn(note, load_svg("eventful")[0])

    def test_says_what_it_does_not_show(self):
        self.assertIn("No scopes were recorded", load_svg("empty")[0])
        self.assertIn("too narrow to draw", load_svg("names")[0])
        self.assertNotIn("too narrow to draw", load_svg("calls")[0])

    def test_deep_profile_is_not_nested(self):
        self.assertGreater(len(load_svg("deep")[1]), 19_000)


class Surroundings(unittest.TestCase):
    SUFFIXES = ("callgrind", "prof", "dot", "html", "svg")

    @needs("localedef", "locale")
    def test_a_decimal_comma_changes_nothing(self):
        source = b'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
        # It complains of the categories that are missing, and makes the locale all the same.
        subprocess.run(
            ["localedef", "-c", f"{SCRATCH.name}/comma"], input=source, capture_output=True
        )
        env = {"LOCPATH": SCRATCH.name, "LC_ALL": "", "LANG": "C", "LC_NUMERIC": "comma"}
        self.assertEqual(run("locale", "decimal_point", env={**os.environ, **env}), ",\n")

        for suffix in self.SUFFIXES:
            self.assertEqual(
                export(5, suffix, env=env).read_bytes(), export(5, suffix).read_bytes()
            )

    def test_no_export_holds_the_environment_or_the_arguments(self):
        for suffix in self.SUFFIXES:
            path = export("eventful", suffix, env={"PASSWORD": "hunter2"})
            self.assertNotIn(b"hunter2", path.read_bytes())
            self.assertNotIn(bytes(path.parent), path.read_bytes())


main()
