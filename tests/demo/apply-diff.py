#!/usr/bin/env python3
"""apply-diff.py PAGE SOURCE: prints the source as the diff in a page of the manual changes it."""

import re
import sys
from pathlib import Path

page, source = (Path(path).read_text(encoding="utf-8") for path in sys.argv[1:])
lines = re.search(r"```diff\n(.*?)```", page, re.DOTALL)[1].splitlines()
old, new = ("\n".join(line[1:] for line in lines if line[:1] != other) for other in "+-")

if source.count(old) != 1:
    sys.exit(f"The diff in {sys.argv[1]} no longer applies to {sys.argv[2]}")
print(source.replace(old, new), end="")
