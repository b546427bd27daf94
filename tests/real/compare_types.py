#!/usr/bin/python3
"""compare_types.py drgn|gdb FILE: `symq --type` against another tool's layouts. The database must hold only FILE.

With drgn, pahole lists every definition of a named structure with its size, and drgn gives one of each name with its
members. With gdb, which runs this file too, the names are a sample of those in the debug information's strings.
"""

import importlib
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from typing import Any, Iterator

CLASS_COUNT = 1500
# A member's name, its first bit, and its bits if it is a bit field.
Member = tuple[str, int, int]
Layout = tuple[int, list[Member]]


def symq_layouts(names: list[str]) -> dict[str, list[Layout]]:
    """Without the members of bases, but with the bases themselves. Virtual ones have no offset."""
    layouts = {}
    for start in range(0, len(names), 200):
        command = ["symq", "--json", "--type", "--", *names[start:start + 200]]
        for line in map(json.loads, subprocess.run(command, capture_output=True, text=True).stdout.splitlines()):
            layouts[line["query"]] = [
                (answer["size"], [(member["name"], 8 * member["offset"] + member.get("bit_offset", 0),
                                   member.get("bit_size", 0))
                                  for member in answer.get("bases", []) + answer["members"]
                                  if "base" not in member and member["offset"] is not None])
                for answer in line["answers"]]
    return layouts


def drgn_members(structure: Any, start: int = 0) -> Iterator[Member]:
    for member in structure.members:
        if member.name:
            yield member.name, start + member.bit_offset, member.bit_field_size or 0
        else:
            yield from drgn_members(member.type, start + member.bit_offset)


def drgn_layouts(path: str) -> dict[str, Layout]:
    listing = subprocess.check_output(["pahole", "-F", "dwarf", "--structs", "--sizes", path], text=True)
    sizes = [(f"struct {row[0]}", int(row[1])) for row in map(str.split, listing.splitlines())]
    program = importlib.import_module("drgn").Program()
    program.load_debug_info([path])
    ours = symq_layouts(sorted({name for name, _ in sizes}))
    lacking = [(name, size) for name, size in sizes if size not in [layout[0] for layout in ours[name]]]
    print(f"{len(lacking)} of pahole's {len(sizes)} definitions have no answer of their size")
    if lacking:
        sys.exit(str(lacking[:20]))
    return {name: (program.type(name).size, list(drgn_members(program.type(name)))) for name in ours}


def gdb_members(structure: Any, start: int = 0) -> Iterator[Member]:
    for field in structure.fields():
        if getattr(field, "bitpos", None) is None:
            continue
        if field.name:
            yield field.name, start + field.bitpos, field.bitsize
        else:
            yield from gdb_members(field.type, start + field.bitpos)


def write_gdb_layouts(output: str) -> None:
    """In gdb. A class is found through the `this` of a method in the symbol table."""
    gdb = importlib.import_module("gdb")
    symbols = subprocess.check_output(["nm", "--demangle", gdb.objfiles()[0].filename], text=True)
    names = sorted(set(re.findall(r"^\w+ [TWt] ([\w:]+(?:<[^()]*>)?)::~?\w+\(", symbols, re.MULTILINE)))
    random.Random(1).shuffle(names)
    layouts: dict[str, Layout] = {}
    for name in names:
        try:
            found = gdb.lookup_type(name)
        except gdb.error:
            continue
        if found.code == gdb.TYPE_CODE_STRUCT and found.sizeof:
            layouts[name] = found.sizeof, list(gdb_members(found))
        if len(layouts) == CLASS_COUNT:
            break
    with open(output, "w") as file:
        json.dump(layouts, file)


def gdb_layouts(path: str) -> dict[str, Layout]:
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run(["gdb", "-nx", "-batch", "-x", __file__, path], env={**os.environ, "LAYOUTS": file.name},
                       check=True)
        return {name: (size, [(member, bit, bits) for member, bit, bits in members])
                for name, (size, members) in json.load(file).items()}


def without_spelling(layout: Layout) -> Layout:
    """gdb respells the template arguments in a base's name."""
    return layout[0], [(name.split("<")[0], bit, bits) for name, bit, bits in layout[1]]


def main() -> None:
    oracle, path = sys.argv[1:]
    theirs = drgn_layouts(path) if oracle == "drgn" else gdb_layouts(path)
    ours = symq_layouts(list(theirs))
    missing = [name for name in theirs if not ours[name]]
    different = [name for name, layout in theirs.items()
                 if ours[name] and without_spelling(layout) not in map(without_spelling, ours[name])]
    print(f"of {oracle}'s {len(theirs)} layouts, {len(different)} differ and {len(missing)} are not found")
    for name in (different + missing)[:10]:
        print(name, theirs[name], ours[name], sep="\n    ")
    sys.exit(bool(different or missing) or len(theirs) < (1000 if oracle == "gdb" else 300))


if "LAYOUTS" in os.environ:
    write_gdb_layouts(os.environ["LAYOUTS"])
elif __name__ == "__main__":
    main()
