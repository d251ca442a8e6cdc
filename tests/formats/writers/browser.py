"""Headless Chromium, driven through WebDriver with nothing but the standard library."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import urllib.error
import urllib.request

KEYS = {
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue007",
    "Escape": "\ue00c",
    "Left": "\ue012",
    "Up": "\ue013",
    "Right": "\ue014",
    "Down": "\ue015",
}

# The browser can look up no host, so a page that needed the network would fail.
ARGUMENTS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-first-run",
    "--remote-debugging-pipe",
    "--window-size=1200,800",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


class Browser:
    def __enter__(self):
        self.home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.driver = subprocess.Popen(
            ["chromedriver", "--port=0"],
            stdout=subprocess.PIPE,
            text=True,
            # None of the settings that make GLib's warnings fatal, and none of the user's own.
            env={"PATH": os.environ["PATH"], "HOME": self.home.name, "TMPDIR": self.home.name},
        )
        try:
            self.start_session()
        except BaseException:
            self.stop_driver()
            raise
        return self

    def __exit__(self, *exception):
        try:
            self.call("", method="DELETE")
        finally:
            self.stop_driver()

    def start_session(self):
        ports = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
        self.url = f"http://127.0.0.1:{next(filter(None, ports))[1]}/session"
        wanted = {
            "goog:chromeOptions": {"binary": shutil.which("chromium"), "args": ARGUMENTS},
            "goog:loggingPrefs": {"browser": "ALL"},
        }
        self.url += "/" + self.call("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]

    def stop_driver(self):
        self.driver.terminate()
        self.driver.wait()
        self.driver.stdout.close()
        self.home.cleanup()

    def call(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        try:
            with self.opener.open(
                urllib.request.Request(self.url + path, data, method=method)
            ) as reply:
                return json.load(reply)["value"]
        except urllib.error.HTTPError as error:
            raise RuntimeError(json.load(error)["value"]["message"]) from None

    def open(self, path):
        self.call("/url", {"url": path.as_uri()})
        self.wait_for_frame()

    def evaluate(self, expression, *arguments):
        return self.call("/execute/sync", {"script": f"return {expression}", "args": arguments})

    def wait_for_frame(self):
        self.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def texts(self, selector):
        """The text of each visible element that matches."""
        return self.evaluate(
            "[...document.querySelectorAll(arguments[0])]"
            ".filter((found) => found.checkVisibility()).map((found) => found.textContent)",
            selector,
        )

    def act(self, kind, actions):
        self.call("/actions", {"actions": [{"type": kind, "id": kind, "actions": actions}]})
        self.wait_for_frame()

    def point(self, x, y, click=False):
        move = {"type": "pointerMove", "x": round(x), "y": round(y), "duration": 0}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.act("pointer", [move, *(press if click else [])])

    def click(self, selector):
        found = self.call("/element", {"using": "css selector", "value": selector})
        self.call(f"/element/{next(iter(found.values()))}/click", {})
        self.wait_for_frame()

    def press(self, *keys):
        """Each key is a character or one of KEYS."""
        values = [KEYS.get(key, key) for key in keys]
        self.act("key", [{"type": t, "value": v} for v in values for t in ("keyDown", "keyUp")])

    def emulate(self, command, **parameters):
        self.call("/goog/cdp/execute", {"cmd": f"Emulation.{command}", "params": parameters})
        self.wait_for_frame()

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self.emulate("setDeviceMetricsOverride", **size, deviceScaleFactor=1, mobile=False)

    def back(self):
        self.call("/back", {})
        self.wait_for_frame()

    def paste(self):
        """Gives the text on the clipboard."""
        self.call("/permissions", {"descriptor": {"name": "clipboard-read"}, "state": "granted"})
        return self.evaluate("navigator.clipboard.readText()")

    def set_color_scheme(self, scheme):
        self.emulate(
            "setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}]
        )

    def take_messages(self):
        """What has appeared in the console since the last time."""
        return [entry["message"] for entry in self.call("/se/log", {"type": "browser"})]
