"""Stalls in several ways. It reaches GLib through ctypes, so any Python can run it."""

import ctypes
import os
import re
import sys
import threading
import time

ctypes.CDLL("libglib-2.0.so.0", ctypes.RTLD_GLOBAL)
glib = ctypes.CDLL(None)
glib.g_main_loop_new.restype = ctypes.c_void_p
Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)


def repeat(seconds=0.15):
    end = time.thread_time() + seconds
    return iter(lambda: time.thread_time() < end, False)


class Ledger:
    def __init__(self):
        for _ in repeat():
            self.add_up()

    def add_up(self):
        total = 0
        for number in range(20000):
            total += number


def wait_for_bank():
    time.sleep(0.15)


def check_pattern():
    """Keeps the interpreter's lock."""
    for _ in repeat():
        re.match("(a+)+b", "a" * 19)


def prüfe_合计():
    for _ in repeat():
        glib.g_strfreev(ctypes.c_void_p(glib.g_strsplit(b"a," * 20000, b",", 0)))


def nest(depth):
    return nest(depth - 1) if depth else wait_for_bank()


def hold(lock):
    with lock:
        Ledger()


def join_worker():
    worker = threading.Thread(target=hold, args=[threading.Lock()])
    worker.start()
    worker.join()


def churn():
    """Frames, threads, code objects and processes come and go under the sampler."""

    def dive(depth):
        return sum(map(dive, [depth - 1])) if depth % 50 == 1 else depth and dive(depth - 1)

    def work():
        for _ in repeat(0.02):
            eval(compile("[dive(n) for n in (5, 600)]", "made", "eval"), {"dive": dive})

    for _ in range(int(os.environ.get("ROUNDS", 4))):
        if (child := os.fork()) == 0:
            work()
            os._exit(0)
        threads = [threading.Thread(target=work) for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert os.waitpid(child, 0)[1] == 0
    threading.Thread(target=lambda: [work() for _ in repeat(60)], daemon=True).start()


def on_timeout(_):
    if steps:
        eval(steps.pop(0))
    else:
        glib.g_main_loop_quit(loop)
    return True


glib.g_strsplit.restype = ctypes.c_void_p
steps = sys.argv[1:]
loop = ctypes.c_void_p(glib.g_main_loop_new(None, False))
callback = Callback(on_timeout)
glib.g_timeout_add_full(300, 20, callback, None, None)
glib.g_main_loop_run(loop)
