#!/usr/bin/env python3
"""Cuts abidw's description of a library down to the stable symbols and the types that they use.

What is left does not depend on the files that things are in, nor on the version of GLib.
"""

import sys
import xml.etree.ElementTree as ET


def make_opaque(definition: ET.Element) -> ET.Element:
    """A struct whose tag begins with an underscore is another library's, or private."""
    if definition.tag != "class-decl" or not definition.attrib["name"].startswith("_"):
        return definition
    kept = {key: definition.attrib[key] for key in ("name", "is-struct", "id")}
    return ET.Element("class-decl", {**kept, "is-declaration-only": "yes"})


def find_types(corpus: ET.Element, declarations: list[ET.Element]) -> list[ET.Element]:
    definitions = {element.get("id"): element for element in corpus.iterfind("abi-instr/*[@id]")}
    found: dict[str, ET.Element] = {}
    pending = list(declarations)

    while pending:
        for element in pending.pop().iter():
            for used in (element.get("type-id"), element.get("naming-typedef-id")):
                if used is not None and used not in found:
                    found[used] = make_opaque(definitions[used])
                    pending.append(found[used])

    return [found[key] for key in sorted(found)]


def main() -> None:
    corpus = ET.parse(sys.stdin).getroot()
    result = ET.Element(corpus.tag, corpus.attrib)

    for table in corpus.findall("*[elf-symbol]"):
        stable = [symbol for symbol in table if symbol.get("version") != "FLAME_PRIVATE"]
        if stable:
            ET.SubElement(result, table.tag).extend(stable)

    by_symbol = {
        element.attrib["elf-symbol-id"]: element
        for element in corpus.iterfind("abi-instr/*[@elf-symbol-id]")
    }
    declarations = [by_symbol[key] for key in sorted(by_symbol) if "@FLAME_PRIVATE" not in key]

    unit = ET.SubElement(result, "abi-instr", {"address-size": "64", "language": "LANG_C11"})
    unit.extend(find_types(corpus, declarations) + declarations)

    # abidiff recognises its format by the single quotes.
    ET.indent(result)
    print(ET.tostring(result, encoding="unicode").replace('"', "'"))


if __name__ == "__main__":
    main()
