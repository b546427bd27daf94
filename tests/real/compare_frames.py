"""Compares symq's frames with llvm-symbolizer's and GNU addr2line's, at random code addresses.

An address counts where the two oracles give the same file and line for every frame. symq matches if it gives
those too, and also each inlined function's name that they agree on, and LLVM's columns.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Iterator, NamedTuple

from ask import ask_symq
from elf import Elf, Place, random_places

MATCH = "oracles agree, symq matches"
MISMATCH = "oracles agree, symq differs"
NO_LINES = "no tool has a line"
MODULE_BASE = 0x10000


class Frame(NamedTuple):
    function: str
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.function} {self.file}:{self.line}:{self.column}"


Chain = list[Frame]


def make_frame(function: str | None, file: str | None, line: int, column: int) -> Frame:
    """Line 0 means "no source", and the tools differ only in how they print that."""
    return Frame(function or "??", os.path.normpath(file) if file and line else "??", line, column)


def lines_of(chain: Chain) -> list[tuple[str, int]]:
    lines = [(frame.file, frame.line) for frame in chain]
    return [] if lines == [("??", 0)] else lines


def run_oracle(command: list[str], places: list[Place]) -> str:
    addresses = "".join(f"{place.address:#x}\n" for place in places)
    return subprocess.run(command, input=addresses, text=True, capture_output=True, check=True).stdout


def llvm_chains(file: Elf, places: list[Place]) -> Iterator[Chain]:
    command = ["llvm-symbolizer-19", "--no-demangle", "--no-debuginfod", "--output-style=JSON", f"--obj={file.path}"]
    for line in run_oracle(command, places).splitlines():
        yield [make_frame(frame["FunctionName"], frame["FileName"], frame["Line"], frame["Column"])
               for frame in json.loads(line)["Symbol"]]


def gnu_chains(file: Elf, places: list[Place]) -> Iterator[Chain]:
    output = run_oracle([file.binutil("addr2line"), "-afi", "-e", str(file.path)], places)
    for reply in re.split(r"^0x[0-9a-f]+\n", output, flags=re.MULTILINE)[1:]:
        yield [make_frame(function, path, int(line or 0), 0)
               for function, path, line in re.findall(r"(.*)\n(.*):(?:(\d+)|\?).*\n", reply)]


def symq_chains(file: Elf, places: list[Place]) -> Iterator[Chain]:
    for answers in ask_symq(file.build_id, [query_for(place) for place in places]):
        yield [make_frame(frame["function"], frame["file"], frame["line"], frame["column"])
               for answer in answers for frame in answer["frames"]]


def is_module(file: Elf) -> bool:
    return file.header["Type"].startswith("REL")


def query_for(place: Place) -> str:
    section = place.function.section
    return f"{section.name}+{place.address - section.address:#x}" if is_module(place.file) else f"{place.address:#x}"


def with_sections_apart(module: Elf, folder: Path) -> Elf:
    """A copy whose code sections have addresses, since llvm-symbolizer cannot be asked about a section."""
    copy, options, address = folder / module.path.name, [], MODULE_BASE
    for section in module.sections.values():
        if section.is_code:
            options.append(f"--change-section-address={section.name}={address:#x}")
            address += (section.size // MODULE_BASE + 1) * MODULE_BASE
    subprocess.run([module.binutil("objcopy"), *options, str(module.path), str(copy)], check=True)
    return Elf(copy)


def relocate(place: Place, copy: Elf) -> Place:
    section = next(section for section in copy.sections.values() if section.name == place.function.section.name)
    return Place(copy, place.function, place.address + section.address)


def judge(symq: Chain, llvm: Chain, gnu: Chain) -> str:
    if lines_of(llvm) != lines_of(gnu):
        side = "LLVM" if lines_of(symq) == lines_of(llvm) else "GNU" if lines_of(symq) == lines_of(gnu) else "neither"
        return f"oracles differ, symq is with {side}"
    if lines_of(symq) != lines_of(llvm):
        return MISMATCH
    if not lines_of(symq):
        return NO_LINES
    # The outermost name is left out: the oracles take it from the symbol table, and symq from DWARF.
    names_fit = all(ours.function == first.function or first.function != second.function
                    for ours, first, second in zip(symq[:-1], llvm, gnu))
    columns_fit = all(ours.column == theirs.column for ours, theirs in zip(symq, llvm) if ours.line)
    return MATCH if names_fit and columns_fit else MISMATCH


def compare_file(file: Elf, places: list[Place]) -> Iterator[tuple[str, str]]:
    """A verdict and its evidence for each place."""
    with tempfile.TemporaryDirectory() as folder:
        linked = with_sections_apart(file, Path(folder)) if is_module(file) else file
        linked_places = [relocate(place, linked) for place in places] if is_module(file) else places
        rows = zip(places, symq_chains(file, places), llvm_chains(linked, linked_places),
                   gnu_chains(linked, linked_places), strict=True)
        for place, *chains in rows:
            evidence = [f"  {tool}  {' < '.join(map(str, chain))}\n"
                        for tool, chain in zip(("symq", "LLVM", "GNU "), chains)]
            yield judge(*chains), f"{file.path} {query_for(place)} in {place.function.name}\n{''.join(evidence)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--addresses", type=int, required=True)
    parser.add_argument("--at-least", type=float, required=True, help="percent of the agreed addresses")
    parser.add_argument("--report", type=Path, required=True, help="receives every address that is no plain match")
    parser.add_argument("files", type=Path, nargs="+", help="indexed files that hold DWARF and symbols")
    options = parser.parse_args()

    places = defaultdict(list)
    for place in random_places([Elf(path) for path in sorted(options.files)], options.addresses):
        places[place.file].append(place)
    results = [result for file in places for result in compare_file(file, places[file])]
    random.Random(1).shuffle(results)  # so that the start of each list is a fair sample
    results.sort(key=lambda result: result[0])
    options.report.write_text("".join(f"{verdict}: {evidence}" for verdict, evidence in results if verdict != MATCH))

    tally = Counter(verdict for verdict, _ in results)
    agreed = tally[MATCH] + tally[MISMATCH]
    for verdict, count in tally.items():
        print(f"{count:6}  {verdict}")
    if agreed < options.addresses / 2:
        sys.exit(f"the oracles agree on too few addresses to judge by; see {options.report}")
    if 100 * tally[MATCH] < options.at_least * agreed:
        sys.exit(f"{tally[MATCH] / agreed:.3%} match, under {options.at_least}%; see {options.report}")


if __name__ == "__main__":
    main()
