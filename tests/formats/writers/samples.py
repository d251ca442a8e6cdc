"""What the tests of the writers share. Each takes the path of write-sample as its argument."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

SCRATCH = tempfile.TemporaryDirectory(prefix="flame-writers-")

# The names of the sample "hostile", lightest first, and how each reads as one printable line.
HOSTILE = {
    "</script><script>document.title='owned'</script>": None,
    "<!--<script>": None,
    "<img src=x onerror=\"document.title='owned'\">": None,
    "&amp; ]]> {{data}} %s%n": None,
    'a "quoted" name\\': None,
    "\\N\\l one;two": None,
    "two\nfn=(1) lines\r": "two\\nfn=(1) lines\\x0d",
    "\033[31mred\x1f": "\\x1b[31mred\\x1f",
    "bad \ufffd byte": None,
    "not XML \uffff": "not XML \\uffff",
    "描画 🔥": None,
    "(7) numbered": None,
    "(all)": None,
    "__proto__": None,
    " ": "(unnamed)",
    '"' * 100_000: None,
}
CAPTIONS = [caption or name for name, caption in HOSTILE.items()]

# What every report of the sample "eventful" has to say.
NOTES = ["1,234 events in the first 500 ms were dropped", "(helper) was killed by signal 9"]


def export(sample, suffix, *options, env=None):
    path = Path(tempfile.mkdtemp(dir=SCRATCH.name)) / f"{sample}.{suffix}"
    command = [os.path.abspath(sys.argv[1]), str(sample), path, *options]
    subprocess.run(command, check=True, env={**os.environ, **(env or {})})
    return path
