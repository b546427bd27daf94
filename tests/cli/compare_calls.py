#!/usr/bin/env python3
"""Checks that every call that objdump finds in a file is a call site in its index.

Usage: compare_calls.py OBJDUMP FILE INDEX [LABEL_PREFIX]
A symbol that starts with LABEL_PREFIX must be a return address too.
"""
import re
import subprocess
import sys
from collections.abc import Iterator

from read_index import Index

CONDITION = "(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)"
# By a word of objdump's name for the file's format.
CALLS = {
    "x86-64": r"((cs|ds|bnd|notrack|addr32|data16|rex\S*) +)*l?call[lq]?\s",
    "i386": r"((cs|ds|bnd|notrack|addr16) +)*l?calll?\s",
    "aarch64": r"bl(r(a[ab]z?)?)?\s",
    "arm": rf"blx?{CONDITION}?(\.w)?\s",
    "powerpc": rf"(bla?|b(c|dn?z|{CONDITION})?(ctr|lr|tar)l|b(c|dn?z|eq|ne|ge|lt|gt|le)la?)[+-]?(\s|$)",
    "s390": r"(brasl?|basr?|balr?)\s+%r\d+,(?!%r0$)",
    "riscv": r"(c\.)?jalr?\s",
}


def find_returns(objdump: str, path: str, label_prefix: str) -> Iterator[tuple[str, int, str]]:
    """The section and address after each call, and objdump's line."""
    section, call = "", re.compile("")
    with subprocess.Popen([objdump, "--disassemble", "--wide", "--insn-width=16", path], stdout=subprocess.PIPE,
                          text=True, errors="replace") as process:
        assert process.stdout
        for line in process.stdout:
            fields = line.rstrip().split("\t", 2)
            if len(fields) == 3:
                if call.match(fields[2]):
                    yield section, int(fields[0].strip(" :"), 16) + len(fields[1].replace(" ", "")) // 2, line
            elif line.startswith("Disassembly of section "):
                section = line.split()[-1][:-1]
            elif "file format" in line:
                call = re.compile(next(shape for word, shape in CALLS.items() if word in line.split()[-1]))
            elif label_prefix and f" <{label_prefix}" in line:
                yield section, int(line.split()[0], 16), line
    assert process.returncode == 0


def main(objdump: str, path: str, index_path: str, label_prefix: str = "") -> int:
    with open(index_path, "rb") as source:
        index = Index(source.read())
    sites, sections = index.return_keys(), index.section_keys()
    found = list(find_returns(objdump, path, label_prefix))
    missing = [line for section, address, line in found
               if address - sections[section][1] + sections[section][0] not in sites]
    print(f"{len(found)} calls, {len(missing)} missing, {len(sites)} sites")
    print("".join(missing[:20]), end="")
    return 1 if missing or not found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
