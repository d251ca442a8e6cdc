#!/usr/bin/env python3
"""Prints "passed", "failed" or "skipped" and the name of each TAP case in Meson's testlog.json."""

import json
import re
import sys
from pathlib import Path
from typing import Any, Iterator

CASE = re.compile(
    r"^(ok|not ok)\b *\d* *(.*?)(?: *# *SKIP\b *(.*))?$", re.MULTILINE | re.IGNORECASE
)

# CI installs all that the tests need, so a case that is skipped for any other reason has failed.
GOOD_REASONS = re.compile(r"\broot\b|sanitizer|another GLib", re.IGNORECASE)


def list_cases(test: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for match in CASE.finditer(test.get("stdout", "")):
        status, name, reason = match.groups()
        if status == "not ok":
            yield "failed", name
        elif reason is None:
            yield "passed", name
        else:
            yield "skipped" if GOOD_REASONS.search(reason) else "failed", f"{name} (SKIP {reason})"


def main(log: Path) -> int:
    lines = log.read_bytes().splitlines() if log.exists() else []

    for test in map(json.loads, lines):
        cases = list(list_cases(test))
        ended_badly = test["result"] not in ("OK", "SKIP") or not cases
        if ended_badly and all(verdict != "failed" for verdict, _ in cases):
            cases.append(("failed", f"{test['result']} after {len(cases)} cases"))
        for verdict, name in cases:
            print(verdict, f"{test['name']}: {name}")

    return 0 if lines else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
