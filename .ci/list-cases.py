#!/usr/bin/env python3
"""Prints "passed", "failed" or "skipped" and the name of each TAP case in Meson's testlog.json.

    list-cases.py LOG GOOD-REASONS

CI installs all that the tests need, so a skipped case has failed unless its reason matches the
regular expression GOOD-REASONS.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any, Iterator

CASE = re.compile(
    r"^(ok|not ok)\b *\d* *(.*?)(?: *# *SKIP\b *(.*))?$", re.MULTILINE | re.IGNORECASE
)


def list_cases(test: dict[str, Any], good_reasons: str) -> Iterator[tuple[str, str]]:
    for match in CASE.finditer(test.get("stdout", "")):
        status, name, reason = match.groups()
        if status == "not ok":
            yield "failed", name
        elif reason is None:
            yield "passed", name
        else:
            is_good = re.search(good_reasons, reason, re.IGNORECASE)
            yield "skipped" if is_good else "failed", f"{name} (SKIP {reason})"


def main(log: Path, good_reasons: str) -> int:
    lines = log.read_bytes().splitlines() if log.exists() else []

    for test in map(json.loads, lines):
        cases = list(list_cases(test, good_reasons))
        ended_badly = test["result"] not in ("OK", "SKIP") or not cases
        if ended_badly and all(verdict != "failed" for verdict, _ in cases):
            cases.append(("failed", f"{test['result']} after {len(cases)} cases"))
        for verdict, name in cases:
            print(verdict, f"{test['name']}: {name}")

    return 0 if lines else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
