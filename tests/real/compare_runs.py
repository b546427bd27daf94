"""Checks the answers to FILE:LINE against llvm-symbolizer's frames, both ways.

Each line in the frames of a sampled address must lead back to a run that holds the address. LLVM must give the line
at the first and the last byte of each run, and not at the bytes around it in the same function.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Iterator, NamedTuple

from ask import ask_symq
from compare_frames import llvm_chains
from elf import Elf, Place, random_places

# A line of a header may have tens of thousands of runs.
MAX_RUNS_OF_LINE = 200


class Run(NamedTuple):
    start: int
    end: int
    function: range


class Claim(NamedTuple):
    address: int
    line: str
    is_there: bool


def lines_at(file: Elf, addresses: list[int]) -> dict[int, set[str]]:
    chains = llvm_chains(file, [Place(file, file.functions[0], address) for address in addresses])
    return {address: {f"{frame.file}:{frame.line}" for frame in chain if frame.line}
            for address, chain in zip(addresses, chains, strict=True)}


def runs_of(file: Elf, lines: list[str]) -> Iterator[list[Run]]:
    for answers in ask_symq(file.build_id, lines):
        runs = []
        for answer in answers:
            start, symbol = int(answer["address"], 16), answer["symbol"] or {"offset": 0, "size": 0}
            first = start - symbol["offset"]
            runs.append(Run(start, start + answer["length"], range(first, first + symbol["size"])))
        yield runs


def claims_of(line: str, run: Run, every_byte: bool) -> Iterator[Claim]:
    for address in range(run.start, run.end) if every_byte else {run.start, run.end - 1}:
        yield Claim(address, line, True)
    for address in run.start - 1, run.end:
        if address in run.function:
            yield Claim(address, line, False)


def is_among(line: str, lines: set[str]) -> bool:
    """A relative path is the end of any path that has its components."""
    return any(f"/{other}".endswith(f"/{line}") for other in lines)


def compare(file: Elf, addresses: list[int], every_byte: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    holders = defaultdict(list)
    for address, lines in lines_at(file, addresses).items():
        for line in lines:
            holders[line].append(address)

    generator = random.Random(1)
    claims: list[Claim] = []
    for line, runs in zip(sorted(holders), runs_of(file, sorted(holders)), strict=True):
        for address in holders[line]:
            is_held = any(run.start <= address < run.end for run in runs)
            counts["lines that lead back" if is_held else "wrong"] += 1
            if not is_held:
                print(f"{file.path.name}: no run of {line} holds {address:#x}")
        for run in generator.sample(runs, min(len(runs), MAX_RUNS_OF_LINE)):
            counts["runs checked"] += 1
            claims += claims_of(line, run, every_byte)

    truth = lines_at(file, sorted({claim.address for claim in claims}))
    for claim in claims:
        if is_among(claim.line, truth[claim.address]) != claim.is_there:
            counts["wrong"] += 1
            print(f"{file.path.name}: LLVM {'lacks' if claim.is_there else 'has'} {claim.line} at {claim.address:#x}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sample = parser.add_mutually_exclusive_group(required=True)
    sample.add_argument("--addresses", type=int, help="how many to take from each file")
    sample.add_argument("--every-byte", action="store_true", help="of every function and every run")
    parser.add_argument("files", nargs="+", type=Path, help="with DWARF, and indexed")
    options = parser.parse_args()

    for file in map(Elf, options.files):
        addresses = ([function.address + offset for function in file.functions for offset in range(function.size)]
                     if options.every_byte else [place.address for place in random_places([file], options.addresses)])
        counts = compare(file, addresses, options.every_byte)
        print(f"{file.path.name}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items()))
        if counts["wrong"] or not counts["runs checked"]:
            sys.exit(1)


if __name__ == "__main__":
    main()
