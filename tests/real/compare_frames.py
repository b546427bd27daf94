"""Compares symq's frames with llvm-symbolizer's and GNU addr2line's, at random code addresses.

An address counts where the two oracles give the same file and line for every frame. symq matches if it gives
those too, and also the inlined functions' names, and LLVM's columns. Where they differ, symq must give one
of their answers.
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
ALONE = "oracles differ, symq is with neither"
NO_LINES = "no tool has a line"
DWZ_LINK = ".gnu_debugaltlink"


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
    return subprocess.run(command, input=addresses, text=True, capture_output=True).stdout


def llvm_chains(file: Elf, places: list[Place]) -> Iterator[Chain]:
    command = ["llvm-symbolizer-19", "--no-demangle", "--no-debuginfod", "--output-style=JSON", f"--obj={file.path}"]
    for line in run_oracle(command, places).splitlines():
        yield [make_frame(frame["FunctionName"], frame["FileName"], frame["Line"], frame["Column"])
               for frame in json.loads(line)["Symbol"]]


def gnu_chains(file: Elf, places: list[Place]) -> Iterator[Chain]:
    """binutils 2.40 loses or misnames the inlined calls of a file that has been through dwz, so elfutils stands in."""
    program = "eu-addr2line" if uses_dwz(file) else file.binutil("addr2line")
    output = run_oracle([program, "-afi", "-e", str(file.path)], places)
    for reply in re.split(r"^0x[0-9a-f]+\n", output, flags=re.MULTILINE)[1:]:
        yield [make_frame(function, path, int(line or 0), 0)
               for function, path, line in re.findall(r"(\S*).*\n(.*?):(?:(\d+)|\?).*\n", reply)]


def symq_chains(file: Elf, places: list[Place]) -> Iterator[Chain]:
    for answers in ask_symq(file.build_id, [query_for(place) for place in places]):
        yield [make_frame(frame["function"], frame["file"], frame["line"], frame["column"])
               for answer in answers for frame in answer["frames"]]


def is_module(file: Elf) -> bool:
    return file.header["Type"].startswith("REL")


def uses_dwz(file: Elf) -> bool:
    return any(section.name == DWZ_LINK for section in file.sections.values())


def query_for(place: Place) -> str:
    section = place.function.section
    return f"{section.name}+{place.address - section.address:#x}" if is_module(place.file) else f"{place.address:#x}"


def link_module(module: Elf, folder: Path) -> Elf:
    """A copy that GNU ld has relocated, since llvm-symbolizer cannot be asked about a section."""
    copy, script = folder / module.path.name, folder / "script"
    script.write_text("SECTIONS { . = 0x10000; }")  # each section keeps its name
    emulation = ["-melf64lppc"] if module.header["Machine"] == "PowerPC64" else []  # the default is big-endian
    subprocess.run([module.binutil("ld"), *emulation, "--unresolved-symbols=ignore-all", "--noinhibit-exec",
                    "-T", script, module.path, "-o", copy], check=True, capture_output=True)
    return Elf(copy)


def with_dwz_in_place(file: Elf, folder: Path) -> Elf:
    """A copy that names its dwz file where it was unpacked. The oracles would look only under /usr/lib/debug."""
    (section,) = (section for section in file.sections.values() if section.name == DWZ_LINK)
    root = str(file.path.resolve()).split("/usr/lib/debug/")[0]
    copy, link = folder / file.path.name, folder / "link"
    link.write_bytes(root.encode() + file.path.read_bytes()[section.offset:][:section.size])
    subprocess.run([file.binutil("objcopy"), f"--update-section={DWZ_LINK}={link}", file.path, copy], check=True)
    return Elf(copy)


def copy_for_oracles(file: Elf, folder: Path) -> Elf:
    if is_module(file):
        return link_module(file, folder)
    return with_dwz_in_place(file, folder) if uses_dwz(file) else file


def relocate(places: list[Place], copy: Elf) -> list[Place]:
    """Follows the last function of each section, because the linker may put stubs at a section's start."""
    def last_functions(file: Elf) -> dict[str, int]:
        return dict(sorted((function.section.name, function.address) for function in file.functions))

    before, after = last_functions(places[0].file), last_functions(copy)
    shifts = {section: after[section] - address for section, address in before.items()}
    return [Place(copy, place.function, place.address + shifts[place.function.section.name]) for place in places]


def expected_names(llvm: Chain, gnu: Chain) -> dict[int, str]:
    """Inlined functions' names by depth, where no oracle contradicts the other: LLVM reads no dwz file.

    The outermost name is left out, because the oracles take it from the symbol table and symq from DWARF.
    """
    known = [{first.function, second.function} - {"??"} for first, second in zip(llvm[:-1], gnu)]
    return {depth: names.pop() for depth, names in enumerate(known) if len(names) == 1}


def judge_disputed(symq: Chain, llvm: Chain, gnu: Chain) -> str:
    subject = "files" if [frame.line for frame in llvm] == [frame.line for frame in gnu] else "lines"
    for side, chain in ("LLVM", llvm), ("GNU", gnu):
        if lines_of(symq) == lines_of(chain):
            return f"oracles differ on {subject}, symq is with {side}"
    return ALONE


def judge(symq: Chain, llvm: Chain, gnu: Chain) -> str:
    if lines_of(llvm) != lines_of(gnu):
        return judge_disputed(symq, llvm, gnu)
    if lines_of(symq) != lines_of(llvm):
        return MISMATCH
    if not lines_of(symq):
        return NO_LINES
    names_fit = all(symq[depth].function == name for depth, name in expected_names(llvm, gnu).items())
    columns_fit = all(ours.column == theirs.column for ours, theirs in zip(symq, llvm) if ours.line)
    return MATCH if names_fit and columns_fit else MISMATCH


class Result(NamedTuple):
    verdict: str
    evidence: str
    names_checked: int


def compare_file(file: Elf, places: list[Place]) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        linked = copy_for_oracles(file, Path(folder))
        linked_places = relocate(places, linked) if is_module(file) else places
        rows = zip(places, symq_chains(file, places), llvm_chains(linked, linked_places),
                   gnu_chains(linked, linked_places), strict=True)
        for place, *chains in rows:
            evidence = [f"  {tool}  {' < '.join(map(str, chain))}\n"
                        for tool, chain in zip(("symq", "LLVM", "GNU "), chains)]
            heading = f"{file.path} {query_for(place)} in {place.function.name}\n"
            yield Result(judge(*chains), heading + "".join(evidence), len(expected_names(*chains[1:])))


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
    results.sort(key=lambda result: result.verdict)
    options.report.write_text("".join(f"{verdict}: {evidence}" for verdict, evidence, _ in results
                                      if verdict != MATCH))

    tally = Counter(result.verdict for result in results)
    names_checked = sum(result.names_checked for result in results if result.verdict == MATCH)
    judged = tally[MATCH] + tally[MISMATCH] + tally[ALONE]
    for verdict, count in tally.items():
        print(f"{count:6}  {verdict}")
    print(f"{names_checked:6}  names of inlined functions match")
    if judged < options.addresses / 2 or not names_checked:
        sys.exit(f"the oracles agree on too little to judge by; see {options.report}")
    if 100 * tally[MATCH] < options.at_least * judged:
        sys.exit(f"{tally[MATCH] / judged:.3%} match, under {options.at_least}%; see {options.report}")


if __name__ == "__main__":
    main()
