#!/usr/bin/python3
"""For bench-automatic.py. Each line of input names a kind of work, which is done in a GLib loop.
The answer is the CPU time that all threads took for it, in nanoseconds."""

import ast
import sys
import time
from pathlib import Path

from gi.repository import Gio, GLib

TREE = ast.parse(Path(ast.__file__).read_text())


def recursive():
    """A visitor, whose stacks are some 40 frames deep."""
    ast.unparse(TREE)


def on_row(*_):
    return sorted(f"row {number * 7 % 100}" for number in range(100))


def emit(handler, n_times):
    action = Gio.SimpleAction(name="work")
    action.connect("activate", handler)
    for _ in range(n_times):
        action.activate()


def handlers():
    emit(on_row, 600)


def empty():
    emit(lambda *_: None, 5000)


def on_input(*_):
    name = sys.stdin.readline().strip()
    if not name:
        return loop.quit()

    start = time.process_time_ns()
    globals()[name]()
    print(time.process_time_ns() - start, flush=True)
    return True


loop = GLib.MainLoop()
GLib.io_add_watch(sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, on_input)
loop.run()
