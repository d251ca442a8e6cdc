"""Does one kind of work in a GLib loop, and prints the CPU time that all threads took for it."""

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


def on_idle(work, rounds):
    work()
    return next(rounds, None) is not None or loop.quit()


loop = GLib.MainLoop()
GLib.idle_add(on_idle, globals()[sys.argv[1]], iter(range(40)))
start = time.process_time()
loop.run()
print(time.process_time() - start)
