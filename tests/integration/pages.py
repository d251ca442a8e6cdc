"""The code in the README and the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def list_blocks():
    """The page, language and text of each fenced block."""
    for page in PAGES:
        blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
        for language, text in blocks:
            yield page, language, text


def find_file_name(text):
    """A block that is a whole file begins with a comment that names it."""
    match = re.match(r"(?:/\*|//|#) ([\w/-]+\.\w+)(?: \*/)?\n", text)
    return match and match[1]


def read_example(name):
    (text,) = [text for _, _, text in list_blocks() if find_file_name(text) == name]
    return text


def apply_readme_diff(directory):
    """Makes each change wherever its context is found."""
    (diff,) = [text for page, kind, text in list_blocks() if page == PAGES[0] and kind == "diff"]

    for section in re.split(r"^--- ", diff, flags=re.MULTILINE)[1:]:
        name, hunks = section.split("\n", 1)
        text = "\n" + (directory / name).read_text()
        for hunk in re.split(r"^@@.*\n", hunks, flags=re.MULTILINE):
            old, new = (
                "\n" + "".join(line[1:] for line in hunk.splitlines(True) if line[0] != other)
                for other in "+-"
            )
            assert old in text, f"{name} does not have {old!r}"
            text = text.replace(old, new)
        (directory / name).write_text(text[1:])
